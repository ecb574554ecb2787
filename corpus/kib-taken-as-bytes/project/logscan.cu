#include <cstdlib>
#include <iostream>

#include "settings.hpp"

#define gpuCheck(ans) gpuAssert((ans), __FILE__, __LINE__)
inline void gpuAssert(cudaError_t code, const char* file, int line)
{
    if (code != cudaSuccess) {
        std::cerr << "GPU error: " << cudaGetErrorString(code) << " at " << file << ":" << line << "\n";
        std::exit(2);
    }
}

__global__ void foldCase(char* text, size_t length)
{
    for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < length; i += gridDim.x * blockDim.x)
        if (text[i] >= 'A' && text[i] <= 'Z')
            text[i] += 'a' - 'A';
}

class Scanner {
public:
    explicit Scanner(const Settings& settings) : threads_(settings.threads())
    {
        gpuCheck(cudaMalloc(&staging_, settings.stagingBytes()));
    }
    ~Scanner() { cudaFree(staging_); }

    void submit(const std::string& text)
    {
        gpuCheck(cudaMemcpy(staging_, text.data(), text.size(), cudaMemcpyHostToDevice));
        foldCase<<<64, threads_>>>(staging_, text.size());
        gpuCheck(cudaGetLastError());
        gpuCheck(cudaDeviceSynchronize());
    }

private:
    char* staging_ = nullptr;
    int threads_;
};

static std::string sampleLog(int lines)
{
    static const char* levels[] = {"INFO", "WARN", "DEBUG", "ERROR"};
    std::string text;
    for (int i = 0; i < lines; i++)
        text += std::string(levels[i % 4]) + " request " + std::to_string(i) + " served from Cache\n";
    return text;
}

int main(int argc, char** argv)
{
    Settings settings(argc > 1 ? argv[1] : "scan.conf");
    std::string text = sampleLog(settings.lines());
    if (settings.verbose())
        std::cout << "scanning " << text.size() << " bytes\n";
    Scanner scanner(settings);
    scanner.submit(text);
    std::cout << "done\n";
}
