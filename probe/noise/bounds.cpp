#include "probe/noise/bounds.hpp"

#include <algorithm>

#include "common/base/text.hpp"

namespace clc::probe {
namespace {

// Ten bits. The specification leaves native_ functions to the device, and they get that of the half_ ones.
constexpr double kCoarse = 8192;
constexpr Leeway kNone{};
constexpr Leeway kDerived{kCoarse};
constexpr Leeway kInverse{4096};
constexpr Leeway kPeriodic{0, 0x1p-11};
constexpr Leeway kExponential{0, 0, 2};
constexpr Leeway kLogarithm{0, 0x1p-21};

struct Row {
  const char* names;
  Bound bound;
};

const std::array<Row, 34>& rows() {
  using enum Scale;
  static const std::array<Row, 34> all{{
      {"/ divide recip", {{1, 2.5, 0.5}, kNone, kUnderflowing}},
      {"sqrt", {{1.5, 3, 0.5}}},
      {"rsqrt", {{1, 2, 2}}},
      {"fdim", {{0.5, 0.5, 0.5}}},
      {"degrees radians", {{2, 2, 2}}},
      {"hypot", {{2, 4, 4}}},
      {"cbrt log1p", {{2, 2, 2}, kDerived}},
      {"acos asin", {{2, 4, 4}, kInverse}},
      {"atan", {{2, 5, 5}, kInverse}},
      {"acosh asinh cosh sinh", {{2, 4, 4}, kDerived}},
      {"acospi asinpi atanh atanpi tanh", {{2, 5, 5}, kDerived}},
      {"tan", {{2.5, 5, 5}, kDerived}},
      {"atan2 atan2pi tanpi", {{2, 6, 6}, kDerived}},
      {"cos cospi sin sinpi", {{2, 4, 4}, kPeriodic}},
      {"exp exp2", {{2, 3, 3}, kExponential, kUnderflowing}},
      {"exp10 expm1", {{2, 3, 3}, kDerived, kUnderflowing}},
      {"log log2 log10", {{2, 3, 3}, kLogarithm}},
      {"pow pown powr rootn", {{4, 16, 16}, kDerived, kUnderflowing}},
      {"erf erfc tgamma", {{4, 16, 16}, kNone, kUnderflowing}},
      {"lgamma lgamma_r", {{4, 16, 16}, kNone, kResult, 0, {kCoarse, 0x1p-21}}},
      {"length", {{0.25, 2.75, 5.5}, kNone, kResult, 0.5}},
      {"distance", {{0, 2.5, 5.5}, kNone, kResult, 2}},
      {"normalize", {{1, 2, 4.5}, kNone, kResult, 1}},
      // These two are given in the square of the largest operand, which would hide the smaller one.
      {"dot", {{-0.5, -0.5, -0.5}, kNone, kDot, 1}},
      {"cross", {{1.5, 1.5, 1.5}, kNone, kCross}},
      {"mix", {{1.5, 1.5, 1.5}, kNone, kOperands, 0, {0, 1e-3}}},
      {"smoothstep", {{4, 4, 4}, kNone, kResult, 0, {0, 1e-5}}},
      {"work_group_reduce_add work_group_scan_inclusive_add work_group_scan_exclusive_add",
       {{4, 4, 4}, kNone, kTerm}},
      {"sub_group_reduce_add sub_group_scan_inclusive_add sub_group_scan_exclusive_add",
       {{2, 2, 2}, kNone, kTerm}},
      {"atomic_fetch_add atomic_fetch_add_explicit atomic_fetch_sub atomic_fetch_sub_explicit",
       {{4, 64, 64}, kNone, kTerm}},
      // From "Conversion Rules". A write may round either way within a tenth of a step, and cut to half.
      {"read_imagef read_imageh", {{1.5, 1.5, 1.5}}},
      {"write_imagef", {{}, kNone, kResult, 0, {kCoarse, 0.1}}},
      // It has no stated precision. Texture units have weights of 8 bits, which is a 256th of a pixel.
      {"filtering", {{4, 4, 4}, kNone, kResult, 0, {kCoarse, 0x1p-8}}},
      {"narrowing", {{0.5, 0.5, 0.5}}},
  }};
  return all;
}

}  // namespace

std::optional<Bound> bound_of(const std::string& name) {
  for (const std::string prefix : {"native_", "half_", "fast_"}) {
    if (!name.starts_with(prefix)) continue;
    std::optional<Bound> bound = bound_of(name.substr(prefix.size()));
    if (!bound) return bound;
    bound->precise = name.substr(prefix.size());
    bound->foreign = {kCoarse, std::exchange(bound->relaxed, {}).absolute};
    return bound;
  }
  const auto* const row = std::ranges::find_if(
      rows(), [&](const Row& each) { return std::ranges::count(split(each.names, ' '), name) > 0; });
  return row != rows().end() ? std::optional(row->bound) : std::nullopt;
}

}  // namespace clc::probe
