// Answers the questions of a SignalWitness, on descriptor 0, about the signals that were blocked at its
// start.
#include <dirent.h>
#include <poll.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <csignal>
#include <cstdlib>

#include "icd_layer/launcher/signal_witness.hpp"

namespace {

using Clock = std::chrono::steady_clock;
using Question = clc::launcher::SignalWitness::Question;

// A batch system signals a job's processes one after another, so ours may come a little before or after.
constexpr std::chrono::seconds kRemembered(1);
constexpr std::chrono::milliseconds kAwaited(50);

struct Arrival {
  pid_t sender = -1;
  Clock::time_point time;
};
std::array<Arrival, NSIG> latest;

void take_signals(int signals) {
  for (signalfd_siginfo info{}; read(signals, &info, sizeof info) > 0;)
    latest[info.ssi_signo] = {static_cast<pid_t>(info.ssi_pid), Clock::now()};
}

bool has_had(Question question, int signals) {
  Arrival& arrival = latest[question.signal];
  for (const auto asked = Clock::now();;) {
    take_signals(signals);
    if (arrival.sender == question.sender && arrival.time + kRemembered > asked) {
      arrival = {};
      return true;
    }
    if (Clock::now() >= asked + kAwaited) return false;
    pollfd more{signals, POLLIN};
    poll(&more, 1, kAwaited.count());
  }
}

// The launcher's pipes must end with the application.
void close_all_but_input() {
  DIR* const listing = opendir("/proc/self/fd");
  if (listing == nullptr) return;
  while (const dirent* const entry = readdir(listing)) {
    const int descriptor = std::atoi(entry->d_name);
    if (descriptor != STDIN_FILENO && descriptor != dirfd(listing)) close(descriptor);
  }
  closedir(listing);
}

}  // namespace

int main() {
  close_all_but_input();
  sigset_t blocked;
  sigprocmask(SIG_BLOCK, nullptr, &blocked);
  const int signals = signalfd(-1, &blocked, SFD_NONBLOCK);
  std::array<pollfd, 2> sources{{{signals, POLLIN}, {STDIN_FILENO, POLLIN}}};
  while (TEMP_FAILURE_RETRY(poll(sources.data(), sources.size(), -1)) > 0) {
    take_signals(signals);
    if (sources[1].revents == 0) continue;
    Question question;
    if (read(STDIN_FILENO, &question, sizeof question) != sizeof question || question.signal < 1 ||
        question.signal >= NSIG)
      break;
    const bool answer = has_had(question, signals);
    if (write(STDIN_FILENO, &answer, sizeof answer) < 0) break;
  }
}
