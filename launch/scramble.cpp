#include "launch/scramble.hpp"

#include <cmath>
#include <random>

#include "common/values/scalar_walk.hpp"
#include "common/values/values.hpp"

namespace clc {
namespace {

bool scrambles_integers(const MemoryRange& range, Scramble how) {
  // Untyped memory with an address may hold pointers.
  if (range.type->kind == Type::Kind::kBytes && format::is_pointer_memory(range.memory->kind)) return false;
  return how != Scramble::kFloatsAndResults ||
         (range.after && range.after->hashed().hashes != range.before.hashed().hashes);
}

// `along` is the number's place in its range, from 0 to 1.
double other_float(Scramble how, double value, double along, double share) {
  if (how == Scramble::kRising || how == Scramble::kFalling)
    return (how == Scramble::kRising ? 1000 : -1000) * along;
  return std::isfinite(value) && std::abs(value) > 1e-4 ? value * share : share;
}

uint64_t other_integer(Scramble how, uint64_t bits, double value, double along) {
  if (how == Scramble::kRising || how == Scramble::kFalling)
    return static_cast<uint64_t>(100 * (how == Scramble::kRising ? along : 1 - along));
  return value > 0 ? bits - 1 : bits + 1;
}

void take_from_the_end(const MemoryRange& range, uint64_t offset, std::span<std::byte> bytes) {
  const uint64_t element = range.type->size;
  const uint64_t size = bytes.size() / element * element;
  const std::vector<std::byte> mirrored =
      range.before.read(range.size() / element * element - offset - size, size);
  for (uint64_t at = 0; at < size; at += element)
    std::memcpy(&bytes[at], &mirrored[size - at - element], element);
}

}  // namespace

bool is_scrambled(const MemoryRange& range, Scramble how) {
  return how != Scramble::kNothing && (holds_floats(*range.type) || scrambles_integers(range, how));
}

void scramble(const MemoryRange& range, Scramble how, uint64_t offset, std::span<std::byte> bytes) {
  if (how == Scramble::kReversed) {
    if (offset % range.type->size == 0) take_from_the_end(range, offset, bytes);
    return;
  }
  std::mt19937_64 random(range.before.offset + offset + (uint64_t{range.region} << 48));
  std::uniform_real_distribution share(0.5, 0.95);
  const bool with_integers = scrambles_integers(range, how);
  for_each_scalar(*range.type, 0, bytes.size(), [&](Scalar scalar, uint64_t at) {
    uint64_t bits = scalar_bits(scalar, &bytes[at]);
    const double value = scalar_as_double(scalar, &bytes[at]);
    const double along = (offset + at + 0.5 * size_of(scalar)) / range.size();
    if (is_floating(scalar)) {
      bits = bits_of_float(scalar, other_float(how, value, along, share(random)));
    } else if (with_integers && scalar != Scalar::kPointer) {
      bits = other_integer(how, bits, value, along);
    }
    std::memcpy(&bytes[at], &bits, size_of(scalar));
  });
}

}  // namespace clc
