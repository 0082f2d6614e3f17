#include "replay/engine/engine.hpp"

#include <gmock/gmock.h>

#include <future>

#include "common/base/installation.hpp"
#include "common/base/scratch_folder.hpp"
#include "common/base/text.hpp"

namespace clc::replay {
namespace {

using testing::HasSubstr;

// The vector_add sample, captured and replayed on PoCL.
class EngineTest : public testing::Test {
 protected:
  void SetUp() override {
    setenv("OCL_ICD_VENDORS", "/etc/OpenCL/vendors/pocl.icd", 1);
    const fs::path folder = scratch.path() / "capture";
    const fs::path bin = installation_root() / "bin";
    const std::vector<std::string> command{bin / "clcapture", "run", "-o", folder, bin / "vector_add"};
    ASSERT_EQ(std::system(shell_command(command).c_str()), 0);
    launch = capture.emplace(folder).find_launch(0, std::nullopt);
  }

  static Experiment with_body(const std::string& body) {
    return {.variant = {.new_source = true},
            .source = {"edit.cl",
                       "kernel void vector_add(global const float* a, global const float* b, global float* "
                       "sum, uint count) {"
                       "  const size_t i = get_global_id(0);" +
                           body + "}"}};
  }

  Observation run(Engine& engine, const Experiment& experiment, const Job& job = {}) const {
    return engine.run(*capture, launch, experiment, job, engine.devices().front());
  }

  ScratchFolder scratch;
  std::optional<format::Capture> capture;
  format::LaunchRef launch;
};

TEST_F(EngineTest, EachExperimentBringsItsOwnChangesAndNothingIsPrinted) {
  testing::internal::CaptureStdout();
  testing::internal::CaptureStderr();
  Engine engine;
  const Observation talkative =
      run(engine, with_body(R"(sum[i] = a[i] + b[i]; if (i == 0) printf("hello");)"));
  Experiment wrong = with_body("sum[i] = a[i] + b[i] + 1;");
  const Status strict = run(engine, wrong).evidence.status();
  wrong.rules.tolerance.atol = 1;
  const Status lenient = run(engine, wrong).evidence.status();
  const Observation timed = run(engine, {}, Time{Sampling::exactly(3)});
  EXPECT_EQ(testing::internal::GetCapturedStdout() + testing::internal::GetCapturedStderr(), "");

  EXPECT_EQ(talkative.evidence.status(), Status::kExact);
  EXPECT_THAT(talkative.output, HasSubstr("hello"));
  EXPECT_EQ(strict, Status::kMismatch);
  EXPECT_EQ(lenient, Status::kClose);
  EXPECT_EQ(timed.measurement.value().series.at(0).samples_ns.size(), 3U);
  EXPECT_THAT(read_file("/proc/self/maps"), testing::Not(HasSubstr("pocl")));
}

TEST_F(EngineTest, AWorkerIsAProgramOfItsOwnAndOutlivesTheThreadThatStartedIt) {
  std::optional<Engine> engine;
  std::thread([&] { engine.emplace(); }).join();
  EXPECT_EQ(run(*engine, {}).evidence.status(), Status::kExact);
  const std::string children = read_file(fmt::format("/proc/self/task/{}/children", getpid()));
  // The first child sweeps the scratch folder.
  EXPECT_EQ(fs::read_symlink(fmt::format("/proc/{}/exe", split(children, ' ').at(1))).filename(),
            "clreplay-worker");
}

TEST_F(EngineTest, ThreadsEachRunAnEngineAndACrashIsAnOutcome) {
  const auto crash_and_go_on = [&] {
    Engine engine;
    const Status crash =
        run(engine, with_body("*(volatile global int*)(size_t)count = 1;")).evidence.status();
    return std::pair(crash, run(engine, {}).evidence.status());
  };
  auto other = std::async(std::launch::async, crash_and_go_on);
  EXPECT_EQ(crash_and_go_on(), std::pair(Status::kCrashed, Status::kExact));
  EXPECT_EQ(other.get(), std::pair(Status::kCrashed, Status::kExact));
}

TEST_F(EngineTest, OnlyWhatCannotRunHereIsSkipped) {
  Engine engine;
  EXPECT_EQ(run(engine, {{.local = {2, 2}}}).evidence.status(), Status::kSkipped);
  Target imaginary = engine.devices().front();
  imaginary.index_in_driver = 99;
  EXPECT_THAT([&] { engine.run(*capture, launch, {}, {}, imaginary); },
              testing::ThrowsMessage<Error>(HasSubstr("internal error")));
  EXPECT_EQ(run(engine, {}).evidence.status(), Status::kExact);
}

}  // namespace
}  // namespace clc::replay
