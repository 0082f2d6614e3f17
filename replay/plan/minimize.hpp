#pragma once

#include <algorithm>
#include <vector>

namespace clc::replay {

// Takes away halves, then quarters, down to single items, wherever `still_works` accepts what is left.
template <typename Item, typename Test>
std::vector<Item> minimized(std::vector<Item> items, Test still_works) {
  for (size_t run = (items.size() + 1) / 2; run > 0; run = run == 1 ? 0 : (run + 1) / 2) {
    for (size_t first = 0; first < items.size();) {
      std::vector<Item> rest = items;
      rest.erase(rest.begin() + first, rest.begin() + std::min(first + run, rest.size()));
      if (still_works(rest)) {
        items = std::move(rest);
      } else {
        first += run;
      }
    }
  }
  return items;
}

}  // namespace clc::replay
