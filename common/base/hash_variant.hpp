#pragma once

#define XXH_INLINE_ALL
#include <xxhash.h>
#ifdef __AVX__
#include <immintrin.h>
#endif

#include "common/base/hash.hpp"

namespace clc {

Hash hash128_avx2(const void* data, size_t size);
Hash hash128_avx512(const void* data, size_t size);

// Static, so that each translation unit keeps the copy made for its own instruction set.
static inline Hash hash128_as_compiled(const void* data, size_t size) {
  const XXH128_hash_t hash = XXH3_128bits(data, size);
#ifdef __AVX__
  // GCC 12 leaves this out, and the application's own SSE code would be slower from then on.
  _mm256_zeroupper();
#endif
  return {hash.low64, hash.high64};
}

}  // namespace clc
