#pragma once

#include <functional>
#include <span>

#include "replay/engine/experiment.hpp"

namespace clc::replay {

// The types of the PMUs that count for only some cores, where `devices` in sysfs has several such.
std::vector<uint64_t> core_kinds(const fs::path& devices);

// One thread's count of an event on one PMU, as read(2) gives it.
struct EventReading {
  uint64_t value = 0;
  uint64_t enabled_ns = 0;
  uint64_t running_ns = 0;
};

// What one thread did, from a reading on each kind of core. It is enabled on all of them, and runs on one at
// a time, so only the rest of its time went uncounted.
EventReading over_all_cores(std::span<const EventReading> readings);

// Linux's counts for one call of `run`, over all threads of this process and in user mode only.
// `prepare` comes before each call, uncounted. They say something only if the device `is_this_processor`.
std::vector<Counter> processor_counters(bool is_this_processor, const std::function<void()>& prepare,
                                        const std::function<void()>& run);

}  // namespace clc::replay
