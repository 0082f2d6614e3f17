#pragma once

#include <atomic>
#include <chrono>
#include <string>

#include "icd_layer/core/side.hpp"

// A kernel may be waiting for another kernel or for the host, which nothing shows. So no wait of the layer's
// for the application's commands is without an end.
namespace clc::layer {

using Seconds = std::chrono::duration<double>;

// How long to wait on behalf of one kernel, or of chains. It shrinks each time that it runs out, so that the
// waits for any number of launches add up to little more than the first.
class Patience {
 public:
  Seconds allowance() const;
  void note_run_out();

 private:
  std::atomic<unsigned> times_run_out_ = 0;
};

// The pauses between polls. They grow with the wait, so that its end is seen a few percent late at most.
class Polling {
 public:
  explicit Polling(Seconds allowance) : allowance_(allowance) {}

  // Returns false, and at once, if the allowance is used up.
  bool pause() const;
  void note_progress() { progressed_ = Clock::now(); }

 private:
  using Clock = std::chrono::steady_clock;

  const NoCancellation no_cancellation_;
  const Seconds allowance_;
  const Clock::time_point began_ = Clock::now();
  Clock::time_point progressed_ = began_;
};

// The reason for what was given up. `what` went on for too long.
std::string outlasted_patience(const char* what);

}  // namespace clc::layer
