#!/bin/bash
# The failing call stands in the body of a macro, and a flag chose it. Its size is a field that one statement updates
# for several objects.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"

cat >jobs.cu <<'END'
#define HEADER 16
#define CLEAR(job, wide) do { \
        if (wide) status = cudaMemset((job).device, 0, (job).items * sizeof(double)); else status = cudaSuccess; \
    } while (0)
struct Job { void *device; int items, bytes; };
int main(int argc, char **) {
    Job jobs[] = {{nullptr, 10, 200}, {nullptr, 20, 170}, {nullptr, 30, 400}};
    bool wide = argc == 1;
    cudaError_t status = cudaSuccess;
    for (Job &job : jobs) job.bytes -= HEADER;
    for (Job &job : jobs) cudaMalloc(&job.device, job.bytes);
    for (Job &job : jobs) {
        CLEAR(job, wide);
        if (status) return 1;
    }
}
END
expect 0 "$CURED" --gpu="$GPU" -j1 -o out jobs.cu
lacks out/repro 'CLEAR|struct'
has out/repro 'bytes = 170;'
has out/repro 'bytes -= HEADER;'
has out/repro 'if \(!wide\)'
at_most "$(field out/result.json candidates.built)" 20
