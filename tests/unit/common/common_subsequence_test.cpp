#include "common/base/common_subsequence.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

namespace clc {
namespace {

size_t longest_by_table(const std::vector<uint64_t>& a, const std::vector<uint64_t>& b) {
  std::vector table(a.size() + 1, std::vector<size_t>(b.size() + 1));
  for (size_t x = 0; x < a.size(); ++x) {
    for (size_t y = 0; y < b.size(); ++y)
      table[x + 1][y + 1] = a[x] == b[y] ? table[x][y] + 1 : std::max(table[x][y + 1], table[x + 1][y]);
  }
  return table.back().back();
}

TEST(CommonSubsequence, IsCommonInOrderAndLongest) {
  for (unsigned seed = 0; seed < 5000; ++seed) {
    std::minstd_rand random(seed + 1);
    random.discard(3);
    std::vector<uint64_t> a(random() % (seed % 2 == 0 ? 6 : 40));
    std::vector<uint64_t> b(random() % (seed % 3 == 0 ? 6 : 40));
    for (auto* items : {&a, &b}) std::ranges::generate(*items, [&] { return random() % (2 + seed % 7); });
    const std::vector<IndexPair> pairs = common_subsequence(a, b);
    ASSERT_EQ(pairs.size(), longest_by_table(a, b)) << seed;
    IndexPair least;
    for (const auto& [x, y] : pairs) {
      ASSERT_TRUE(x >= least.first && y >= least.second && a.at(x) == b.at(y)) << seed;
      least = {x + 1, y + 1};
    }
  }
}

}  // namespace
}  // namespace clc
