#pragma once

#include <mutex>
#include <unordered_map>

#include "common/base/error.hpp"
#include "common/base/hash.hpp"
#include "format/schema/records.hpp"
#include "format/write/guest_file.hpp"

namespace clc::format {

// The capture has reached the size it was allowed.
class SizeLimitReached : public Error {
 public:
  using Error::Error;
};

// Stores memory in chunks, each distinct one once. After a call has thrown, every later one throws the same.
class ChunkStore {
 public:
  // `max_size` covers the chunks of every process in `processes_folder`.
  ChunkStore(const fs::path& path, fs::path processes_folder, uint64_t max_size);

  // Appends to `chunks`, using every core. `bytes` must not change meanwhile, and but for a content's last
  // piece it is a whole number of chunks.
  void store(ByteView bytes, std::vector<ChunkRef>& chunks);
  // Of `max_size`.
  bool is_half_full();
  void close_in_fork_child() { file_.close(); }

 private:
  void store_block(const File& file, ByteView block, ChunkRef* chunks);
  void check_room(const File& file, uint64_t new_end);

  GuestFile file_;
  const fs::path processes_folder_;
  const uint64_t max_size_;

  std::mutex mutex_;  // for all below
  std::unordered_map<Hash, ChunkRef, HashHasher> index_;
  std::exception_ptr failure_;
  uint64_t end_ = 0;
  uint64_t others_size_ = 0;
  uint64_t next_survey_ = 0;
};

}  // namespace clc::format
