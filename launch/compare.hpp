#pragma once

#include <functional>
#include <optional>
#include <string>

#include "common/base/bytes.hpp"
#include "common/values/types.hpp"

namespace clc {

// The user's --rtol, --atol and --ulp. With none given, each floating-point type has a default.
// Giving any replaces the default: a number is then close if it is within atol + rtol * |expected|, where
// one that is not given is 0, or within `ulp`. docs/comparison.md has the reasons.
struct Tolerance {
  std::optional<double> rtol;
  std::optional<double> atol;
  std::optional<uint64_t> ulp;
};

// The default: a number is close if it is within default_rtol * (|expected| + scale). The scale is the power
// of two above the median magnitude of that field's differing values, or 0 with fewer than 8.
double default_rtol(Scalar scalar);

struct Comparison {
  enum class Verdict : uint8_t { kExact, kClose, kMismatch };

  Verdict verdict = Verdict::kExact;
  uint64_t elements = 0;     // compared
  uint64_t differing = 0;    // elements whose bytes differ, padding aside
  uint64_t mismatching = 0;  // of those, the ones beyond tolerance
  // The first element beyond tolerance, or without one, the first that differs.
  uint64_t first_index = 0;
  std::string first_path;  // inside that element: "", ".s2", ".position.x"
  std::string expected;
  std::string actual;
  double max_absolute_error = 0;
  uint64_t max_ulp = 0;  // 0 where no two floating-point numbers differ
};

// Compares two arrays of `type` of the same length. Bytes after the last whole element are untyped.
// If only padding differs, the verdict is kClose and `differing` is 0.
Comparison compare(const Type& type, ByteView expected, ByteView actual, const Tolerance& tolerance);

// A part of two arrays, which starts `offset` bytes in, at the boundary of an element.
using PieceVisitor = std::function<void(uint64_t offset, ByteView expected, ByteView actual)>;
// Visits, in order, every piece in which two arrays may differ. It may be called again from within a visit.
using Pieces = std::function<void(const PieceVisitor&)>;

// For arrays of `size` bytes that are too large to hold. How they are cut does not change the result.
Comparison compare_pieces(const Type& type, uint64_t size, const Pieces& pieces, const Tolerance& tolerance);

// "3 of 1,024 elements differ; first at [17].x: expected 1.5, got 1.25; largest error 0.25 (2,097,152 ULP)"
std::string describe(const Comparison& comparison);

}  // namespace clc
