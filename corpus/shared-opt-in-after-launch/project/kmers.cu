#include <fstream>
#include <iostream>
#include <vector>

#include "kmers.cuh"

static std::vector<unsigned char> read_fasta(const std::string& path) {
  const std::string alphabet = "ACGT";
  std::vector<unsigned char> bases;
  std::ifstream in(path);
  for (std::string line; std::getline(in, line);) {
    if (line.empty() || line.front() == '>') continue;
    for (char c : line)
      if (auto at = alphabet.find(c); at != std::string::npos) bases.push_back(at);
  }
  return bases;
}

class Counter {
 public:
  Counter(const std::vector<unsigned char>& bases, int k) : length_(bases.size()), k_(k) {
    ensure(cudaMalloc(&bases_, bases.size()), "bases");
    ensure(cudaMalloc(&counts_, table_bytes()), "counts");
    ensure(cudaMemcpy(bases_, bases.data(), bases.size(), cudaMemcpyHostToDevice), "upload");
  }
  ~Counter() {
    cudaFree(counts_);
    cudaFree(bases_);
  }

  void configure() {
    ensure(cudaFuncSetAttribute(count_kmers, cudaFuncAttributeMaxDynamicSharedMemorySize, table_bytes()), "configure");
  }

  void count() {
    ensure(cudaMemset(counts_, 0, table_bytes()), "clear");
    count_kmers<<<4, 256, table_bytes()>>>(bases_, length_, k_, counts_);
    ensure(cudaGetLastError(), "count_kmers");
    ensure(cudaDeviceSynchronize(), "wait");
  }

 private:
  int table_bytes() const { return sizeof(unsigned) << (2 * k_); }
  unsigned char* bases_ = nullptr;
  unsigned* counts_ = nullptr;
  int length_, k_;
};

int main(int argc, char** argv) try {
  if (argc != 3) throw std::invalid_argument("usage: kmers FASTA K");
  const auto bases = read_fasta(argv[1]);
  Counter counter(bases, std::stoi(argv[2]));
  counter.count();  // warm-up
  counter.configure();
  for (int round = 0; round < 5; ++round) counter.count();
  std::cout << bases.size() << " bases counted\n";
} catch (const std::exception& e) {
  std::cerr << "kmers: " << e.what() << '\n';
  return 1;
}
