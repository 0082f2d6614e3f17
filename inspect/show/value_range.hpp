#pragma once

#include "common/base/json.hpp"
#include "common/values/nonfinite.hpp"
#include "launch/stored_bytes.hpp"

namespace clc::inspect {

// What all of an array's numbers come to.
struct ValueRange {
  // None for untyped bytes. Damage throws format::Unreadable.
  static std::optional<ValueRange> of(const Type& type, const StoredBytes& bytes);

  void add(const Type& type, ByteView values);
  void add(const ValueRange& other);

  // "min -1.5, max 3, 2 NaN"
  std::string text() const;
  Json json() const;

  bool has_floats = false;
  Extremes extremes;
  Nonfinite nonfinite;
};

}  // namespace clc::inspect
