#pragma once

#include <array>
#include <functional>
#include <string>

#include "common/base/bytes.hpp"
#include "launch/doubt.hpp"
#include "launch/standard.hpp"

namespace clc {

// The numbers that differ where one side is not finite, and so has no error to measure.
struct NonfiniteDifferences {
  uint64_t count() const { return nans + infinities + finite; }

  uint64_t nans = 0;  // by what they are, like the next two
  uint64_t infinities = 0;
  uint64_t finite = 0;
  double largest_other_error = 0;
};

struct FirstBytes {
  uint64_t offset = 0;
  uint64_t size = 0;
};

struct Comparison {
  // Undecided: the differences may be rounding, which only running the kernel can tell.
  enum class Verdict : uint8_t { kExact, kClose, kUndecided, kMismatch };

  Verdict verdict = Verdict::kExact;
  uint64_t elements = 0;     // compared
  uint64_t differing = 0;    // elements whose bytes differ, padding aside
  uint64_t mismatching = 0;  // of those, the ones beyond tolerance
  uint64_t undecided = 0;    // and the ones that may be
  bool reordered = false;    // the counts are of both arrays sorted
  // The first element that has the verdict.
  uint64_t first_index = 0;
  std::string first_path;  // inside that element: "", ".s2", ".position.x"
  FirstBytes first_bytes;  // of that number
  std::string expected;
  std::string actual;
  uint64_t actual_word = 0;  // that number, if it is a 64-bit integer
  double max_absolute_error = 0;
  double max_relative_error = 0;
  uint64_t max_ulp = 0;  // 0 where no two floating-point numbers differ
  uint64_t far_off = 0;  // elements with an error past 1% of their own size
  double relative_l2 =
      0;  // |actual - expected| / |expected|; the largest, for a struct of several kinds of number
  uint64_t nonzero = 0;     // numbers that are expected
  uint64_t unmeasured = 0;  // undecided numbers that are far off, past the most that are kept as doubts
  double noise_ratio = 0;   // as in Weighing, where noise was measured
  bool is_vague = false;    // it is close, by an allowance that proves nothing
  NonfiniteDifferences nonfinite;
};

// A part of two arrays, which starts `offset` bytes in, at the boundary of an element.
using PieceVisitor = std::function<void(uint64_t offset, ByteView expected, ByteView actual)>;
// Visits, in order, every piece in which two arrays may differ, or else all. It may be called again from
// within a visit.
using Pieces = std::function<void(bool all, const PieceVisitor&)>;

// Is told of each element whose numbers differ, in order.
using ElementVisitor = std::function<void(uint64_t index, Comparison::Verdict)>;

// Compares two arrays of `size` bytes, in order. How they are cut does not change the result. Bytes after the
// last whole element are untyped. If only padding differs, the verdict is kClose and `differing` is 0.
Comparison compare_pieces(const Standard& standard, uint64_t size, const Pieces& pieces,
                          std::vector<Doubt>* doubts = nullptr, const ElementVisitor& visit = {});
Comparison compare(const Standard& standard, ByteView expected, ByteView actual,
                   std::vector<Doubt>* doubts = nullptr);

// Decides the undecided elements, by the reach and the noise of their numbers.
void settle(Comparison& comparison, const Standard& standard, uint64_t size, std::span<const Doubt> doubts);

// "3 of 1,024 elements differ; first at [17].x: expected 1.5, got 1.25; largest error 0.25 (2,097,152 ULP);
// relative L2 error 0.0052"
std::string describe(const Comparison& comparison);

}  // namespace clc
