#pragma once

#include <array>
#include <unordered_map>

#include "common/base/hash.hpp"
#include "format/schema/records.hpp"

namespace clc::format {

// The sets that one process has recorded, so that none is written twice, and the next as what changed.
class PointerSetHistory {
 public:
  // Both take the allocations in rising order. The id of such a set; else 0.
  Id find(const std::vector<Id>& allocations) const;
  // The record to write for a new one.
  PointerSet add(Id id, std::vector<Id> allocations);

 private:
  std::unordered_map<Hash, Id, HashHasher> ids_;
  // The last of each order of size, since kernels with few pointers run between those with many.
  std::array<std::pair<Id, std::vector<Id>>, 65> latest_;
};

}  // namespace clc::format
