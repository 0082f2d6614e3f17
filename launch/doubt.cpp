#include "launch/doubt.hpp"

#include <algorithm>
#include <bit>
#include <cfloat>
#include <cmath>

#include "common/values/values.hpp"
#include "launch/standard.hpp"

namespace clc {
namespace {

constexpr double kQuietMargin = 4;
constexpr double kLoudMargin = 1.25;
// An error of so many times a number's noise is no sum of small ones.
constexpr double kJump = 16;
// What noise moves by this share of its size is chaotic, and no few runs show all that it may become.
constexpr double kChaotic = 0.02;
constexpr uint64_t kChaoticForEachStray = 16;

// More precision fills the bits that rounding left empty evenly, and a wrong index only the lowest of them.
constexpr double kLowestShare = 1.0 / 256;

// Its steps are finer than any operation's error.
bool is_fine(Scalar scalar) { return scalar == Scalar::kF32 || scalar == Scalar::kF64; }

}  // namespace

double magnitude_of(Scalar scalar, const std::byte* from) {
  return std::abs(scalar_as_double(is_wide_integer(scalar) ? Scalar::kI64 : scalar, from));
}

double distance_between(Scalar scalar, const std::byte* one, const std::byte* other) {
  const uint64_t step = scalar_bits(scalar, other) - scalar_bits(scalar, one);
  if (step == 0) return 0;
  if (is_floating(scalar) || size_of(scalar) < 4 || scalar == Scalar::kI32) {
    const double distance = std::abs(scalar_as_double(scalar, other) - scalar_as_double(scalar, one));
    return std::isnan(distance) ? INFINITY : distance;
  }
  return std::abs(size_of(scalar) == 4 ? static_cast<int32_t>(step)
                                       : static_cast<double>(static_cast<int64_t>(step)));
}

double Doubt::error() const { return distance_between(scalar, expected.data(), actual.data()); }

double Doubt::step() const {
  if (!is_floating(scalar)) return 1;
  const double least = scalar == Scalar::kF16 ? 0x1p-14 : scalar == Scalar::kF32 ? FLT_MIN : DBL_MIN;
  return std::ldexp(epsilon_of(scalar), std::ilogb(std::fmax(magnitude_of(scalar, expected.data()), least)));
}

void Doubt::note_quiet_run(double moved, uint32_t quiet_runs) {
  reach = std::max(reach, kQuietMargin * moved);
  noise = std::hypot(noise * std::sqrt(quiet_runs - 1), moved) / std::sqrt(quiet_runs);
}

void Doubt::note_loud_run(double moved) { reach = std::max(reach, kLoudMargin * moved); }

void Doubt::note_changed_bits(const std::byte* from, const std::byte* to) {
  still_bits =
      std::min<int>(still_bits, std::countr_zero(scalar_bits(scalar, from) ^ scalar_bits(scalar, to)));
}

bool Doubt::is_within_reach() const {
  return reach > 0 && error() <= std::fmax(reach, is_fine(scalar) ? default_rtol(scalar) *
                                                                        magnitude_of(scalar, expected.data())
                                                                  : 0);
}

double Doubt::share_in_still_bits() const {
  if (still_bits == 0 || still_bits == 64) return 0;
  const uint64_t difference = scalar_bits(scalar, actual.data()) - scalar_bits(scalar, expected.data());
  return std::ldexp(std::abs(static_cast<double>(static_cast<int64_t>(difference << (64 - still_bits)))),
                    -64);
}

bool Doubt::is_large(double distance) const {
  return distance > (is_floating(scalar) || is_wide_integer(scalar) ? std::sqrt(FLT_EPSILON) * size : 0);
}

Weighing weigh(std::span<const Doubt> doubts) {
  // Of one kind of number. The squares of doubles need the wider range.
  struct Squares {
    long double errors = 0;
    long double noise = 0;
  };
  std::array<Squares, kScalarKinds> kinds;
  Weighing found;
  uint64_t chaotic = 0;
  uint64_t chaotic_strays = 0;
  uint64_t off_in_still_bits = 0;
  uint64_t off_in_lowest_bits = 0;
  for (const Doubt& doubt : doubts) {
    const long double error = doubt.error();
    const bool is_within_reach = doubt.is_within_reach();
    found.strays += is_within_reach ? 0 : 1;
    if (std::isinf(error)) continue;
    if (const double share = doubt.share_in_still_bits(); share > 0) {
      ++off_in_still_bits;
      off_in_lowest_bits += share <= kLowestShare ? 1 : 0;
    }
    const double step = doubt.step();
    const long double noise = std::max(doubt.noise, step);
    const bool is_chaotic = doubt.reach > std::max(kChaotic * doubt.size, (kQuietMargin + 0.5) * step);
    chaotic += is_chaotic ? 1 : 0;
    chaotic_strays += is_chaotic && !is_within_reach ? 1 : 0;
    if (doubt.size > 0 && error > step && doubt.is_large(error) &&
        std::max(kLargestNoiseRatio * noise, error) > kFarOff * doubt.size)
      ++found.vague;
    if ((error <= doubt.reach || is_chaotic) &&
        (error > kJump * noise || (doubt.noise == 0 && !is_fine(doubt.scalar)))) {
      ++found.jumps;
    } else {
      kinds.at(static_cast<size_t>(doubt.scalar)).errors += error * error;
      kinds.at(static_cast<size_t>(doubt.scalar)).noise += noise * noise;
    }
  }
  if (chaotic_strays * kChaoticForEachStray <= chaotic) found.strays -= chaotic_strays;
  found.has_wrong_low_bits = 2 * off_in_lowest_bits > off_in_still_bits;
  if (found.has_wrong_low_bits) found.strays += off_in_lowest_bits;
  for (const Squares& each : kinds) {
    if (each.errors > 0)
      found.noise_ratio = std::max<double>(found.noise_ratio, std::sqrt(each.errors / each.noise));
  }
  return found;
}

}  // namespace clc
