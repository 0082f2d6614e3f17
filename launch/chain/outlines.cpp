#include "launch/chain/outlines.hpp"

#include <algorithm>

#include "common/base/fmt.hpp"
#include "format/read/links.hpp"

namespace clc {

using format::Id;

std::vector<Id> Outlines::allocations_in(Id pointer_set) const {
  std::set<Id> changed;
  while (pointer_set != 0 && !pointer_sets_.contains(pointer_set)) {
    const format::PointerSet& set = chain_.process.links.pointer_sets.at(pointer_set);
    for (const Id id : set.changes) {
      if (!changed.insert(id).second) changed.erase(id);
    }
    pointer_set = set.base;
  }
  if (pointer_set == 0) return {changed.begin(), changed.end()};
  std::vector<Id> allocations;
  std::ranges::set_symmetric_difference(*pointer_sets_.at(pointer_set), changed,
                                        std::back_inserter(allocations));
  return allocations;
}

format::Snapshot Outlines::outline_with_pointers(const format::Reach& reach) const {
  format::Snapshot outline = format::outline_of(reach);
  std::vector<format::Region>& regions = outline.inputs.regions;
  const auto allocation_of = [&](const format::Region& region) {
    return chain_.process.memory.at(region.memory()).allocation;
  };
  std::ranges::stable_sort(regions, {}, allocation_of);
  if (reach.pointers == 0) return outline;
  outline.inputs.indirect = allocations_in(reach.pointers);
  regions.reserve(regions.size() + outline.inputs.indirect.size());
  for (const Id id : outline.inputs.indirect) regions.emplace_back(id, 0);
  std::ranges::inplace_merge(regions, regions.begin() + std::ssize(reach.regions), {}, allocation_of);
  return outline;
}

Outlines::Outlined Outlines::add(const format::Launch& launch, const format::Reach& reach) {
  constexpr size_t kFewRegions = 16;
  std::string caveats;
  for (const auto& each : reach.caveats)
    caveats += fmt::format("{} {}\n", static_cast<int>(each->effect), each->reason);
  auto& [copy, outline] = chain_.outlined.emplace_back(launch, format::Snapshot());
  const auto [shared, is_new] =
      snapshots_.try_emplace({reach.pointers, reach.regions, reach.indirect, caveats}, &outline);
  copy.snapshot = shared->second;
  std::set<size_t> others;
  if (is_new) {
    outline = outline_with_pointers(reach);
    pointer_sets_.try_emplace(reach.pointers, &outline.inputs.indirect);
    for (size_t index = 0; index < outline.inputs.regions.size(); ++index) {
      if (reached_.insert(outline.inputs.regions[index].memory()).second) others.insert(index);
    }
  }
  if (copy.snapshot->inputs.regions.size() <= kFewRegions) return {&copy};
  return {&copy, std::move(others)};
}

}  // namespace clc
