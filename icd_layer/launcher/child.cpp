#include "icd_layer/launcher/child.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>

#include "common/base/error.hpp"
#include "common/base/job.hpp"
#include "common/base/text.hpp"
#include "icd_layer/launcher/signal_witness.hpp"

namespace clc::launcher {
namespace {

constexpr std::array kPassedSignals{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM, SIGXCPU};

[[noreturn]] void throw_errno(int number) { throw std::system_error(number, std::generic_category()); }

Ending ending_of(int wait_status) {
  if (WIFSIGNALED(wait_status)) return {128 + WTERMSIG(wait_status), WTERMSIG(wait_status)};
  return {WEXITSTATUS(wait_status)};
}

// `prepare` runs in the child, just before exec.
template <typename Prepare>
pid_t start_child(const fs::path& program, const std::vector<std::string>& command,
                  const Variables& variables, Prepare prepare) {
  std::array<int, 2> report{};
  if (pipe2(report.data(), O_CLOEXEC) != 0) throw_errno(errno);
  const pid_t child = fork();
  if (child == 0) {
    for (const auto& [name, value] : variables) setenv(name.c_str(), value.c_str(), 1);
    std::vector<char*> words(command.size() + 1);
    std::ranges::transform(command, words.begin(),
                           [](const std::string& word) { return const_cast<char*>(word.c_str()); });
    // Killing the launcher must not leave the application running.
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    prepare();
    execvp(program.c_str(), words.data());
    const int reason = errno;
    _exit(write(report[1], &reason, sizeof reason) < 0 ? 2 : 1);
  }
  int reason = errno;
  close(report[1]);
  const bool has_failed = child < 0 || TEMP_FAILURE_RETRY(read(report[0], &reason, sizeof reason)) > 0;
  close(report[0]);
  if (has_failed) throw_errno(reason);
  return child;
}

}  // namespace

fs::path find_program(const std::string& name) {
  int reason = ENOENT;
  fs::path program = find_on_path(name, &reason);
  if (program.empty()) throw_errno(reason);
  return program;
}

Ending run_in_foreground(const fs::path& program, const std::vector<std::string>& command,
                         const Variables& variables) {
  sigset_t awaited;
  sigset_t before;
  sigemptyset(&awaited);
  sigaddset(&awaited, SIGCHLD);
  for (const int number : kPassedSignals) sigaddset(&awaited, number);
  sigprocmask(SIG_BLOCK, &awaited, &before);
  // Were it ignored, the child's status would be thrown away.
  const auto inherited = std::signal(SIGCHLD, SIG_DFL);
  const pid_t child = start_child(program, command, variables, [&] {
    std::signal(SIGCHLD, inherited);
    sigprocmask(SIG_SETMASK, &before, nullptr);
  });
  // After the application, so that it has had no signal which that has not.
  const SignalWitness witness;

  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    siginfo_t info{};
    const int number = sigwaitinfo(&awaited, &info);
    if (number <= 0 || number == SIGCHLD) continue;
    const bool has_reached_it = witness.has_had({number, info.si_pid}) && getpgid(child) == getpgrp();
    const bool is_from_terminal = info.si_code == SI_KERNEL && (number == SIGINT || number == SIGQUIT);
    if (!has_reached_it && !is_from_terminal && info.si_pid != child) kill(child, number);
  }
  const timespec no_wait{};
  while (sigtimedwait(&awaited, nullptr, &no_wait) > 0) {
  }
  sigprocmask(SIG_SETMASK, &before, nullptr);
  return ending_of(status);
}

Output run_for_output(const std::vector<std::string>& command, const Variables& variables) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw_errno(errno);
  const auto inherited = std::signal(SIGCHLD, SIG_DFL);
  const pid_t child = start_child(command.front(), command, variables, [&] {
    dup2(ends[1], STDOUT_FILENO);
    dup2(ends[1], STDERR_FILENO);
  });
  close(ends[1]);
  Output output;
  std::array<char, 4096> block;
  for (ssize_t count = 0; (count = TEMP_FAILURE_RETRY(read(ends[0], block.data(), block.size()))) > 0;) {
    output.text.append(block.data(), count);
  }
  close(ends[0]);
  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
  std::signal(SIGCHLD, inherited);
  output.ending = ending_of(status);
  return output;
}

}  // namespace clc::launcher
