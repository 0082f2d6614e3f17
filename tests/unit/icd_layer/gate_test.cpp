#include <gtest/gtest.h>

#include <future>

#include "common/base/scratch_folder.hpp"
#include "icd_layer/objects/command.hpp"
#include "tests/unit/icd_layer/fake_driver.hpp"

namespace clc::layer {
namespace {

using Writes = Command::Writes;

template <typename Work>
auto on_another_thread(Work work) {
  return std::async(std::launch::async, work);
}

// A slow machine can only make this more true.
template <typename T>
bool is_held_up(const std::future<T>& work) {
  return work.wait_for(std::chrono::milliseconds(50)) == std::future_status::timeout;
}

class GateTest : public testing::Test {
 protected:
  GateTest() {
    static const ScratchFolder capture;
    setenv("CLCAPTURE_OUTPUT", capture.path().c_str(), 1);
    queue = Queue::adopt(driver.api, driver.new_queue())->shared_from_this();
  }

  cl_event submit(Command& command, cl_event* applications = nullptr, Watch watch = {}) {
    cl_event submitted = nullptr;
    command.submit(
        applications, [&](cl_event* event) { return driver.enqueue(event); },
        [&](const Event& event) {
          submitted = event.get();
          return std::move(watch);
        });
    return submitted;
  }

  cl_event enqueue(Writes writes = Writes::kNamedMemory, cl_event* applications = nullptr, Watch watch = {}) {
    Command command(*queue, writes);
    return submit(command, applications, std::move(watch));
  }

  void finish(cl_event event, cl_int status = CL_COMPLETE) {
    driver.end(event, status);
    EXPECT_TRUE(Queue::harvest_all());
  }

  FakeDriver& driver = FakeDriver::get();
  std::shared_ptr<Queue> queue;
  Patience patience;
};

TEST_F(GateTest, AClosedGateHoldsOtherThreadsButNotItsHolder) {
  std::optional<Gate::Closure> closure(std::in_place);
  auto other = on_another_thread([&] { return enqueue(); });
  EXPECT_TRUE(is_held_up(other));
  finish(enqueue());
  // The waiting thread counts as no call under way, or this would never return.
  EXPECT_TRUE(Queue::drain_all(patience));
  closure.reset();
  finish(other.get());
}

TEST_F(GateTest, OneSnapshotAtATime) {
  std::optional<Gate::Closure> closure(std::in_place);
  EXPECT_TRUE(closure->holds());
  EXPECT_FALSE(Gate::Closure().holds());
  auto other = on_another_thread([] { return Gate::Closure().holds(); });
  EXPECT_TRUE(is_held_up(other));
  closure.reset();
  EXPECT_TRUE(other.get());
}

TEST_F(GateTest, ASnapshotWaitsForACallUnderWayAndThenForItsCommand) {
  std::optional<Command> command(std::in_place, *queue, Writes::kNamedMemory);
  auto snapshot = on_another_thread([&] {
    const Gate::Closure closure;
    EXPECT_TRUE(Queue::drain_all(patience));
  });
  EXPECT_TRUE(is_held_up(snapshot));
  cl_event event = submit(*command);
  command.reset();
  EXPECT_TRUE(is_held_up(snapshot));
  driver.end(event);
  snapshot.get();
  EXPECT_EQ(driver.references(event), 0);
}

TEST_F(GateTest, ACallbackGivesUpWaitingAndEarlierSnapshotsAreNoLongerTrusted) {
  const Gate::Closure closure;
  const uint64_t epoch = gate().write_epoch();
  finish(on_another_thread([&] {
           const InCallback in_callback;
           EXPECT_FALSE(Gate::Closure().holds());
           return enqueue();
         }).get());
  EXPECT_NE(gate().write_epoch(), epoch);
}

TEST_F(GateTest, OnlyWritesThatCannotBeNamedEndTheTrustInEarlierSnapshots) {
  for (const Writes writes : {Writes::kNamedMemory, Writes::kAnyMemory, Writes::kAsHostCode}) {
    const uint64_t epoch = gate().write_epoch();
    finish(enqueue(writes));
    EXPECT_EQ(gate().write_epoch() == epoch, writes == Writes::kNamedMemory);
  }
}

TEST_F(GateTest, HostCodeDoesNotAppearDuringASnapshotAndLastsAsLongAsItsCommand) {
  std::optional<Gate::Closure> closure(std::in_place);
  auto other = on_another_thread([&] { return enqueue(Writes::kAsHostCode); });
  EXPECT_TRUE(is_held_up(other));
  EXPECT_FALSE(Hazard::any());
  closure.reset();
  cl_event event = other.get();
  EXPECT_FALSE(Queue::harvest_all());
  EXPECT_TRUE(Hazard::any_host_code());
  finish(event, CL_OUT_OF_RESOURCES);
  EXPECT_FALSE(Hazard::any());
}

TEST_F(GateTest, ARefusedCommandLeavesNothingBehind) {
  const auto refuse = [](cl_event*) { return CL_INVALID_VALUE; };
  const auto accepted = [](const Event&) {
    ADD_FAILURE();
    return Watch();
  };
  EXPECT_EQ(Command(*queue, Writes::kAsHostCode).submit(nullptr, refuse, accepted), CL_INVALID_VALUE);
  EXPECT_FALSE(Hazard::any());
  EXPECT_FALSE(queue->is_being_called());
  EXPECT_TRUE(Queue::harvest_all());
}

TEST_F(GateTest, TheApplicationKeepsItsOwnReferenceToAnEvent) {
  cl_event applications = nullptr;
  cl_int ending = CL_QUEUED;
  enqueue(Writes::kNamedMemory, &applications,
          Watch::then([&](const Event&, cl_int status) { ending = status; }));
  EXPECT_EQ(driver.references(applications), 2);
  EXPECT_EQ(Queue::references_to(applications), 1U);
  finish(applications, CL_OUT_OF_RESOURCES);
  EXPECT_EQ(driver.references(applications), 1);
  EXPECT_EQ(ending, CL_OUT_OF_RESOURCES);
}

TEST_F(GateTest, AHazardEndsOnceWithItsLastOwner) {
  Hazard first = Hazard::lasting();
  Hazard second = Hazard::lasting();
  second = std::move(first);
  Watch watch;
  watch.hold(std::move(second));
  cl_event event = enqueue(Writes::kNamedMemory, nullptr, std::move(watch));
  EXPECT_TRUE(Hazard::any_lasting());
  EXPECT_FALSE(Hazard::any_host_code());
  finish(event);
  EXPECT_FALSE(Hazard::any());
}

}  // namespace
}  // namespace clc::layer
