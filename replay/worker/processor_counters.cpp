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

// One event, in every thread and on every kind of core.
class EventCounter {
 public:
  explicit EventCounter(const ProcessorEvent& event) {
    constexpr int kPmuTypeShift = 32;
    std::vector<uint64_t> pmus = core_kinds("/sys/bus/event_source/devices");
    if (pmus.empty() || event.type == PERF_TYPE_SOFTWARE) pmus = {0};
    for (const fs::path& thread : fs::directory_iterator("/proc/self/task")) {
      std::deque<Descriptor>& opened = threads_.emplace_back();
      for (const uint64_t pmu : pmus) {
        perf_event_attr wanted{
            .type = event.type, .size = sizeof wanted, .config = event.config | pmu << kPmuTypeShift};
        wanted.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
        wanted.exclude_kernel = wanted.exclude_hv = 1;
        const int number = syscall(SYS_perf_event_open, &wanted, std::stoi(thread.filename()), -1, -1, 0);
        if (number < 0 && errno != ESRCH) refusal = errno;
        if (number >= 0) opened.emplace_back(number);
      }
    }
  }

  EventReading so_far() const {
    EventReading total;
    for (const std::deque<Descriptor>& thread : threads_) {
      std::vector<EventReading> readings;
      for (const Descriptor& each : thread) {
        if (EventReading reading; read(each.get(), &reading, sizeof reading) == sizeof reading)
          readings.push_back(reading);
      }
      const auto [value, enabled_ns, running_ns] = over_all_cores(readings);
      total = {total.value + value, total.enabled_ns + enabled_ns, total.running_ns + running_ns};
    }
    return total;
  }

  int refusal = 0;

 private:
  std::deque<std::deque<Descriptor>> threads_;
};

// One event at a time, so that none has to share a hardware counter with another of ours.
Counter count(const ProcessorEvent& event, const std::function<void()>& prepare,
              const std::function<void()>& run) {
  constexpr double kNearlyAll = 0.99;
  const EventCounter counter(event);
  if (counter.refusal != 0) return {kLinux, event.name, std::nullopt, why_refused(counter.refusal)};
  std::vector<double> counts;
  std::vector<double> shares;  // of each run, that were counted
  const double start = seconds_now();
  for (size_t runs = 0; runs == 0 || (runs < kMostCountedRuns && seconds_now() - start < kSecondsForEach);
       ++runs) {
    prepare();
    const EventReading before = counter.so_far();
    run();
    const EventReading after = counter.so_far();
    if (after.running_ns <= before.running_ns) continue;
    shares.push_back(std::min(1.0, static_cast<double>(after.running_ns - before.running_ns) /
                                       (after.enabled_ns - before.enabled_ns)));
    counts.push_back((after.value - before.value) / shares.back());
  }
  if (counts.empty()) return {kLinux, event.name, std::nullopt, "other users held the processor's counters"};
  const double share = estimate_median(shares).median;
  return {kLinux, event.name, estimate_median(counts).median,
          share < kNearlyAll ? fmt::format("estimated from {:.0f}% of the time", 100 * share) : ""};
}

}  // namespace

std::vector<uint64_t> core_kinds(const fs::path& devices) {
  std::vector<uint64_t> types;
  std::error_code none;
  for (const fs::path& pmu : fs::directory_iterator(devices, none)) {
    if (fs::exists(pmu / "cpus")) types.push_back(std::stoull(read_file(pmu / "type")));
  }
  return types.size() > 1 ? types : std::vector<uint64_t>();
}

EventReading over_all_cores(std::span<const EventReading> readings) {
  EventReading all;
  for (const auto& [value, enabled_ns, running_ns] : readings)
    all = {all.value + value, std::max(all.enabled_ns, enabled_ns), all.running_ns + running_ns};
  return all;
}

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
