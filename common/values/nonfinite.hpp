#pragma once

#include "common/base/bytes.hpp"
#include "common/values/types.hpp"

namespace clc {

// The numbers of one kind in an array.
struct Sighting {
  uint64_t count = 0;
  uint64_t offset = 0;  // of the first
};

// An array's NaNs and infinities. Padding holds none. Arrays come piece by piece, in order: each begins with
// an element, `start` bytes in.
struct Nonfinite {
  void add(const Type& type, ByteView values, uint64_t start = 0);
  // Only those whose bits `before` did not have in the same place.
  void add_written(const Type& type, ByteView before, ByteView after, uint64_t start = 0);

  uint64_t count() const { return nans.count + infinities.count; }

  Sighting nans;
  Sighting infinities;
};

// The least and the greatest of an array's finite numbers. Where there are floats, integers do not count.
struct Extremes {
  void add(const Type& type, ByteView values);

  struct Number {
    long double value = 0;  // which holds every 64-bit integer
    Scalar scalar = Scalar::kU8;
    std::string bytes;
  };
  std::optional<Number> least;
  std::optional<Number> greatest;
};

// Whether any of its bytes has no one reading, and so may be part of a float.
bool holds_untyped_bytes(const Type& type);

}  // namespace clc
