#include "launch/compare.hpp"

#include <gtest/gtest.h>

#include <cfloat>
#include <cmath>
#include <random>

#include "common/base/error.hpp"

namespace clc {
namespace {

using Verdict = Comparison::Verdict;

template <typename T>
Comparison compare_as(const TypeRef& type, const std::vector<T>& expected, const std::vector<T>& actual,
                      const Tolerance& tolerance = {}) {
  return compare(*type, std::as_bytes(std::span(expected)), std::as_bytes(std::span(actual)), tolerance);
}

Verdict judge_float(float expected, float actual, const Tolerance& tolerance = {}) {
  return compare_as<float>(builtin_type("float"), {expected}, {actual}, tolerance).verdict;
}

TEST(Compare, EqualBytesAreExact) {
  EXPECT_EQ(judge_float(NAN, NAN), Verdict::kExact);
  EXPECT_EQ(compare(*untyped_bytes(), {}, {}, {}).verdict, Verdict::kExact);
  EXPECT_THROW(compare(*untyped_bytes(), bytes_of("a"), bytes_of("ab"), {}), Error);
}

TEST(Compare, IntegersMustBeEqualUnderAnyTolerance) {
  const auto result = compare_as<int64_t>(builtin_type("long"), {1, INT64_MAX, -2}, {1, INT64_MAX - 1, 3},
                                          {.rtol = 1, .atol = 100, .ulp = 100});
  EXPECT_EQ(describe(result),
            "2 of 3 elements differ; first at [1]: expected 9223372036854775807, got 9223372036854775806; "
            "largest error 5");
}

TEST(Compare, FindsALastElementThatIsWrong) {
  std::vector<float> expected(5000, 1.5F);
  std::vector<float> actual = expected;
  actual.back() = 1.25F;
  EXPECT_EQ(describe(compare_as(builtin_type("float4"), expected, actual)),
            "1 of 1,250 elements differs; first at [1249].s3: expected 1.5, got 1.25; largest error 0.25 "
            "(2,097,152 ULP)");
}

TEST(Compare, DefaultsEndWhereTheyAreDocumented) {
  EXPECT_EQ(judge_float(1, 1 + 64 * FLT_EPSILON), Verdict::kClose);
  EXPECT_EQ(judge_float(1, 1 + 65 * FLT_EPSILON), Verdict::kMismatch);
  const TypeRef real = builtin_type("double");
  EXPECT_EQ(compare_as<double>(real, {1}, {1 + 64 * DBL_EPSILON}).verdict, Verdict::kClose);
  EXPECT_EQ(compare_as<double>(real, {1}, {1 + 65 * DBL_EPSILON}).verdict, Verdict::kMismatch);
  EXPECT_EQ(compare_as<uint16_t>(builtin_type("half"), {0x3c00}, {0x3c04}).verdict, Verdict::kClose);
  EXPECT_EQ(compare_as<uint16_t>(builtin_type("half"), {0x3c00}, {0x3c05}).verdict, Verdict::kMismatch);
}

TEST(Compare, SpecialValues) {
  const Tolerance loose{.rtol = 1e30, .atol = 1e300, .ulp = UINT64_MAX};
  EXPECT_EQ(judge_float(NAN, -NAN), Verdict::kClose);
  EXPECT_EQ(judge_float(0.0F, -0.0F), Verdict::kClose);
  EXPECT_EQ(judge_float(NAN, 1, loose), Verdict::kMismatch);
  EXPECT_EQ(judge_float(1, NAN, loose), Verdict::kMismatch);
  EXPECT_EQ(judge_float(INFINITY, -INFINITY, loose), Verdict::kMismatch);
  EXPECT_EQ(judge_float(INFINITY, FLT_MAX, loose), Verdict::kMismatch);
}

TEST(Compare, GivenTolerancesReplaceTheDefault) {
  EXPECT_EQ(judge_float(1, 1 + FLT_EPSILON, {.atol = 1e-9}), Verdict::kMismatch);
  EXPECT_EQ(judge_float(1, 1 + FLT_EPSILON, {.ulp = 0}), Verdict::kMismatch);
  EXPECT_EQ(judge_float(1, 1 + FLT_EPSILON, {.rtol = 0, .ulp = 1}), Verdict::kClose);
  EXPECT_EQ(judge_float(8, 11, {.rtol = 0.25, .atol = 1}), Verdict::kClose);
  EXPECT_EQ(judge_float(8, 11.5, {.rtol = 0.25, .atol = 1}), Verdict::kMismatch);
  EXPECT_EQ(judge_float(FLT_TRUE_MIN, -FLT_TRUE_MIN, {.ulp = 2}), Verdict::kClose);
  EXPECT_EQ(judge_float(FLT_TRUE_MIN, -FLT_TRUE_MIN, {.ulp = 1}), Verdict::kMismatch);
}

TEST(Compare, SmallValuesAreNotHiddenByLargeOnes) {
  EXPECT_EQ(judge_float(1e-30F, 2e-30F), Verdict::kMismatch);
  std::vector<float> expected(1000, FLT_MAX);
  std::vector<float> actual = expected;
  expected[7] = 3;
  actual[7] = 4;
  EXPECT_EQ(compare_as(builtin_type("float"), expected, actual).verdict, Verdict::kMismatch);
}

TEST(Compare, EachLaneHasItsOwnScale) {
  std::vector<float> expected;
  std::vector<float> actual;
  for (int index = 0; index < 100; ++index) {
    expected.insert(expected.end(), {1e9F, 1});
    actual.insert(actual.end(), {std::nextafter(1e9F, 0.0F), index == 50 ? 1.01F : 1});
  }
  const Comparison result = compare_as(builtin_type("float2"), expected, actual);
  EXPECT_EQ(result.differing, 100);
  EXPECT_EQ(result.mismatching, 1);
  EXPECT_EQ(result.first_index, 50);
  EXPECT_EQ(result.first_path, ".s1");
}

TEST(Compare, ContractedDotProductsAreCloseAtAnyMagnitude) {
  for (const float magnitude : {1e-12F, 1.0F, 1e12F}) {
    std::mt19937 random(1);
    std::uniform_real_distribution<float> draw(-1, 1);
    std::vector<float> separate(256);
    std::vector<float> fused(256);
    for (size_t term = 0; term < separate.size() * 1024; ++term) {
      const float left = draw(random) * magnitude;
      const float right = draw(random);
      const volatile float product = left * right;
      separate[term % 256] += product;
      fused[term % 256] = std::fma(left, right, fused[term % 256]);
    }
    EXPECT_EQ(compare_as(builtin_type("float"), separate, fused).verdict, Verdict::kClose);
    fused.back() += magnitude / 1000;
    EXPECT_EQ(compare_as(builtin_type("float"), separate, fused).mismatching, 1);
  }
}

TEST(Compare, StructFieldsKeepTheirOwnRulesAndPaddingIsNoMismatch) {
  const auto type = std::make_shared<Type>(
      Type{.kind = Type::Kind::kStruct,
           .size = 32,
           .fields = {{"at", 0, builtin_type("float3")}, {"ids", 16, array_type(builtin_type("int"), 2)}}});
  const std::vector<uint32_t> expected{0x3f800000, 0, 0, 0, 5, 6, 0, 0};
  const Comparison padding = compare_as<uint32_t>(type, expected, {0x3f800000, 0, 0, 9, 5, 6, 9, 9});
  EXPECT_EQ(padding.verdict, Verdict::kClose);
  EXPECT_EQ(describe(padding), "only padding differs");
  EXPECT_EQ(compare_as<uint32_t>(type, expected, {0x3f800001, 0, 0, 0, 5, 6, 0, 0}).verdict, Verdict::kClose);
  const Comparison wrong = compare_as<uint32_t>(type, expected, {0x3f800001, 0, 0, 0, 5, 7, 0, 0});
  EXPECT_EQ(wrong.verdict, Verdict::kMismatch);
  EXPECT_EQ(wrong.first_path, ".ids[1]");
}

TEST(Compare, BytesAfterTheLastElementAreUntyped) {
  EXPECT_EQ(describe(compare(*builtin_type("float"), bytes_of("aaaabc"), bytes_of("aaaabd"), {})),
            "1 of 3 elements differs; first at [2]: expected 0x63, got 0x64; largest error 1");
}

}  // namespace
}  // namespace clc
