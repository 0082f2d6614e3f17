#include "icd_layer/launcher/signal_witness.hpp"

#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>

#include "common/base/installation.hpp"

namespace clc::launcher {

SignalWitness::SignalWitness() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) return;
  process_ = fork();
  if (process_ == 0) {
    // Through a copy, which is not closed at exec even where it is the same number.
    dup2(dup(ends[1]), STDIN_FILENO);
    execl((installation_root() / "libexec/clcapture/signal-witness").c_str(), "signal-witness", nullptr);
    _exit(1);
  }
  close(ends[1]);
  socket_ = ends[0];
}

SignalWitness::~SignalWitness() {
  close(socket_);
  if (process_ > 0 && kill(process_, SIGKILL) == 0) waitpid(process_, nullptr, 0);
}

bool SignalWitness::has_had(Question question) const {
  bool answer = false;
  return send(socket_, &question, sizeof question, MSG_NOSIGNAL) > 0 &&
         TEMP_FAILURE_RETRY(read(socket_, &answer, sizeof answer)) > 0 && answer;
}

}  // namespace clc::launcher
