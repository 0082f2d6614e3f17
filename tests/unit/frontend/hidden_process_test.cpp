#include "frontend/hidden_process.hpp"

#include <fcntl.h>
#include <gmock/gmock.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <atomic>
#include <csignal>
#include <thread>

#include "common/base/error.hpp"
#include "frontend/frontend.hpp"

namespace clc::frontend {
namespace {

using namespace std::chrono_literals;
using testing::ExitedWithCode;
using testing::HasSubstr;
using testing::ThrowsMessage;

std::string run_script(const std::string& script, std::chrono::milliseconds limit = 60s) {
  return run_hidden("/bin/sh", script, limit);
}

size_t open_descriptors() { return std::distance(fs::directory_iterator("/proc/self/fd"), {}); }

TEST(HiddenProcess, GetsNoEnvironmentAndNoDescriptor) {
  const int inheritable = open("/dev/null", O_RDONLY);
  const size_t before = open_descriptors();
  EXPECT_EQ(run_script("cat /proc/$$/environ >&0"), "");
  EXPECT_EQ(run_script(fmt::format("[ -e /proc/$$/fd/{} ] || echo closed >&0", inheritable)), "closed\n");
  EXPECT_EQ(run_script("echo $(readlink /proc/$$/fd/2) >&0"), "/dev/null\n");
  EXPECT_EQ(open_descriptors(), before);
  close(inheritable);
}

TEST(HiddenProcess, ReportsEachWayOfFailing) {
  EXPECT_THAT([] { run_script("exec sleep 100", 50ms); }, ThrowsMessage<Error>(HasSubstr("took more than")));
  EXPECT_THAT([] { run_script("kill -9 $$"); }, ThrowsMessage<Error>(HasSubstr("signal 9")));
  EXPECT_THAT([] { run_hidden("/no/such", "", 1s); }, ThrowsMessage<Error>(HasSubstr("No such file")));
  // Most of this input is never read, which would raise SIGPIPE.
  EXPECT_THAT([] { run_script("exit 3\n" + std::string(4 << 20, '\n')); },
              ThrowsMessage<Error>(HasSubstr("status 3")));
}

bool resolves_a_header() {
  return resolve_includes("#include \"a.h\"", "", {}, std::vector<SourceFile>{{"a.h", ""}}).size() == 2;
}

void resolve_while_reaping() {
  // As in a container's first process, orphans would come to us.
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  std::signal(SIGCHLD, [](int) { _exit(2); });
  std::atomic<bool> done = false;
  std::thread reaper([&] {
    for (; !done; std::this_thread::sleep_for(1ms)) {
      if (waitpid(-1, nullptr, WNOHANG) != -1) _exit(3);
    }
  });
  const bool resolved = resolves_a_header();
  done = true;
  reaper.join();
  _exit(resolved && waitpid(-1, nullptr, WNOHANG | __WALL) == -1 ? 0 : 1);
}

void resolve_as_a_daemon() {
  std::signal(SIGCHLD, SIG_IGN);
  const rlimit nothing{0, 0};
  setrlimit(RLIMIT_FSIZE, &nothing);
  for (int descriptor = 0; descriptor <= 2; ++descriptor) close(descriptor);
  _exit(resolves_a_header() ? 0 : 1);
}

TEST(HiddenProcessDeathTest, TheApplicationSeesNoChild) {
  EXPECT_EXIT(resolve_while_reaping(), ExitedWithCode(0), "^$");
}

TEST(HiddenProcessDeathTest, WorksWithSigchldIgnoredNoFileSizeAndNoStandardStreams) {
  EXPECT_EXIT(resolve_as_a_daemon(), ExitedWithCode(0), "");
}

}  // namespace
}  // namespace clc::frontend
