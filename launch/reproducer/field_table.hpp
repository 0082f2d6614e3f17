#pragma once

#include "common/values/types.hpp"

namespace clc::reproducer {

// `count` scalars in a value, `stride` bytes apart.
struct FieldRun {
  std::string path;  // ".position.s0", ".ids[]"
  Scalar scalar = Scalar::kU8;
  uint64_t offset = 0;
  uint64_t count = 1;
  uint64_t stride = 0;
};

// Every scalar of a type, with no padding. A type too intricate to list comes out as plain bytes.
std::vector<FieldRun> field_runs(const Type& type);

}  // namespace clc::reproducer
