#include "icd_layer/launcher/signal_witness.hpp"

#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>

namespace clc::launcher {

SignalWitness::SignalWitness() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) return;
  process_ = fork();
  if (process_ == 0) {
    // Through a copy, which is not closed at exec even where it is the same number.
    dup2(dup(ends[1]), STDIN_FILENO);
    closefrom(STDOUT_FILENO);
    execl("/proc/self/exe", kName, nullptr);
    _exit(1);
  }
  close(ends[1]);
  socket_ = ends[0];
}

SignalWitness::~SignalWitness() {
  close(socket_);
  if (process_ > 0 && kill(process_, SIGKILL) == 0) waitpid(process_, nullptr, 0);
}

bool SignalWitness::has_had(int signal) const {
  bool answer = false;
  return send(socket_, &signal, sizeof signal, MSG_NOSIGNAL) > 0 &&
         TEMP_FAILURE_RETRY(read(socket_, &answer, sizeof answer)) > 0 && answer;
}

int SignalWitness::serve() {
  for (int signal = 0; read(STDIN_FILENO, &signal, sizeof signal) == sizeof signal;) {
    sigset_t wanted;
    sigemptyset(&wanted);
    sigaddset(&wanted, signal);
    // A batch system signals a job's processes one after another.
    const timespec patience{.tv_nsec = 50'000'000};
    const bool answer = sigtimedwait(&wanted, nullptr, &patience) == signal;
    if (write(STDIN_FILENO, &answer, sizeof answer) < 0) break;
  }
  return 0;
}

}  // namespace clc::launcher
