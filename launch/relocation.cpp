#include "launch/relocation.hpp"

#include "common/base/bytes.hpp"

namespace clc {

size_t Relocation::apply(std::span<std::byte> memory) const {
  if (ranges_.empty()) return 0;
  const uint64_t lowest = ranges_.begin()->first;
  const uint64_t highest = ranges_.rbegin()->first + ranges_.rbegin()->second.size;
  size_t found = 0;
  for (size_t at = 0; at + sizeof(uint64_t) <= memory.size(); at += sizeof(uint64_t)) {
    const auto word = load<uint64_t>(memory.data() + at);
    if (word < lowest || word > highest) continue;
    const auto& [from, target] = *std::prev(ranges_.upper_bound(word));
    if (word - from > target.size) continue;
    const uint64_t moved = target.address + (word - from);
    std::memcpy(memory.data() + at, &moved, sizeof moved);
    ++found;
  }
  return found;
}

}  // namespace clc
