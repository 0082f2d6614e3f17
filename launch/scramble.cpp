#include "launch/scramble.hpp"

#include <CL/cl_half.h>

#include <bit>
#include <cmath>
#include <random>

#include "common/values/scalar_walk.hpp"
#include "common/values/values.hpp"

namespace clc {
namespace {

bool scrambles_integers(const MemoryRange& range, Scramble how) {
  // Untyped memory with an address may hold pointers.
  if (range.type->kind == Type::Kind::kBytes && format::is_pointer_memory(range.memory->kind)) return false;
  return how == Scramble::kEverything ||
         (range.after && range.after->hashed().hashes != range.before.hashed().hashes);
}

uint64_t scrambled_float(Scalar scalar, double value, double share) {
  const double other = std::isfinite(value) && std::abs(value) > 1e-4 ? value * share : share;
  return scalar == Scalar::kF16   ? cl_half_from_double(other, CL_HALF_RTE)
         : scalar == Scalar::kF32 ? std::bit_cast<uint32_t>(static_cast<float>(other))
                                  : std::bit_cast<uint64_t>(other);
}

}  // namespace

bool is_scrambled(const MemoryRange& range, Scramble how) {
  return how != Scramble::kNothing && (holds_floats(*range.type) || scrambles_integers(range, how));
}

void scramble(const MemoryRange& range, Scramble how, uint64_t offset, std::span<std::byte> bytes) {
  std::mt19937_64 random(range.before.offset + offset + (uint64_t{range.region} << 48));
  std::uniform_real_distribution share(0.5, 0.95);
  const bool with_integers = scrambles_integers(range, how);
  for_each_scalar(*range.type, 0, bytes.size(), [&](Scalar scalar, uint64_t at) {
    uint64_t bits = scalar_bits(scalar, &bytes[at]);
    const double value = scalar_as_double(scalar, &bytes[at]);
    if (is_floating(scalar)) {
      bits = scrambled_float(scalar, value, share(random));
    } else if (with_integers && scalar != Scalar::kPointer) {
      bits += value > 0 ? -1 : 1;
    }
    std::memcpy(&bytes[at], &bits, size_of(scalar));
  });
}

}  // namespace clc
