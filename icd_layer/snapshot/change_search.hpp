#pragma once

#include "icd_layer/snapshot/device_hasher.hpp"

namespace clc::layer {

// What a region held when it was last stored.
struct DeviceFingerprints {
  std::vector<Fingerprint> prints;
  std::vector<format::ChunkRef> chunks;
  // Where most of it changes, hashing saves nothing, so it is left out for ever more stores.
  uint64_t pause = 0;
  uint64_t pause_left = 0;
};

// Finds, on a device with memory of its own, the chunks of a large region that need not cross the bus again.
class ChangeSearch {
 public:
  ChangeSearch(const Queue& queue, Memory& memory);

  // If not, all must be read.
  bool has_fingerprints() const { return !prints_.empty(); }
  // Null if the chunk at `offset` must be read.
  const format::ChunkRef* unchanged_chunk(uint64_t offset) const;
  // Holds the device's work against bytes that were read. If it is wrong, there are no fingerprints any more.
  void check(uint64_t offset, ByteView piece);
  void remember(const std::vector<format::ChunkRef>& chunks);

 private:
  const Queue& queue_;
  Memory& memory_;
  std::vector<Fingerprint> prints_;
};

}  // namespace clc::layer
