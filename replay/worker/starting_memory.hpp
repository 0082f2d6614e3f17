#pragma once

#include "replay/worker/device_memory.hpp"

namespace clc::replay {

// What a workload's memory holds when it begins: the captured bytes, or those that the experiment gives.
class StartingMemory {
 public:
  StartingMemory(DeviceMemory& memory, const Device& device, const Chain& chain,
                 const MemoryChanges& changes);

  // Uploads the chunks that are not known to be there.
  void load();
  // After a run: keeps on the host what that has changed, so that restore() is quick.
  void keep_changed();
  void restore();
  // Where the memory is frugal, a block is loaded before the step that first uses it.
  bool loads_before(size_t step) const { return late_.contains(step); }
  void load_before(size_t step);
  // What to expect of an area, given that the prefill stays wherever the original stores nothing.
  HashedBytes with_prefill(const Area& area, HashedBytes expected) const;
  // Of each load.
  Fingerprint fingerprint() const;

 private:
  struct Load {
    Area area;
    HashedBytes bytes;  // with no hashes where they are not those of its own chunks
    std::vector<format::ChunkRef> chunks;
    std::map<uint64_t, std::vector<std::byte>> kept;  // by offset
  };

  void upload(size_t index, std::span<const Hash> known);
  void read(size_t index, uint64_t from, uint64_t count, std::vector<std::byte>& into) const;
  void write(Storage& storage, size_t index, uint64_t offset, std::span<std::byte> bytes) const;
  void scramble_range(const MemoryRange& range);
  void prefill_range(size_t index);

  DeviceMemory& memory_;
  const Device& device_;
  const Chain& chain_;
  MemoryChanges changes_;
  std::vector<Load> loads_;
  std::multimap<size_t, size_t> late_;  // loads, by step
  std::vector<std::byte> staging_;
};

}  // namespace clc::replay
