#include "launch/standard.hpp"

#include <cfloat>
#include <cmath>

#include "common/values/scalar_walk.hpp"

namespace clc {

double epsilon_of(Scalar scalar) {
  return scalar == Scalar::kF16 ? 0x1p-10 : scalar == Scalar::kF32 ? FLT_EPSILON : DBL_EPSILON;
}

double default_rtol(Scalar scalar) { return (scalar == Scalar::kF16 ? 4 : 64) * epsilon_of(scalar); }

Allowance Standard::allowance(Scalar scalar) const {
  if (tolerance.is_given() || norm) {
    if (is_floating(scalar) || (covers_integers && scalar != Scalar::kPointer))
      return {tolerance.rtol.value_or(0), tolerance.atol.value_or(0), tolerance.ulp.value_or(0)};
    // One that loosens floats must not tighten what is made of them.
    if (tolerance.rtol < default_rtol(Scalar::kF32)) return {};
  }
  if (is_by_noise) return {.is_by_noise = scalar != Scalar::kPointer};
  // Rounding leaves at least half of the digits.
  const auto half_the_digits = [](Scalar of) { return std::sqrt(epsilon_of(of)); };
  if (is_wide_integer(scalar) && precision) return {.rounding = half_the_digits(Scalar::kF32)};
  if (!is_floating(scalar)) return {};
  return {.rtol = default_rtol(scalar),
          .rounding = half_the_digits(scalar == Scalar::kF64 ? precision.value_or(scalar) : scalar)};
}

Standard Standard::with_noise(bool has_data_in_padding) const {
  Standard changed = *this;
  // An element with no place has no movement to measure.
  changed.is_by_noise = !unordered;
  if (has_data_in_padding) changed.type = without_padding(type);
  return changed;
}

bool Standard::is_noise_asked() const {
  bool is_asked = false;
  for_each_scalar(*type, 0, type->size,
                  [&](Scalar scalar, uint64_t) { is_asked |= allowance(scalar).is_by_noise; });
  return is_asked && !ignored;
}

}  // namespace clc
