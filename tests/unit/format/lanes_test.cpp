#include "format/write/lane_file.hpp"
#include "tests/unit/format/small_capture.hpp"

namespace clc::format {
namespace {

// The journal has launches 0 and 1.
class LeftLanes : public SmallCapture {
 protected:
  LeftLanes() {
    launch();
    launch();
  }

  void put(size_t block, uint64_t serial) {
    const Payload payload(LaunchRecord{serial, kSite, 1000 + serial, Choice::kAutoLimit}, {});
    lanes.blocks().at(block).append(payload.head(), payload.tail());
  }

  std::vector<uint64_t> host_times() {
    std::vector<uint64_t> times;
    for (const Launch& launch : open().launches) times.push_back(launch.host_ns);
    return times;
  }

  LaneFile lanes{writer->folder()};
};

TEST_F(LeftLanes, AKillDuringAMoveRepeatsNoLaunch) {
  put(0, 1);
  put(3, 2);
  put(kLanes, 3);
  die();
  EXPECT_THAT(host_times(), testing::ElementsAre(1000, 1001, 1002, 1003));
  EXPECT_EQ(findings(), "");
}

TEST_F(LeftLanes, ASerialThatWasTakenAndNotWrittenIsNoLaunch) {
  lanes.blocks()[0].announce_launch();
  put(1, 3);
  die();
  EXPECT_THAT(host_times(), testing::ElementsAre(1000, 1001, 1003));
  EXPECT_EQ(open().launches.back().number, 2);
  EXPECT_EQ(findings(), "");
}

TEST_F(LeftLanes, AnyOtherGapIsDamage) {
  put(1, 3);
  die();
  EXPECT_THAT(findings(), testing::HasSubstr("a launch's record is lost [2-3]"));
}

TEST_F(LeftLanes, AGapInALivingProcessEndsWhatIsRead) {
  put(1, 2);
  put(1, 4);
  EXPECT_THAT(host_times(), testing::ElementsAre(1000, 1001, 1002));
  EXPECT_TRUE(open().damage.empty());
}

TEST_F(LeftLanes, AWildSerialIsDamage) {
  put(0, 2);
  put(1, uint64_t{1} << 60);
  die();
  EXPECT_THAT(findings(), testing::HasSubstr("out of order"));
}

}  // namespace
}  // namespace clc::format
