#pragma once

#include <cstdint>
#include <string>

namespace clc::replay {

// A bit for each byte of a range.
struct ByteMask {
  static ByteMask none_of(uint64_t size) { return {std::string((size + 7) / 8, 0)}; }

  bool has(uint64_t at) const { return (bits[at / 8] >> at % 8 & 1) != 0; }
  void add(uint64_t at, uint64_t count) {
    for (const uint64_t end = at + count; at < end; ++at) bits[at / 8] |= static_cast<char>(1 << at % 8);
  }
  bool is_empty() const { return bits.find_first_not_of('\0') == std::string::npos; }
  bool operator==(const ByteMask&) const = default;

  std::string bits;
};

}  // namespace clc::replay
