#include "replay/worker/processor_counters.hpp"

#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <deque>

#include "replay/engine/activity.hpp"
#include "replay/engine/worker_process.hpp"

namespace clc::replay {
namespace {

constexpr const char* kLinux = "linux";
constexpr size_t kMostCountedRuns = 15;
constexpr double kSecondsForEach = 0.2;

struct ProcessorEvent {
  const char* name;
  uint32_t type;
  uint64_t config;
};

constexpr std::array<ProcessorEvent, 7> kEvents{{
    {"processor_ns", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK},
    {"page_faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS},
    {"cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES},
    {"instructions", PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS},
    {"branch_misses", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES},
    {"l1_read_misses", PERF_TYPE_HW_CACHE, PERF_COUNT_HW_CACHE_L1D | PERF_COUNT_HW_CACHE_RESULT_MISS << 16},
    {"cache_misses", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_MISSES},
}};

std::string why_refused(int error) {
  if (is_one_of(error, {EACCES, EPERM}))
    return "not permitted: see kernel.perf_event_paranoid, or the container's rules";
  if (is_one_of(error, {ENOENT, ENODEV, EOPNOTSUPP, EINVAL, ENOSYS})) return "not on this machine";
  return std::generic_category().message(error);
}

// One event at a time, so that none shares a hardware counter and has to be estimated.
Counter count(const ProcessorEvent& event, const std::function<void()>& prepare,
              const std::function<void()>& run) {
  perf_event_attr wanted{.type = event.type, .size = sizeof wanted, .config = event.config};
  wanted.exclude_kernel = wanted.exclude_hv = 1;
  std::deque<Descriptor> threads;
  for (const fs::path& thread : fs::directory_iterator("/proc/self/task")) {
    const int opened = syscall(SYS_perf_event_open, &wanted, std::stoi(thread.filename()), -1, -1, 0);
    if (opened < 0 && errno != ESRCH) return {kLinux, event.name, std::nullopt, why_refused(errno)};
    if (opened >= 0) threads.emplace_back(opened);
  }
  const auto total = [&] {
    double sum = 0;
    for (const Descriptor& thread : threads) {
      if (uint64_t value = 0; read(thread.get(), &value, sizeof value) == sizeof value) sum += value;
    }
    return sum;
  };
  std::vector<double> counts;
  for (const double start = seconds_now();
       counts.empty() || (counts.size() < kMostCountedRuns && seconds_now() - start < kSecondsForEach);) {
    prepare();
    const double before = total();
    run();
    counts.push_back(total() - before);
  }
  return {kLinux, event.name, estimate_median(counts).median};
}

}  // namespace

std::vector<Counter> processor_counters(bool is_this_processor, const std::function<void()>& prepare,
                                        const std::function<void()>& run) {
  std::vector<Counter> counters;
  counters.reserve(kEvents.size());
  for (const ProcessorEvent& event : kEvents) {
    counters.push_back(is_this_processor
                           ? count(event, prepare, run)
                           : Counter{kLinux, event.name, std::nullopt, "only for a CPU device"});
  }
  return counters;
}

}  // namespace clc::replay
