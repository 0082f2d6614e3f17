#pragma once

#include <set>

#include "launch/chain/chain.hpp"

namespace clc {

// Gives each launch that has only a Reach a snapshot without bytes. One that repeats an earlier Reach costs
// the same however much memory it can reach.
class Outlines {
 public:
  struct Outlined {
    const format::Launch* launch = nullptr;
    RegionChoice others;  // those that it is the first to reach, if there are many
  };

  explicit Outlines(Chain& chain) : chain_(chain) {}

  Outlined add(const format::Launch& launch, const format::Reach& reach);

 private:
  using Key = std::tuple<format::Id, std::vector<format::Id>, std::vector<format::Id>, std::string>;

  std::vector<format::Id> allocations_in(format::Id pointer_set) const;
  format::Snapshot outline_with_pointers(const format::Reach& reach) const;

  Chain& chain_;
  std::map<Key, const format::Snapshot*> snapshots_;
  std::map<format::Id, const std::vector<format::Id>*> pointer_sets_;
  std::set<format::Id> reached_;
};

}  // namespace clc
