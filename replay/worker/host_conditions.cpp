#include "replay/worker/host_conditions.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <ctime>
#include <fstream>

#include "common/base/statistics.hpp"

namespace clc::replay {

// Of processor time, up to a constant. Time that a hypervisor took away counts too.
double HostWatch::seconds_of_others() {
  std::ifstream stat("/proc/stat");
  std::string name;
  double user = 0, nice = 0, system = 0, idle = 0, io_wait = 0, irq = 0, soft_irq = 0, stolen = 0;
  stat >> name >> user >> nice >> system >> idle >> io_wait >> irq >> soft_irq >> stolen;
  return (user + nice + system + stolen) / sysconf(_SC_CLK_TCK) -
         static_cast<double>(std::clock()) / CLOCKS_PER_SEC;
}

void HostWatch::time_yardstick() {
  constexpr int kRounds = 1024;
  constexpr uint64_t kOdd = 0x9e3779b97f4a7c15;
  // Independent chains fill the core, so that a busy sibling thread shows.
  std::array<uint64_t, 8> chains{1, 2, 3, 4, 5, 6, 7, 8};
  const double start = seconds_now();
  for (int round = 0; round < kRounds; ++round) {
    for (uint64_t& chain : chains) {
      chain = (chain ^ chain >> 7) * kOdd;
      asm volatile("" : "+r"(chain));
    }
  }
  yardstick_ns_.push_back((seconds_now() - start) * 1e9);
}

results::Conditions HostWatch::conditions() const {
  // Linux counts in ticks, and each core may be off by one.
  const double cores = sysconf(_SC_NPROCESSORS_ONLN);
  const double others = seconds_of_others() - others_at_start_ - cores / sysconf(_SC_CLK_TCK);
  return {std::clamp(others / (cores * (seconds_now() - start_)), 0.0, 1.0),
          yardstick_ns_.empty() ? 0 : estimate_median(yardstick_ns_).median};
}

}  // namespace clc::replay
