#include <gmock/gmock.h>

#include <array>
#include <random>

#include "launch/relocation.hpp"
#include "replay/bench/speed.hpp"
#include "replay/tune/search_space.hpp"

namespace clc::replay {
namespace {

using testing::ElementsAre;

TEST(Relocation, MovesOnlyWordsThatPointIntoAnAllocationOrJustPastIt) {
  Relocation relocation;
  relocation.add(1000, 100, 5000);
  relocation.add(1100, 100, 7000);
  relocation.add(2000, 8, 9000);
  std::array<uint64_t, 8> words{0, 999, 1000, 1099, 1100, 1200, 1201, 2008};
  EXPECT_EQ(relocation.apply(std::as_writable_bytes(std::span(words))), 5U);
  EXPECT_THAT(words, ElementsAre(0, 999, 5000, 5099, 7000, 7100, 1201, 9008));
}

TEST(SearchSpace, LocalSizesDivideTheLaunchAndFitTheDevice) {
  const DeviceInfo device{.max_group_size = 256, .max_item_sizes = {256, 256, 4}};
  const std::vector<uint64_t> global{1920, 1080, 64};
  const auto sizes = legal_local_sizes(global, device);
  EXPECT_THAT(sizes.size(), testing::AllOf(testing::Ge(32U), testing::Le(64U)));
  for (const auto& size : sizes) {
    EXPECT_EQ(1920 % size[0] + 1080 % size[1] + 64 % size[2], 0U);
    EXPECT_LE(size[0] * size[1] * size[2], 256U);
    EXPECT_LE(size[2], 4U);
  }
  EXPECT_THAT(legal_local_sizes({1031}, device), ElementsAre(ElementsAre(1)));
}

// Times that a busy neighbour stretches, by up to three times, in `disturbed` of the samples.
Series noisy_series(double time, double disturbed, std::minstd_rand& random) {
  std::uniform_real_distribution<double> share;
  Series series;
  for (int i = 0; i < 200; ++i) {
    const double stretch = share(random) < disturbed ? 2 * share(random) : 0;
    series.samples_ns.push_back(time * (1 + 0.02 * share(random) + stretch));
  }
  return series;
}

TEST(Speed, TellsAQuarterMoreWorkFromAChangeOfLoad) {
  std::minstd_rand random(1);
  for (int i = 0; i < 20; ++i) {
    const Series quiet = noisy_series(1000, 0.1, random);
    const Series busy = noisy_series(1000, 0.7, random);
    const Series slower = noisy_series(1250, 0.1, random);
    EXPECT_FALSE(ratio_between_runs(pace_of(quiet), pace_of(busy)).is_slower_by(0));
    EXPECT_TRUE(ratio_between_runs(pace_of(busy), pace_of(slower)).is_slower_by(10));
    EXPECT_FALSE(ratio_between_runs(pace_of(quiet), pace_of(slower)).is_slower_by(30));
    EXPECT_EQ(interleaved_ratio(busy, noisy_series(1000, 0.7, random)).speed(), Speed::kSame);
    EXPECT_EQ(interleaved_ratio(slower, quiet).speed(), Speed::kFaster);
  }
}

}  // namespace
}  // namespace clc::replay
