/* Restores an ocean temperature field on the device and verifies it before stepping. */
#include <unistd.h>
#include "transfer.h"

__global__ void relax(float *t, size_t n, float target, float rate)
{
	size_t i = blockIdx.x * (size_t)blockDim.x + threadIdx.x;
	if (i < n)
		t[i] += rate * (target - t[i]);
}

static float *initial_field(size_t n)
{
	float *t = (float *)malloc(n * sizeof(float));
	for (size_t i = 0; i < n; i++)
		t[i] = 275.0f + (i % 97) * 0.25f;
	return t;
}

static size_t verify(const float *dev, const float *want, size_t n)
{
	size_t bad = 0;
	float *got = (float *)malloc(n * sizeof(float));

	CK(cudaMemcpy(got, dev, n * sizeof(float), cudaMemcpyDeviceToHost));
	for (size_t i = 0; i < n; i++)
		if (got[i] != want[i])
			bad++;
	free(got);
	return bad;
}

int main(int argc, char **argv)
{
	size_t cells = 8192, chunk = 1024;
	int steps = 1, opt;

	while ((opt = getopt(argc, argv, "n:c:s:")) != -1) {
		if (opt == 'n') cells = strtoul(optarg, NULL, 10);
		if (opt == 'c') chunk = strtoul(optarg, NULL, 10);
		if (opt == 's') steps = atoi(optarg);
	}

	float *host = initial_field(cells), *dev;
	CK(cudaMalloc((void **)&dev, cells * sizeof(float)));
	CK(cudaMemset(dev, 0, cells * sizeof(float)));
	staged_upload(dev, host, cells, chunk);

	size_t bad = verify(dev, host, cells);
	if (bad) {
		printf("restore FAILED: %zu of %zu cells differ\n", bad, cells);
		return 1;
	}
	for (int s = 0; s < steps; s++)
		relax<<<(cells + 255) / 256, 256>>>(dev, cells, 285.0f, 0.01f);
	CK(cudaDeviceSynchronize());
	printf("restored %zu cells, %d steps\n", cells, steps);
	CK(cudaFree(dev));
	free(host);
	return 0;
}
