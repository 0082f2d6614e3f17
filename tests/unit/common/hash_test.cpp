#include "common/base/hash.hpp"

#include <gtest/gtest.h>

#ifdef __x86_64__
#include <cpuid.h>

#include "common/base/hash_variant.hpp"

namespace clc {
namespace {

bool tells_registers_in_use() {
  unsigned eax = 0;
  unsigned unused = 0;
  return __get_cpuid_count(0xd, 1, &eax, &unused, &unused, &unused) != 0 && (eax & 4) != 0;
}

// Bits 2 and 6 of XINUSE stand for the upper parts of the first 16 vector registers.
unsigned upper_halves_in_use() {
  unsigned low = 0;
  asm volatile("xgetbv" : "=a"(low) : "c"(1) : "edx", "memory");
  return low & 0x44;
}

TEST(Hash, LeavesNoWideRegisterInUse) {
  if (!__builtin_cpu_supports("avx2") || !tells_registers_in_use())
    GTEST_SKIP() << "this processor lacks AVX2, or does not tell which registers are in use";
  const std::string bytes(4096, 'x');
  asm volatile("vzeroupper");
  if (upper_halves_in_use() != 0) GTEST_SKIP() << "this processor counts cleared registers as in use";
  hash128_avx2(bytes.data(), bytes.size());
  EXPECT_EQ(upper_halves_in_use(), 0);
  hash128(bytes_of(bytes));
  EXPECT_EQ(upper_halves_in_use(), 0);
}

}  // namespace
}  // namespace clc
#endif
