#pragma once

#include <array>
#include <span>

#include "common/values/types.hpp"

// Whether differences are rounding, once it is known how noise moves each number.
// docs/reference/comparison.md has the rules, and each reproducer's templates have them again.
namespace clc {

// Runs with so many times the noise show where a branch or a conversion may flip.
constexpr uint32_t kLoudAmplitude = 8;
// Of the errors' L2 norm over the noise's.
constexpr double kLargestNoiseRatio = 3;

// A number whose error may be rounding.
struct Doubt {
  // Both NaN, with other bits, counts as infinite.
  double error() const;
  // From the expected value to the next of its type.
  double step() const;
  // Takes in that a run moved it that far. `quiet_runs` counts those at amplitude 1, this one included.
  void note_quiet_run(double moved, uint32_t quiet_runs);
  void note_loud_run(double moved);
  void note_changed_bits(const std::byte* from, const std::byte* to);
  bool is_within_reach() const;
  // Of the error, the part that lies in the still bits, as a share of the lowest bit that moves.
  double share_in_still_bits() const;
  // It has lost half of its digits, or is an integer.
  bool is_large(double distance) const;

  uint64_t offset = 0;
  std::array<std::byte, 8> expected{};
  std::array<std::byte, 8> actual{};
  Scalar scalar = Scalar::kU8;
  uint8_t still_bits = 64;  // the lowest, which no run has changed
  double size = 0;          // its own magnitude, or its array's typical one if that is more
  double reach = 0;         // how far it may be off
  double noise = 0;         // the root mean square of its movements
};

// The doubts of one array, together.
struct Weighing {
  bool passes() const { return strays == 0 && noise_ratio <= kLargestNoiseRatio; }

  uint64_t strays = 0;  // beyond their reach
  uint64_t jumps = 0;   // that a flipped branch or conversion accounts for, and the norm leaves out
  uint64_t vague = 0;   // for which nearly any value would do
  double noise_ratio = 0;
  bool has_wrong_low_bits = false;  // as of an index that is packed below a float
};
Weighing weigh(std::span<const Doubt> doubts);

// How far apart two numbers are. Integers of 32 bits or more wrap, so that -1 stored as unsigned is next to
// 0.
double distance_between(Scalar scalar, const std::byte* one, const std::byte* other);
// 64-bit integers count as signed, as fixed point is.
double magnitude_of(Scalar scalar, const std::byte* from);

// A number that is off by this share of its size has nothing left of its value.
constexpr double kFarOff = 0.1;

}  // namespace clc
