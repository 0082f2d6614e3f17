#pragma once

#include <optional>

#include "common/values/types.hpp"

namespace clc {

// With none given, each floating-point type has a default, and rounding beyond it is measured. Giving any
// replaces both: a number is then close if it is within atol + rtol * |expected|, where one that is not given
// is 0, or within `ulp`.
struct Tolerance {
  std::optional<double> rtol;
  std::optional<double> atol;
  std::optional<uint64_t> ulp;

  bool is_given() const { return rtol || atol || ulp; }
};

// What one kind of number is allowed, with every default worked out.
struct Allowance {
  double rtol = 0;
  double atol = 0;
  uint64_t ulp = 0;
  // A larger error may still be rounding, up to this share of the array's typical magnitude or the number's
  // own.
  double rounding = 0;
  bool is_by_noise = false;  // in place of all that
};

// What one range of memory is held to. docs/reference/comparison.md has the reasons.
struct Standard {
  TypeRef type;
  Tolerance tolerance;
  std::optional<double> norm;  // a relative L2 error that passes the whole
  bool covers_integers = false;
  bool unordered = false;
  bool ignored = false;
  // The narrowest of float and double that the launch computes from. Wider results inherit its rounding.
  std::optional<Scalar> precision;

  // What the user gave no tolerance for is left to a measurement, however small or large its error.
  bool is_by_noise = false;

  Allowance allowance(Scalar scalar) const;
  Standard with_noise(bool has_data_in_padding) const;
  // Whether any number is left to that.
  bool is_noise_asked() const;
};

// The only integers that may be fixed point.
inline bool is_wide_integer(Scalar scalar) { return scalar == Scalar::kI64 || scalar == Scalar::kU64; }

double epsilon_of(Scalar scalar);
// The share of its own size within which a floating-point number is close by default.
double default_rtol(Scalar scalar);

}  // namespace clc
