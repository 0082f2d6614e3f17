#pragma once

#include "format/read/process.hpp"

namespace clc::format {

// Reads a process's snapshots. Every byte is checked against its hash, and damage throws Unreadable.
// Safe to use from several threads.
class ContentReader {
 public:
  // kBlanked: read() gives zeros for the bytes that the process's marks say nothing wrote.
  enum class View : uint8_t { kAsCaptured, kBlanked };
  explicit ContentReader(const Process& process, View view = View::kAsCaptured);

  // Chunk i holds the bytes from i * kChunkSize. Equal hashes mean equal bytes, in any capture.
  std::vector<ChunkRef> chunks(Id content) const;
  // Only for chunks as they were captured. `into` has the chunk's own size: kChunkSize, or less for the last.
  void read_chunk(const ChunkRef& chunk, std::span<std::byte> into) const;

  std::vector<std::byte> read(Id content, uint64_t offset, uint64_t size) const;
  std::vector<std::byte> read(Id content) const {
    return read(content, 0, process_.contents.at(content).size);
  }

  // Null unless the content has some, and is read with its blanks or was stored with them.
  const Marks* blanks_of(Id content) const;
  std::vector<Mark> marks(const Marks& marks, uint64_t offset, uint64_t size) const;

 private:
  std::vector<ChunkRef> stored_chunks(Id content) const;
  std::vector<std::byte> read_as_stored(Id content, uint64_t offset, uint64_t size) const;

  const Process& process_;
  const View view_;
  File journal_;
  File chunks_;
};

inline Hash hash_of(const ChunkRef& chunk) { return {chunk.hash_low(), chunk.hash_high()}; }

}  // namespace clc::format
