#include "common/base/sweeper.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>

namespace clc {
namespace {

// It tries again, since a child of the dead process may still be writing there.
constexpr const char* kSweepingScript = R"(trap '' HUP INT TERM
while read -r _; do :; done
for _ in 1 2 3; do command -p rm -rf -- "$1" 2>/dev/null && exit; command -p sleep 1; done)";

struct WaitingSweeper {
  std::atomic<pid_t> process = 0;
  std::atomic<int> lifeline = -1;
};
// Any beyond these still sweep, a moment after the tool's end.
std::array<WaitingSweeper, 256> waiting_sweepers;

// In a session of its own, out of reach of a signal to our group. 0 if it cannot start.
pid_t spawn_sweeper(const fs::path& path, int input) {
  std::array<std::string, 5> words{"sh", "-c", kSweepingScript, "clcapture-sweeper", path};
  std::array<char*, words.size() + 1> arguments{};
  for (size_t i = 0; i < words.size(); ++i) arguments[i] = words[i].data();
  std::string search_path = "PATH=/usr/bin:/bin";
  const std::array<char*, 2> variables{search_path.data(), nullptr};
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
  pid_t child = 0;
  const int error = posix_spawn(&child, "/bin/sh", &actions, &attributes, arguments.data(), variables.data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  return error == 0 ? child : 0;
}

void sweep_and_die(int signal) {
  for (WaitingSweeper& sweeper : waiting_sweepers) {
    const int lifeline = sweeper.lifeline.exchange(-1);
    if (lifeline < 0) continue;
    close(lifeline);
    waitpid(sweeper.process, nullptr, 0);
  }
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

void handle_unless_ignored(int signal, void (*handler)(int)) {
  struct sigaction action {};
  if (sigaction(signal, nullptr, &action) != 0 || action.sa_handler != SIG_DFL) return;
  action.sa_handler = handler;
  action.sa_flags = SA_RESTART;
  sigfillset(&action.sa_mask);
  sigaction(signal, &action, nullptr);
}

}  // namespace

Sweeper::Sweeper(const fs::path& path) : path_(fs::absolute(path)) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return;
  lifeline_ = ends[1];
  process_ = spawn_sweeper(path_, ends[0]);
  close(ends[0]);
  for (WaitingSweeper& slot : waiting_sweepers) {
    if (pid_t none = 0; process_ == 0 || !slot.process.compare_exchange_strong(none, process_)) continue;
    slot.lifeline = lifeline_;
    break;
  }
}

Sweeper::~Sweeper() {
  std::error_code left_behind;
  if (!path_.empty()) fs::remove_all(path_, left_behind);
  if (process_ != 0) {
    for (WaitingSweeper& slot : waiting_sweepers) {
      if (slot.process != process_) continue;
      slot.lifeline = -1;
      slot.process = 0;
    }
    kill(process_, SIGKILL);
    TEMP_FAILURE_RETRY(waitpid(process_, nullptr, 0));
  }
  if (lifeline_ >= 0) close(lifeline_);
}

void sweep_before_dying() {
  for (const int signal : {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGPIPE, SIGXCPU})
    handle_unless_ignored(signal, sweep_and_die);
  // Unlike SIG_IGN, a handler ends at exec.
  handle_unless_ignored(SIGXFSZ, [](int) {});
}

}  // namespace clc
