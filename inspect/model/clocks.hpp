#pragma once

#include <unordered_map>

#include "inspect/model/intervals.hpp"
#include "inspect/model/selection.hpp"

namespace clc::inspect {

// Places a process's device timestamps on its host clock, which runs at a rate of its own.
class Clocks {
 public:
  explicit Clocks(const Process& process);

  // False for a driver whose timestamps only count up, as rusticl's do.
  bool is_credible(Id device) const;
  // A line for each device that is not.
  std::vector<std::string> doubts() const;

  // When the command ran; none if it was not timed, or not credibly.
  std::optional<Interval> execution(Id queue, const format::Timing& timing) const;
  std::optional<Interval> execution(const Launch& launch) const {
    return execution(launch.site->queue, launch.timing);
  }
  std::optional<uint64_t> device_ns(const Launch& launch) const;

 private:
  // Offsets lead from device to host time, and wrap around.
  struct Bound {
    uint64_t device_ns = 0;
    uint64_t offset = 0;  // the least that it can have been then
  };

  struct DeviceClock {
    void fit_line();
    uint64_t offset_at(uint64_t device_ns) const;

    std::vector<Bound> bounds;
    uint64_t first_ns = 0;
    uint64_t last_ns = 0;
    uint64_t offset = 0;  // at first_ns
    double drift = 0;
    uint64_t longest_ns = 0;
  };

  void observe(Id queue, uint64_t host_ns, const format::Timing& timing);

  const Process& process_;
  std::map<Id, DeviceClock> devices_;
};

// From the launch's enqueueing until the device turned to it, or to its snapshot.
uint64_t queue_wait_ns(const Launch& launch);

// How long after the capture's first process this one started.
uint64_t start_offset_ns(const Capture& capture, const Process& process);

}  // namespace clc::inspect
