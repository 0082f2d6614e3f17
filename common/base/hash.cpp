#include "common/base/hash.hpp"

#include "common/base/fmt.hpp"
#include "common/base/hash_variant.hpp"

namespace clc {

std::string Hash::hex() const { return fmt::format("{:016x}{:016x}", high, low); }

Hash hash128(ByteView bytes) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512f")) return hash128_avx512(bytes.data(), bytes.size());
  if (__builtin_cpu_supports("avx2")) return hash128_avx2(bytes.data(), bytes.size());
#endif
  return hash128_as_compiled(bytes.data(), bytes.size());
}

uint64_t hash64(ByteView bytes, uint64_t seed) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

}  // namespace clc
