#include "launch/compare.hpp"

#include <gtest/gtest.h>

#include <cfloat>
#include <cmath>
#include <set>

#include "common/base/error.hpp"
#include "launch/nudge.hpp"

namespace clc {
namespace {

using Verdict = Comparison::Verdict;

template <typename T>
Comparison compare_as(const TypeRef& type, const std::vector<T>& expected, const std::vector<T>& actual,
                      const Tolerance& tolerance = {}) {
  return compare({type, tolerance}, std::as_bytes(std::span(expected)), std::as_bytes(std::span(actual)));
}

Verdict judge_float(float expected, float actual, const Tolerance& tolerance = {}) {
  return compare_as<float>(builtin_type("float"), {expected}, {actual}, tolerance).verdict;
}

TEST(Compare, EqualBytesAreExact) {
  EXPECT_EQ(judge_float(NAN, NAN), Verdict::kExact);
  EXPECT_EQ(compare({untyped_bytes()}, {}, {}).verdict, Verdict::kExact);
  EXPECT_THROW(compare({untyped_bytes()}, bytes_of("a"), bytes_of("ab")), Error);
}

TEST(Compare, IntegersMustBeEqualUnderAnyTolerance) {
  const auto result = compare_as<int64_t>(builtin_type("long"), {1, INT64_MAX, -2}, {1, INT64_MAX - 1, 3},
                                          {.rtol = 1, .atol = 100, .ulp = 100});
  EXPECT_EQ(describe(result),
            "2 of 3 elements differ; first at [1]: expected 9223372036854775807, got 9223372036854775806; "
            "largest error 5; relative L2 error 5.5e-19");
}

TEST(Compare, FindsALastElementThatIsWrong) {
  std::vector<float> expected(5000, 1.5F);
  std::vector<float> actual = expected;
  actual.back() = 1.25F;
  EXPECT_EQ(describe(compare_as(builtin_type("float4"), expected, actual)),
            "1 of 1,250 elements differs; first at [1249].s3: expected 1.5, got 1.25; largest error 0.25 "
            "(2,097,152 ULP); relative L2 error 0.0024");
}

TEST(Compare, DefaultsEndWhereTheyAreDocumented) {
  EXPECT_EQ(judge_float(1, 1 + 64 * FLT_EPSILON), Verdict::kClose);
  EXPECT_EQ(judge_float(1, 1 + 65 * FLT_EPSILON), Verdict::kUndecided);
  const TypeRef real = builtin_type("double");
  EXPECT_EQ(compare_as<double>(real, {1}, {1 + 64 * DBL_EPSILON}).verdict, Verdict::kClose);
  EXPECT_EQ(compare_as<double>(real, {1}, {1 + 65 * DBL_EPSILON}).verdict, Verdict::kUndecided);
  EXPECT_EQ(compare_as<uint16_t>(builtin_type("half"), {0x3c00}, {0x3c04}).verdict, Verdict::kClose);
  EXPECT_EQ(compare_as<uint16_t>(builtin_type("half"), {0x3c00}, {0x3c05}).verdict, Verdict::kUndecided);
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

TEST(Compare, LargeValuesNeverExcuseSmallOnes) {
  EXPECT_EQ(judge_float(1e-30F, 2e-30F), Verdict::kMismatch);
  std::vector<float> expected(1000, FLT_MAX);
  std::vector<float> actual = expected;
  expected[7] = 3;
  actual[7] = 4;
  EXPECT_EQ(compare_as(builtin_type("float"), expected, actual).verdict, Verdict::kUndecided);
}

TEST(Compare, UnsignedDistancesWrap) {
  EXPECT_EQ(compare_as<uint64_t>(builtin_type("ulong"), {1}, {UINT64_MAX}).max_absolute_error, 2);
  EXPECT_EQ(compare_as<uint32_t>(builtin_type("uint"), {UINT32_MAX - 2}, {4}).max_absolute_error, 7);
  EXPECT_EQ(compare_as<uint8_t>(builtin_type("uchar"), {0}, {255}).max_absolute_error, 255);
}

TEST(Compare, TheRelativeErrorIsOfTheWholeArray) {
  EXPECT_DOUBLE_EQ(
      compare_as<double>(builtin_type("double"), {3e200, 4e200, NAN}, {3e200, 5e200, NAN}).relative_l2, 0.2);
  EXPECT_EQ(compare_as<float>(builtin_type("float"), {3, 4}, {3, NAN}).relative_l2, INFINITY);
}

// The verdict, once every doubtful number has been seen to move so.
template <typename T>
Comparison settled(const char* type, std::vector<T> expected, std::vector<T> actual, double reach,
                   std::optional<double> noise = {}) {
  const Standard standard{.type = builtin_type(type), .is_by_noise = noise.has_value()};
  std::vector<Doubt> doubts;
  Comparison found =
      compare(standard, std::as_bytes(std::span(expected)), std::as_bytes(std::span(actual)), &doubts);
  for (Doubt& doubt : doubts) {
    doubt.reach = reach;
    doubt.noise = noise.value_or(0);
  }
  settle(found, standard, expected.size() * sizeof(T), doubts);
  return found;
}

TEST(Settle, WithoutNoiseAnErrorMustBeWithinReachAndSmallAgainstTheArray) {
  EXPECT_EQ(settled<float>("float", {1024, 0}, {1024, 0.0625}, 0.0625).verdict, Verdict::kClose);
  EXPECT_EQ(settled<float>("float", {1024, 0}, {1024, 0.0625}, 0.06).verdict, Verdict::kMismatch);
  EXPECT_EQ(settled<float>("float", {1024, 0}, {1024, 1}, 1000).verdict, Verdict::kMismatch);
}

TEST(Settle, CountsEachElementOnceAndNamesTheFirstThatIsWrong) {
  const Comparison found =
      settled<float>("float2", {1e6, 1e6, 0, 0, 0, 0, 0, 0}, {1e6, 1e6, 1e-3, 1e-3, 1, 2, 1, 1e5}, 0.016);
  EXPECT_EQ(found.mismatching, 2);
  EXPECT_EQ(found.first_index, 2);
  EXPECT_EQ(found.actual, "1");
}

TEST(Settle, ANumberThatNoiseNeverMovesMustBeEqual) {
  EXPECT_EQ(settled<float>("float", {1}, {1 + FLT_EPSILON}, 0, 0).verdict, Verdict::kMismatch);
  EXPECT_EQ(settled<float>("float", {1}, {1 + 2 * FLT_EPSILON}, FLT_EPSILON, 0).verdict, Verdict::kClose);
  EXPECT_EQ(settled<uint8_t>("uchar", {7}, {8}, 0, 0).verdict, Verdict::kMismatch);
  EXPECT_EQ(settled<uint8_t>("uchar", {7}, {8}, 1.25, 0).verdict, Verdict::kClose);
  EXPECT_EQ(settled<uint8_t>("uchar", {7}, {9}, 1.25, 0).verdict, Verdict::kMismatch);
  EXPECT_EQ(settled<uint32_t>("float", {0xff801234}, {0xff801235}, 0, 0).verdict, Verdict::kMismatch);
  EXPECT_EQ(settled<uint32_t>("float", {0xffc00000}, {0x7fffffff}, 0, 0).verdict, Verdict::kClose);
}

TEST(Settle, ErrorsThatAreEachWithinReachFailPastThreeTimesTheNoise) {
  const std::vector<float> ones(100, 1);
  const auto off_by = [&](float steps) {
    return settled("float", ones, std::vector(100, 1 + steps * FLT_EPSILON), 60 * FLT_EPSILON,
                   4 * FLT_EPSILON);
  };
  EXPECT_EQ(off_by(12).verdict, Verdict::kClose);
  EXPECT_EQ(off_by(13).mismatching, 100);
  EXPECT_DOUBLE_EQ(off_by(13).noise_ratio, 3.25);
}

TEST(Settle, AFlippedBranchIsLeftOutOfTheNormAndManyProveNothing) {
  std::vector<float> actual(100, 1 + FLT_EPSILON);
  actual[0] = 1.5;
  const Comparison one = settled("float", std::vector<float>(100, 1), actual, 1.25, FLT_EPSILON);
  EXPECT_TRUE(one.verdict == Verdict::kClose && !one.is_vague);
  std::fill_n(actual.begin(), 26, 2);
  EXPECT_TRUE(settled("float", std::vector<float>(100, 1), actual, 1.25, FLT_EPSILON).is_vague);
}

TEST(Nudge, MovesFractionsByOneStepAndNothingElse) {
  const std::vector<float> original{0, 1e-40F, 7, INFINITY, -3e9F, 0.1F, -2.5F};
  std::set<float> tenths;
  for (uint64_t seed = 0; seed < 32; ++seed) {
    std::vector<float> moved = original;
    nudge(*builtin_type("float"), std::as_writable_bytes(std::span(moved)), seed);
    EXPECT_TRUE(std::equal(original.begin(), original.begin() + 5, moved.begin()));
    EXPECT_EQ(std::abs(moved[6] + 2.5F), 0x1p-22F);
    tenths.insert(moved[5]);
  }
  EXPECT_EQ(tenths, (std::set{std::nextafter(0.1F, 0.0F), std::nextafter(0.1F, 1.0F)}));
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
  EXPECT_EQ(describe(compare({builtin_type("float")}, bytes_of("aaaabc"), bytes_of("aaaabd"))),
            "1 of 3 elements differs; first at [2]: expected 0x63, got 0x64; largest error 1; relative L2 "
            "error 0.0072");
}

}  // namespace
}  // namespace clc
