#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

namespace clc {

// What is true of each stretch of one allocation. A T has an `offset`, which grows along its stretch.
template <typename T>
class Patchwork {
 public:
  struct Patch {
    uint64_t begin = 0;
    uint64_t end = 0;
    std::optional<T> value;

    uint64_t size() const { return end - begin; }
  };

  // They cover the stretch, in order.
  std::vector<Patch> within(uint64_t begin, uint64_t end) const {
    std::vector<Patch> found;
    for (auto next = by_end_.upper_bound(begin); begin < end; begin = found.back().end) {
      if (next == by_end_.end() || next->second.first > begin) {
        found.push_back({begin, next == by_end_.end() ? end : std::min(end, next->second.first)});
        continue;
      }
      T value = next->second.second;
      value.offset += begin - next->second.first;
      found.push_back({begin, std::min(end, next++->first), value});
    }
    return found;
  }

  void set(uint64_t begin, uint64_t end, const T& value) {
    if (begin == end) return;
    split_at(begin);
    split_at(end);
    by_end_.erase(by_end_.upper_bound(begin), by_end_.upper_bound(end));
    by_end_.emplace(end, std::pair(begin, value));
  }

 private:
  void split_at(uint64_t place) {
    const auto around = by_end_.upper_bound(place);
    if (around == by_end_.end() || around->second.first >= place) return;
    by_end_.emplace(place, around->second);
    auto& [begin, value] = around->second;
    value.offset += place - begin;
    begin = place;
  }

  std::map<uint64_t, std::pair<uint64_t, T>> by_end_;  // each with its beginning
};

}  // namespace clc
