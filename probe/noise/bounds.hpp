#pragma once

#include <array>
#include <optional>
#include <string>

// How far each operation may be off, from "Relative Error as ULPs" in the OpenCL C 3.0 specification.
namespace clc::probe {

// What a bound's ULPs are counted in.
enum class Scale : uint8_t {
  kResult,
  kUnderflowing,  // the result, which may be a zero that stands for less than the least number
  kOperands,      // the larger of the first two
  kDot,           // the sum of the products' sizes
  kCross,
  kTerm,  // the value that is added to others', whose order is open
};

struct Leeway {
  double ulps = 0;
  double absolute = 0;
  double ulps_per_operand = 0;  // times the size of the first

  bool is_any() const { return ulps != 0 || absolute != 0 || ulps_per_operand != 0; }
};

struct Bound {
  std::array<double, 3> ulps{};  // for half, float and double; 0.5 is "correctly rounded"
  Leeway relaxed;                // beyond that, for float under -cl-unsafe-math-optimizations
  Scale scale = Scale::kResult;
  double ulps_per_lane = 0;
  Leeway foreign;       // likewise, where devices differ by more than an edit may
  std::string precise;  // the function that this one approximates
};

// For a built-in function, "/", or "filtering". None for what is exact.
std::optional<Bound> bound_of(const std::string& name);

}  // namespace clc::probe
