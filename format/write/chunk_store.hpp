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
  // `max_size` covers the snapshots of every process in `processes_folder`.
  ChunkStore(const fs::path& path, fs::path processes_folder, uint64_t max_size);

  // Appends to `chunks`, using every core. But for a content's last piece, `bytes` is a whole number of
  // chunks. If another thread `may_write` them meanwhile, new chunks are copied first, so that each fits its
  // hash.
  void store(ByteView bytes, std::vector<ChunkRef>& chunks, bool may_write = false);
  // Counts a snapshot's records in the journal towards the limit.
  void count_listed(uint64_t bytes);
  // Of `max_size`.
  bool is_half_full();
  void close_in_fork_child() { file_.close(); }

 private:
  void store_block(ByteView block, ChunkRef* chunks, bool may_write);
  void check_room();
  void survey();

  GuestFile file_;
  const fs::path folder_;
  const fs::path processes_folder_;
  const uint64_t max_size_;

  std::mutex mutex_;  // for all below
  std::unordered_map<Hash, ChunkRef, HashHasher> index_;
  std::exception_ptr failure_;
  uint64_t end_ = 0;
  uint64_t listed_ = 0;
  uint64_t others_size_ = 0;
  uint64_t next_survey_ = 0;
};

}  // namespace clc::format
