#pragma once

#include "launch/unwritten_bytes.hpp"
#include "probe/probe.hpp"
#include "replay/worker/ready_launch.hpp"

namespace clc::replay {

// The memory that a launch may use through one argument, or in one allocation that only pointers lead to.
struct Reachable {
  std::string name;
  Stretch stretch;    // of no allocation for local memory, and for a null pointer
  uint64_t lead = 0;  // bytes ahead of where the argument points
  bool may_read = true;
  bool may_write = true;
  uint64_t address = 0;  // on the device, where there is no argument

  uint64_t size() const { return stretch.end - stretch.begin; }
};

struct Reach {
  Reach(const ReadyLaunch& launch, DeviceMemory& memory);

  // All that the rewriter needs to know of the launch.
  probe::Request request(const UnwrittenBytes& unwritten, probe::Scope scope) const;

  const ReadyLaunch& launch;
  std::map<size_t, Reachable> arguments;  // those that are pointers
  std::vector<Reachable> allocations;     // by address
};

// As probe::Request has them.
std::vector<uint64_t> samplers_of(const CapturedLaunch& launch);

}  // namespace clc::replay
