#pragma once

#include <sys/types.h>

namespace clc::launcher {

// Nothing in a signal says whether it was sent to us or to our process group, which has the application in it
// too. So another process stays in the group, and has the signal only in the second case.
class SignalWitness {
 public:
  // The program's name when it is run as that process. No pattern that is meant for ours may match it.
  static constexpr const char* kName = "signal-witness";

  // The signals in question must be blocked already.
  SignalWitness();
  SignalWitness(const SignalWitness&) = delete;
  SignalWitness& operator=(const SignalWitness&) = delete;
  ~SignalWitness();

  // Ask once for each signal that arrives.
  bool has_had(int signal) const;

  static int serve();

 private:
  pid_t process_ = -1;
  int socket_ = -1;
};

}  // namespace clc::launcher
