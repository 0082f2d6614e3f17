#pragma once

#include <sys/types.h>

namespace clc::launcher {

// Nothing in a signal says whether it was sent to us or to our process group, which has the application in it
// too. So another process stays in the group, and has the signal only in the second case. It is a program of
// its own, so that no pkill or pidof that is meant for ours finds it.
class SignalWitness {
 public:
  struct Question {
    int signal = 0;
    pid_t sender = 0;
  };

  // The signals in question must be blocked already.
  SignalWitness();
  SignalWitness(const SignalWitness&) = delete;
  SignalWitness& operator=(const SignalWitness&) = delete;
  ~SignalWitness();

  // Ask once for each signal that arrives.
  bool has_had(Question question) const;

 private:
  pid_t process_ = -1;
  int socket_ = -1;
};

}  // namespace clc::launcher
