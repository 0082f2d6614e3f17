// The physical limit for snapshots: reads and hashes a launch's memory on every core, and stores nothing.
//
//   hash_pass MIB PASSES
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <vector>

#include "common/base/hash.hpp"
#include "common/base/parallel.hpp"

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  constexpr size_t kChunk = 64 << 10;
  constexpr size_t kChunksInPiece = 8;
  std::vector<uint64_t> memory((std::strtoull(argv[1], nullptr, 10) << 20) / sizeof(uint64_t));
  std::iota(memory.begin(), memory.end(), 0);
  const clc::ByteView bytes = std::as_bytes(std::span(memory));
  std::vector<clc::Hash> hashes(bytes.size() / kChunk);

  const auto start = std::chrono::steady_clock::now();
  for (auto passes = std::strtoull(argv[2], nullptr, 10); passes > 0; --passes) {
    clc::parallel_for(hashes.size() / kChunksInPiece, [&](size_t piece) {
      for (size_t i = piece * kChunksInPiece; i < (piece + 1) * kChunksInPiece; ++i) {
        hashes[i] = clc::hash128(bytes.subspan(i * kChunk, kChunk));
      }
    });
  }
  std::printf("loop_s=%.4f\n",
              std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
}
