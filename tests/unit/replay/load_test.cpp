#include <gmock/gmock.h>

#include "common/base/scratch_folder.hpp"
#include "replay/bench/speed.hpp"
#include "replay/worker/processor_counters.hpp"

namespace clc::replay {
namespace {

Pace steady_pace(double wall_ns, double processor_ns, double load, double yardstick_ns = 100) {
  return {{.median = wall_ns, .low = wall_ns, .high = wall_ns, .samples = 100},
          wall_ns,
          processor_ns,
          {load, yardstick_ns}};
}

TEST(Load, AnIntervalThatSpansTheLimitDecidesNothing) {
  EXPECT_EQ(doubt_of_interleaved({1.2, 0.9, 1.6}, 10), 1.6);
  EXPECT_FALSE(doubt_of_interleaved({1.2, 1.15, 1.25}, 10));
  EXPECT_FALSE(doubt_of_interleaved({1.0, 0.97, 1.03}, 0));
}

TEST(Load, LongerWallTimeForEqualWorkIsLoadOrFewerCores) {
  const Pace before = steady_pace(100, 200, 0);
  EXPECT_EQ(doubt_between_runs(before, steady_pace(200, 200, 0.5), false, 10), 2);
  EXPECT_FALSE(doubt_between_runs(before, steady_pace(200, 200, 0), false, 10));
  EXPECT_TRUE(ratio_between_runs(before, steady_pace(200, 200, 0)).is_slower_by(10));
  EXPECT_FALSE(doubt_between_runs(before, steady_pace(400, 400, 0.5), false, 10));
  EXPECT_FALSE(doubt_between_runs(before, steady_pace(100, 200, 0.5), false, 10));
}

TEST(Load, AMachineThatDriftsCanMakeASlowdownOrHideOne) {
  const Pace before = steady_pace(100, 200, 0);
  EXPECT_TRUE(doubt_between_runs(before, steady_pace(130, 260, 0, 130), false, 10));
  EXPECT_TRUE(doubt_between_runs(before, steady_pace(100, 200, 0, 75), false, 10));
  EXPECT_FALSE(doubt_between_runs(before, steady_pace(200, 400, 0, 130), false, 10));
}

TEST(Load, OnlyTheHostsClockFeelsTheHostsLoad) {
  const Pace before = steady_pace(100, 0, 0, 0);
  EXPECT_TRUE(doubt_between_runs(before, steady_pace(150, 0, 0.9, 0), true, 10));
  EXPECT_FALSE(doubt_between_runs(before, steady_pace(150, 0, 0.9, 0), false, 10));
}

TEST(ProcessorCounters, EachKindOfCoreHasAPmu) {
  const ScratchFolder sysfs;
  const auto add = [&](const char* name, const char* type, const char* list) {
    fs::create_directory(sysfs.path() / name);
    write_file(sysfs.path() / name / "type", type);
    write_file(sysfs.path() / name / list, "0-7\n");
  };
  add("cpu_core", "4\n", "cpus");
  add("uncore_imc", "12\n", "cpumask");
  EXPECT_THAT(core_kinds(sysfs.path()), testing::IsEmpty());
  add("cpu_atom", "10\n", "cpus");
  EXPECT_THAT(core_kinds(sysfs.path()), testing::UnorderedElementsAre(4, 10));
}

TEST(ProcessorCounters, AThreadThatMovesBetweenKindsOfCoreIsCountedOnce) {
  const EventReading all = over_all_cores(std::array{EventReading{700, 100, 60}, EventReading{200, 100, 40}});
  EXPECT_EQ(std::tuple(all.value, all.enabled_ns, all.running_ns), std::tuple(900, 100, 100));
}

}  // namespace
}  // namespace clc::replay
