#include "frontend/hidden_process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <memory>

#include "common/base/error.hpp"
#include "common/base/text.hpp"

// glibc's own name for clone. Sanitizers take a call of the usual one for a fork.
extern "C" int __clone(int (*function)(void*), void* stack, int flags, void* argument, ...);

// A child that is cloned with no exit signal raises no SIGCHLD and is invisible to wait(), but exec undoes
// that. So such a child, the keeper, stays between us and the program, and waits for it.
//
// Until exec, both share our memory, which spares copying a large application's page tables. They share the
// calling thread's errno and locks too, so they make only raw system calls, with every signal blocked.
#define CLC_SHARES_MEMORY __attribute__((no_sanitize("address", "thread", "undefined")))

namespace clc::frontend {
namespace {

constexpr int kCannotStart = 127;
constexpr int kDiedOfSignal = 128;  // plus its number, as the keeper's exit status
constexpr long kCloseRange = 436;   // on every architecture; older headers lack its name

struct Spawn {
  const char* program = nullptr;
  int socket = -1;
  long descriptors = std::min(sysconf(_SC_OPEN_MAX), 1L << 16);
  itimerval limit{};
  alignas(64) char keeper_stack[32 << 10];
  alignas(64) char program_stack[32 << 10];
};

CLC_SHARES_MEMORY int become_program(void* argument) {
  const auto* spawn = static_cast<const Spawn*>(argument);
  const char* const words[] = {spawn->program, nullptr};
  const uint64_t no_signals = 0;
  // The timer outlives exec, and ends the program even if we are gone by then.
  syscall(SYS_setitimer, ITIMER_REAL, &spawn->limit, nullptr);
  syscall(SYS_rt_sigprocmask, SIG_SETMASK, &no_signals, nullptr, sizeof no_signals);
  syscall(SYS_execve, spawn->program, words, &words[1]);
  return kCannotStart;
}

CLC_SHARES_MEMORY int keep_program(void* argument) {
  auto* spawn = static_cast<Spawn*>(argument);
  static constexpr uint64_t kDefaultAction[4] = {};
  for (int signal = 1; signal < NSIG; ++signal) {
    if (signal == SIGKILL || signal == SIGSTOP) continue;
    syscall(SYS_rt_sigaction, signal, kDefaultAction, nullptr, sizeof(uint64_t));
  }
  // Out of reach of a Ctrl-C, which the application may mean to survive.
  syscall(SYS_setpgid, 0, 0);

  if (spawn->socket != 0) syscall(SYS_dup3, spawn->socket, 0, 0);
  syscall(SYS_fcntl, 0, F_SETFD, 0);
  // Linux has had it since 5.9.
  if (syscall(kCloseRange, 1, ~0U, 0) != 0) {
    for (long descriptor = 1; descriptor < spawn->descriptors; ++descriptor) syscall(SYS_close, descriptor);
  }
  const long nowhere = syscall(SYS_openat, AT_FDCWD, "/dev/null", O_WRONLY);
  for (int output = 1; output <= 2; ++output) {
    if (output != nowhere) syscall(SYS_dup3, nowhere, output, 0);
  }

  const int child = __clone(become_program, spawn->program_stack + sizeof spawn->program_stack,
                            CLONE_VM | CLONE_VFORK | SIGCHLD, spawn);
  int status = W_EXITCODE(kCannotStart, 0);
  if (child > 0) syscall(SYS_wait4, child, &status, 0, nullptr);
  // Unlike closing, this reaches the copies that a fork by another thread may have made.
  syscall(SYS_shutdown, 0, SHUT_RDWR);
  return WIFSIGNALED(status) ? kDiedOfSignal + WTERMSIG(status) : WEXITSTATUS(status);
}

class HiddenProcess {
 public:
  HiddenProcess(const fs::path& program, std::chrono::milliseconds limit) {
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
      fail_errno("cannot start {}", program.string());
    }
    socket_ = ends[0];
    spawn_->program = program.c_str();
    spawn_->socket = ends[1];
    spawn_->limit.it_value = {limit.count() / 1000, limit.count() % 1000 * 1000};

    const uint64_t all_signals = ~uint64_t{0};
    uint64_t before = 0;
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, &all_signals, &before, sizeof before);
    keeper_ = __clone(keep_program, std::end(spawn_->keeper_stack), CLONE_VM, spawn_.get());
    // qemu-user has only threads and plain children. The application may see one of those, and reap it.
    if (keeper_ < 0) keeper_ = __clone(keep_program, std::end(spawn_->keeper_stack), SIGCHLD, spawn_.get());
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, &before, nullptr, sizeof before);
    close(ends[1]);
  }

  HiddenProcess(const HiddenProcess&) = delete;
  HiddenProcess& operator=(const HiddenProcess&) = delete;
  ~HiddenProcess() { finish(); }

  // Nothing here reads errno, which the keeper may write at any time.
  std::string exchange(std::string_view input) const {
    std::string output;
    std::array<char, 4096> block{};
    if (input.empty()) shutdown(socket_, SHUT_WR);
    while (true) {
      pollfd ready{socket_, static_cast<short>(input.empty() ? POLLIN : POLLIN | POLLOUT), 0};
      if (poll(&ready, 1, -1) <= 0) continue;
      if (ready.revents == POLLOUT) {
        const ssize_t sent = send(socket_, input.data(), input.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
        if (sent > 0) input.remove_prefix(sent);
        if (input.empty()) shutdown(socket_, SHUT_WR);
        continue;
      }
      const ssize_t received = recv(socket_, block.data(), block.size(), MSG_DONTWAIT);
      if (received <= 0) return output;
      output.append(block.data(), received);
    }
  }

  // Returns the keeper's exit status.
  int finish() {
    if (socket_ >= 0) close(std::exchange(socket_, -1));
    if (keeper_ < 0) return kCannotStart;
    int status = 0;
    TEMP_FAILURE_RETRY(waitpid(keeper_, &status, __WALL));
    keeper_ = -1;
    return WIFSIGNALED(status) ? kDiedOfSignal + WTERMSIG(status) : WEXITSTATUS(status);
  }

 private:
  std::unique_ptr<Spawn> spawn_ = std::make_unique<Spawn>();
  int socket_ = -1;
  pid_t keeper_ = -1;
};

}  // namespace

std::string run_hidden(const fs::path& program, std::string_view input, std::chrono::milliseconds limit) {
  const std::string name = printable(program.string());
  if (access(program.c_str(), X_OK) != 0) fail_errno("cannot start {}", name);
  HiddenProcess process(program, limit);
  std::string output = process.exchange(input);
  const int status = process.finish();
  if (status == 0) return output;
  if (status == kDiedOfSignal + SIGALRM) {
    fail("{} took more than {}", name, format_duration(1e6 * limit.count()));
  }
  if (status > kDiedOfSignal) fail("{} died of signal {}", name, status - kDiedOfSignal);
  if (status == kCannotStart) fail("cannot start {}; run it to see if it lacks a library", name);
  fail("{} failed with status {}", name, status);
}

}  // namespace clc::frontend
