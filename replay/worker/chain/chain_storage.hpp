#pragma once

#include "launch/chain/chain.hpp"
#include "replay/worker/chain/commands.hpp"
#include "replay/worker/relocation.hpp"

namespace clc::replay {

// All memory of a chain, on the device. From outside, its pointers always have their captured values.
class ChainStorage {
 public:
  ChainStorage(const Device& device, const Chain& chain);

  StoredArea at(const Area& area) const { return {*storages_.at(block_at(area.memory, area.offset)), area}; }
  void set_arguments(cl_kernel kernel, const CapturedLaunch& launch) const;

  // These wait for the device. `from` counts in the area's rows, end to end.
  std::vector<std::byte> read(const Area& area, uint64_t from, uint64_t count) const;
  void write(const Area& area, std::vector<std::byte> bytes) const;

  // Gives captured pointers their values on this device, in bytes that are to stand at `offset`.
  void relocate(std::span<std::byte> bytes, uint64_t offset) const;

 private:
  size_t block_at(format::Id allocation, uint64_t offset) const;
  void add_views(const Chain& chain);
  void map_addresses();

  const Device& device_;
  std::vector<Block> blocks_;
  std::vector<std::unique_ptr<Storage>> storages_;  // by block
  Relocation to_device_;
  Relocation to_capture_;
  Relocation reused_;  // addresses that the application gave to several allocations in turn
  bool pointers_work_ = true;
};

inline Area area_of(const MemoryRange& range) {
  return {range.memory->allocation, range.offset, range.size()};
}

}  // namespace clc::replay
