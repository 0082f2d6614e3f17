#include "common/base/hash_variant.hpp"

clc::Hash clc::hash128_avx512(const void* data, size_t size) { return hash128_as_compiled(data, size); }
