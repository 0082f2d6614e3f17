#pragma once

#include "format/read/process.hpp"

namespace clc::format {

// Reads a process's snapshots. Every byte is checked against its hash, and damage throws Unreadable.
// Safe to use from several threads.
class ContentReader {
 public:
  explicit ContentReader(const Process& process);

  // Chunk i holds the bytes from i * kChunkSize. Equal hashes mean equal bytes, in any capture.
  std::vector<ChunkRef> chunks(Id content) const;
  // `into` has the chunk's own size: kChunkSize, or less for the last.
  void read_chunk(const ChunkRef& chunk, std::span<std::byte> into) const;

  std::vector<std::byte> read(Id content, uint64_t offset, uint64_t size) const;
  std::vector<std::byte> read(Id content) const {
    return read(content, 0, process_.contents.at(content).size);
  }

 private:
  const Process& process_;
  File journal_;
  File chunks_;
};

inline Hash hash_of(const ChunkRef& chunk) { return {chunk.hash_low(), chunk.hash_high()}; }

}  // namespace clc::format
