#include "replay/worker/chain/chain_storage.hpp"

#include <algorithm>
#include <set>

namespace clc::replay {
namespace {

std::vector<Area> areas_used(const Chain& chain) {
  std::set<std::tuple<format::Id, uint64_t, uint64_t>> used;
  const auto use = [&](const Area& area) {
    if (area.memory == 0) return;
    const format::Memory& allocation = chain.process.memory.at(area.memory);
    const bool is_image = allocation.kind == format::MemoryKind::Image;
    used.emplace(area.memory, is_image ? 0 : area.offset, is_image ? allocation.size : area.end());
  };
  for (const std::vector<ChainStep>* steps : {&chain.loads, &chain.steps}) {
    for (const ChainStep& step : *steps) {
      use(step.source);
      use(step.target);
      for (const ChainCheck& each : step.checks) use(each.area);
    }
  }
  for (const CapturedLaunch& launch : chain.launches) {
    for (const format::Region& region : launch.launch.snapshot->inputs.regions) {
      const format::Memory& view = chain.process.memory.at(region.memory());
      use({view.allocation, view.offset, view.size});
    }
  }
  std::vector<Area> areas;
  areas.reserve(used.size());
  for (const auto& [allocation, begin, end] : used) areas.push_back({allocation, begin, end - begin});
  return areas;
}

// The words that are aligned in the allocation.
std::span<std::byte> words_of(std::span<std::byte> bytes, uint64_t offset) {
  return bytes.subspan(std::min<uint64_t>(-offset % 8, bytes.size()));
}

}  // namespace

ChainStorage::ChainStorage(const Device& device, const Chain& chain)
    : device_(device), blocks_(blocks_over(chain.process, areas_used(chain))) {
  add_views(chain);
  for (const Block& block : blocks_) storages_.push_back(make_storage(device, block, 0));
  map_addresses();
}

size_t ChainStorage::block_at(format::Id allocation, uint64_t offset) const {
  const auto place = [](const Block& block) { return std::pair(block.allocation->id, block.begin); };
  return std::ranges::upper_bound(blocks_, std::pair(allocation, offset), {}, place) - blocks_.begin() - 1;
}

void ChainStorage::add_views(const Chain& chain) {
  std::set<std::pair<const format::Memory*, uint64_t>> seen;
  for (const CapturedLaunch& launch : chain.launches) {
    for (const MemoryRange& range : launch.ranges) {
      if (range.argument && seen.emplace(range.memory, range.offset).second)
        blocks_.at(block_at(range.memory->allocation, range.offset)).views.push_back(view_of(range));
    }
  }
}

void ChainStorage::map_addresses() {
  std::multimap<uint64_t, size_t> by_address;
  for (size_t i = 0; i < blocks_.size(); ++i) {
    if (format::is_pointer_memory(blocks_[i].allocation->kind))
      by_address.emplace(blocks_[i].allocation->address + blocks_[i].begin, i);
  }
  uint64_t taken_up_to = 0;
  for (const auto& [captured, index] : by_address) {
    const uint64_t size = blocks_[index].size();
    const auto here = reinterpret_cast<uintptr_t>(storages_[index]->address());
    if (captured < taken_up_to) reused_.add(captured, std::max(size, taken_up_to - captured), captured);
    taken_up_to = std::max(taken_up_to, captured + size);
    to_device_.add(captured, size, here);
    if (here != 0) to_capture_.add(here, size, captured);
    pointers_work_ &= here != 0;
  }
}

void ChainStorage::relocate(std::span<std::byte> bytes, uint64_t offset) const {
  const std::span<std::byte> words = words_of(bytes, offset);
  if (reused_.apply(words) > 0)
    cannot_run_here(
        "its data holds a pointer to an address that several of its allocations had in turn; chain fewer "
        "launches");
  if (to_device_.apply(words) > 0 && !pointers_work_)
    cannot_run_here("the device lacks SVM, and the chain's data holds pointers");
}

void ChainStorage::set_arguments(cl_kernel kernel, const CapturedLaunch& launch) const {
  for (const MemoryRange& range : launch.ranges) {
    if (range.argument) at(area_of(range)).storage.set_argument(kernel, view_of(range));
  }
  std::vector<const Storage*> indirect;
  for (const format::Id id : launch.launch.snapshot->inputs.indirect) indirect.push_back(&at({id}).storage);
  declare_reachable(kernel, indirect);
}

std::vector<std::byte> ChainStorage::read(const Area& area, uint64_t from, uint64_t count) const {
  std::vector<std::byte> bytes(count);
  std::vector<Area> runs;
  for (uint64_t at = from; at < from + count; at += runs.back().size()) {
    runs.push_back({area.memory, area.place_of(at),
                    std::min(area.run_length() - at % area.run_length(), from + count - at)});
    enqueue_read(device_, this->at(runs.back()), &bytes[at - from]);
  }
  check(clFinish(device_.queue.get()), "read memory");
  std::span<std::byte> rest = bytes;
  for (const Area& run : runs) {
    to_capture_.apply(words_of(rest.first(run.size()), run.offset));
    rest = rest.subspan(run.size());
  }
  return bytes;
}

void ChainStorage::write(const Area& area, std::vector<std::byte> bytes) const {
  if (bytes.empty()) return;
  relocate(bytes, area.offset);
  enqueue_write(device_, at(area), bytes.data());
  check(clFinish(device_.queue.get()), "write memory");
}

}  // namespace clc::replay
