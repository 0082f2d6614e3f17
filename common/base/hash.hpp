#pragma once

#include <compare>
#include <cstdint>
#include <string>

#include "common/base/bytes.hpp"

namespace clc {

struct Hash {
  uint64_t low = 0;
  uint64_t high = 0;

  auto operator<=>(const Hash&) const = default;
  std::string hex() const;
};

struct HashHasher {
  size_t operator()(const Hash& hash) const { return hash.low; }
};

// XXH3-128, with the widest vector instructions this CPU has.
Hash hash128(ByteView bytes);

// XXH3-64, for checksums and table keys.
uint64_t hash64(ByteView bytes, uint64_t seed = 0);

}  // namespace clc
