#include "probe/sanitizer/facts.hpp"

#include <algorithm>

namespace clc::probe {

Family Facts::family(std::pair<const void*, bool> key) {
  const auto [entry, is_new] = families_.try_emplace(key, parents_.size());
  if (is_new) {
    parents_.push_back(entry->second);
    usages_.emplace_back();
  }
  return entry->second;
}

Family Facts::root(Family family) {
  while (parents_[family] != family) family = parents_[family] = parents_[parents_[family]];
  return family;
}

void Facts::unite(Family one, Family other) {
  if (one == kNoFamily || other == kNoFamily || are_one(one, other)) return;
  note(one, usage(other));
  parents_[root(other)] = root(one);
  has_grown_ = true;
}

void Facts::note(Family family, const Usage& more) {
  if (family == kNoFamily) return;
  Usage& known = usages_[root(family)];
  const Usage both{known.is_read || more.is_read,         known.is_written || more.is_written,
                   known.has_atomics || more.has_atomics, known.has_marks || more.has_marks,
                   known.has_escaped || more.has_escaped, std::min(known.granule, more.granule)};
  has_grown_ |= std::exchange(known, both) != both;
}

}  // namespace clc::probe
