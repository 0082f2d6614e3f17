#pragma once

#include <deque>

#include "replay/engine/worker_process.hpp"

namespace clc::replay {

// Runs captured launches again. It prints nothing and never loads a driver: each driver has a worker to
// itself, so that none can crash the caller or another driver, or keep one from loading. Any thread may use
// an engine, one at a time.
class Engine {
 public:
  // Lists the devices: GPUs first and simulators last.
  explicit Engine(WhileWaiting while_waiting = {});

  std::span<const Target> devices() const { return targets_; }
  // A line for each driver that is left out.
  const std::vector<std::string>& warnings() const { return warnings_; }

  // Oclgrind's device, even where no vendors folder lists it. Null if it is not installed.
  const Target* checker();

  // This job, on that device. A crash or a hang is evidence. Throws Error for a failure that is none of the
  // workload's, such as a dump that cannot be written, or a fault of our own.
  Observation run(const format::Capture& capture, const Workload& workload, const Experiment& experiment,
                  const Job& job, const Target& device, const Receiver& receive = {});

  // Ends the device's worker, with whatever a kernel has left in it. The next experiment gets a new one.
  void reset(const Target& device) { workers_.at(device.driver).stop(); }

 private:
  WhileWaiting while_waiting_;
  std::deque<WorkerProcess> workers_;
  std::vector<Target> targets_;
  std::optional<std::vector<Target>> unlisted_checker_;
  std::vector<std::string> warnings_;
  std::map<std::string, Evidence> fatal_builds_;  // those that took a worker with them
};

// In seconds.
double default_timeout(const Workload& workload, const Target& device);

}  // namespace clc::replay
