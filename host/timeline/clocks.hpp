#pragma once

#include <unordered_map>

#include "format/read/capture.hpp"
#include "host/timeline/intervals.hpp"

namespace clc {

// Places a process's device timestamps on its host clock, which runs at a rate of its own.
class Clocks {
 public:
  explicit Clocks(const format::Process& process);

  // False for a driver whose timestamps only count up, as rusticl's do.
  bool is_credible(format::Id device) const;
  // A line for each device that is not.
  std::vector<std::string> doubts() const;

  // When the command ran; none if it was not timed, or not credibly.
  std::optional<Interval> execution(format::Id queue, const format::Timing& timing) const;
  std::optional<Interval> execution(const format::Launch& launch) const {
    return execution(launch.site->queue, launch.timing);
  }
  std::optional<uint64_t> device_ns(const format::Launch& launch) const;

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

  void observe(format::Id queue, uint64_t host_ns, const format::Timing& timing);

  const format::Process& process_;
  std::map<format::Id, DeviceClock> devices_;
};

// From the launch's enqueueing until the device turned to it, or to its snapshot.
uint64_t queue_wait_ns(const format::Launch& launch);

// How long after the capture's first process this one started.
uint64_t start_offset_ns(const format::Capture& capture, const format::Process& process);

}  // namespace clc
