#include "inspect/diff/align.hpp"

#include <gmock/gmock.h>

#include <random>

namespace clc::inspect {
namespace {

using Items = std::vector<AlignmentKeys>;

AlignmentKeys item(uint32_t kernel, uint32_t value) { return {value, value, kernel, kernel}; }

// A letter is a kernel, and the digit after it an argument.
Items run_of(std::string_view text) {
  Items run;
  for (size_t i = 0; i + 1 < text.size(); i += 3) run.push_back(item(text[i], text[i + 1]));
  return run;
}

std::vector<IndexPair> aligned(std::string_view a, std::string_view b) { return align(run_of(a), run_of(b)); }

TEST(Align, SkipsAnExtraLaunchOfTheSameKernel) {
  EXPECT_EQ(aligned("a1 a2 a3", "a1 a9 a2 a3"), (std::vector<IndexPair>{{0, 0}, {1, 2}, {2, 3}}));
}

TEST(Align, PairsLaunchesWhoseArgumentsChanged) {
  EXPECT_EQ(aligned("a1 b2 c3", "x0 a4 b5 y0 c6"), (std::vector<IndexPair>{{0, 1}, {1, 2}, {2, 4}}));
}

TEST(Align, StaysInStepWhereAChangedValueEqualsItsNeighbours) {
  for (const auto& [a, b] : aligned("a0 a1 a0 a1 a0 a1 a0 a1", "a0 a1 a1 a1 a0 a0 a0 a1")) EXPECT_EQ(a, b);
}

TEST(Align, NeverPairsDifferentKernels) {
  EXPECT_THAT(aligned("a1 b1", "c1 d1"), testing::IsEmpty());
  EXPECT_THAT(aligned("", "c1"), testing::IsEmpty());
}

// Long enough that a quadratic method would not end.
TEST(Align, FindsEveryCounterpartAmongThousandsOfInsertions) {
  std::mt19937 random(1);
  Items a;
  Items b;
  std::vector<IndexPair> expected;
  for (uint32_t i = 0; i < 300'000; ++i) {
    if (random() % 100 == 0) a.insert(a.end(), 1 + random() % 3, item(3, ~i));
    if (random() % 100 == 0) b.insert(b.end(), random() % 1000 == 0 ? 5000 : 1, item(4, ~i));
    expected.emplace_back(a.size(), b.size());
    a.push_back(item(i % 3, i));
    b.push_back(item(i % 3, random() % 50 == 0 ? i + 1'000'000 : i));
  }
  EXPECT_TRUE(align(a, b) == expected);
}

TEST(Align, GivesOrderedPairsOfOneKernelForUnrelatedRuns) {
  std::mt19937 random(2);
  Items a(20'000);
  Items b(15'000);
  for (Items* run : {&a, &b})
    std::ranges::generate(*run, [&] { return item(random() % 40, random() % 100); });
  const std::vector<IndexPair> pairs = align(a, b);
  ASSERT_GT(pairs.size(), 1000U);
  for (size_t i = 1; i < pairs.size(); ++i) {
    ASSERT_TRUE(pairs[i - 1].first < pairs[i].first && pairs[i - 1].second < pairs[i].second);
    ASSERT_EQ(a.at(pairs[i].first).back(), b.at(pairs[i].second).back());
  }
}

TEST(Align, PairsEveryLaunchWhenAnotherKernelStandsBetweenEachTwo) {
  for (const bool is_in_both : {false, true}) {
    for (const uint32_t count : {150U, 5000U}) {
      std::vector<AlignmentKeys> a(is_in_both ? 1 : 0, {9, 9, 9, 9});
      std::vector<AlignmentKeys> b = a;
      for (uint32_t i = 0; i < count; ++i) {
        a.push_back({100 + i, 1, 1, 1});
        b.insert(b.end(), {{9000 + i, 1, 1, 1}, {9, 9, 9, 9}});
      }
      EXPECT_EQ(align(a, b).size(), a.size());
    }
  }
}

}  // namespace
}  // namespace clc::inspect
