#include "launch/standard.hpp"

#include <cfloat>
#include <cmath>

namespace clc {
namespace {

double epsilon_of(Scalar scalar) {
  return scalar == Scalar::kF16 ? 0x1p-10 : scalar == Scalar::kF32 ? FLT_EPSILON : DBL_EPSILON;
}

}  // namespace

double default_rtol(Scalar scalar) { return (scalar == Scalar::kF16 ? 4 : 64) * epsilon_of(scalar); }

Allowance Standard::allowance(Scalar scalar) const {
  if (tolerance.is_given() || norm) {
    if (is_floating(scalar) || (covers_integers && scalar != Scalar::kPointer))
      return {tolerance.rtol.value_or(0), tolerance.atol.value_or(0), tolerance.ulp.value_or(0)};
    // One that loosens floats must not tighten fixed point.
    if (tolerance.rtol < default_rtol(Scalar::kF32)) return {};
  }
  // Rounding leaves at least half of the digits.
  const auto half_the_digits = [](Scalar of) { return std::sqrt(epsilon_of(of)); };
  if (is_wide_integer(scalar) && precision) return {.rounding = half_the_digits(Scalar::kF32)};
  if (!is_floating(scalar)) return {};
  return {.rtol = default_rtol(scalar),
          .rounding = half_the_digits(scalar == Scalar::kF64 ? precision.value_or(scalar) : scalar)};
}

}  // namespace clc
