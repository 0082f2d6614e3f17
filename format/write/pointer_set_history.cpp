#include "format/write/pointer_set_history.hpp"

#include <algorithm>
#include <bit>

namespace clc::format {

Id PointerSetHistory::find(const std::vector<Id>& allocations) const {
  const auto found = ids_.find(hash128(std::as_bytes(std::span(allocations))));
  return found != ids_.end() ? found->second : 0;
}

PointerSet PointerSetHistory::add(Id id, std::vector<Id> allocations) {
  ids_[hash128(std::as_bytes(std::span(allocations)))] = id;
  auto& latest = latest_.at(std::bit_width(allocations.size()));
  PointerSet set{{}, id, latest.first};
  std::ranges::set_symmetric_difference(latest.second, allocations, std::back_inserter(set.changes));
  if (set.changes.size() >= allocations.size()) set = {{}, id, 0, allocations};
  latest = {id, std::move(allocations)};
  return set;
}

}  // namespace clc::format
