#include "launch/nudge.hpp"

#include <cmath>
#include <random>

#include "common/values/scalar_walk.hpp"
#include "common/values/values.hpp"

namespace clc {

void nudge(const Type& type, std::span<std::byte> bytes, uint64_t seed) {
  std::mt19937_64 random(seed);
  for_each_scalar(type, 0, bytes.size(), [&](Scalar scalar, uint64_t at) {
    if (!is_floating(scalar)) return;
    const double value = scalar_as_double(scalar, &bytes[at]);
    const double least_normal = scalar == Scalar::kF16   ? 0x1p-14
                                : scalar == Scalar::kF32 ? 0x1p-126
                                                         : 0x1p-1022;
    if (!std::isfinite(value) || std::abs(value) < least_normal || value == std::trunc(value)) return;
    const uint64_t bits = scalar_bits(scalar, &bytes[at]) + (random() % 2 == 0 ? 1 : -1);
    std::memcpy(&bytes[at], &bits, size_of(scalar));
  });
}

}  // namespace clc
