#include "icd_layer/core/patience.hpp"

#include <algorithm>
#include <thread>

#include "format/schema/overdue.hpp"
#include "icd_layer/core/recorder.hpp"

namespace clc::layer {
namespace {

// Where one kernel has outlasted its wait, others are likely to.
struct Impatience {
  std::atomic<unsigned> kernels = 0;
};

}  // namespace

Seconds Patience::allowance() const {
  constexpr unsigned kMostTimes = 6;
  constexpr unsigned kMostHalvingsForOthers = 2;
  const unsigned times = times_run_out_;
  if (times >= kMostTimes) return {};
  const unsigned halvings =
      std::max(2 * times, std::min(per_process<Impatience>().kernels.load(), kMostHalvingsForOthers));
  return Seconds(options().patience) / (1U << halvings);
}

void Patience::note_run_out() {
  if (times_run_out_++ == 0) ++per_process<Impatience>().kernels;
}

bool Polling::pause() const {
  constexpr Seconds kShorterThanASleep(100e-6);
  constexpr Seconds kLongestPause(1e-3);
  const Clock::time_point now = Clock::now();
  if (now - progressed_ >= allowance_) return false;
  const Seconds waited = now - began_;
  waited < kShorterThanASleep ? std::this_thread::yield()
                              : std::this_thread::sleep_for(std::min(waited / 32, kLongestPause));
  return true;
}

std::string outlasted_patience(const char* what) {
  return fmt::format(
      "{}{}, which may have been waiting for the host or for another kernel; if not, raise --patience",
      format::kStoppedWaiting, what);
}

}  // namespace clc::layer
