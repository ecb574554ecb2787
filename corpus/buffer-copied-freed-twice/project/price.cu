#include "device_array.cuh"

struct bond {
    float face, coupon;
    int years;
};

__global__ void present_value(const bond* bonds, float* value, int n, float rate) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    float discount = 1.f, sum = 0.f;
    for (int y = 0; y < bonds[i].years; y++) {
        discount /= 1.f + rate;
        sum += bonds[i].face * bonds[i].coupon * discount;
    }
    value[i] = sum + bonds[i].face * discount;
}

std::vector<bond> read_book(const char* path) {
    std::vector<bond> book;
    if (FILE* f = std::fopen(path, "r")) {
        bond b;
        while (std::fscanf(f, "%f,%f,%d", &b.face, &b.coupon, &b.years) == 3) book.push_back(b);
        std::fclose(f);
    }
    return book;
}

void report_footprint(const char* label, device_array<float> values) {
    std::printf("%s: %zu entries, %zu bytes on the device\n", label, values.size(), values.bytes());
}

int main(int argc, char* argv[]) {
    const auto book = read_book(argc > 1 ? argv[1] : "bonds.csv");
    const float rate = argc > 2 ? std::atof(argv[2]) : 0.03f;
    if (book.empty()) {
        std::fprintf(stderr, "no bonds to price\n");
        return 2;
    }

    device_array<bond> bonds(book);
    device_array<float> values(std::vector<float>(book.size(), 0.f));
    present_value<<<(book.size() + 63) / 64, 64>>>(bonds.data(), values.data(), book.size(), rate);
    CUDA_SAFE_CALL(cudaDeviceSynchronize());

    report_footprint("values", values);
    std::printf("priced %zu bonds at %.2f%%\n", book.size(), 100 * rate);
    return 0;
}
