#pragma once

#include <deque>

#include "replay/worker_process.hpp"

namespace clc::replay {

// A device to replay on.
struct Target {
  size_t index = 0;  // as --list-devices shows it
  DeviceInfo info;
  WorkerProcess* worker = nullptr;
  size_t index_in_driver = 0;

  // "cpu", "gpu", "accelerator", "custom" or "simulator".
  std::string kind() const;
};

// Every device of this machine. Each driver has a worker to itself, so that none can crash another or keep
// it from loading.
class Devices {
 public:
  explicit Devices(const WorkerSettings& settings);

  const std::vector<Target>& all() const { return targets_; }
  // By --device flags. Throws Error if one matches nothing.
  std::vector<const Target*> select(const std::vector<std::string>& specs) const;
  // The captured device if it is here, or else the first.
  const Target& nearest_to(const format::Device& captured) const;

 private:
  const Target& find(const std::string& spec) const;

  std::deque<WorkerProcess> workers_;
  std::vector<Target> targets_;
};

}  // namespace clc::replay
