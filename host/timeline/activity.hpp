#pragma once

#include "host/timeline/window.hpp"

namespace clc {

struct DeviceUse {
  uint64_t busy_ns = 0;  // running the application's kernels or transfers
  uint64_t idle_ns = 0;
};

// How a process's time divides. Capture's own work counts as wall time only while a device was busy anyway.
struct Activity {
  uint64_t elapsed_ns = 0;  // from the first OpenCL call to the end, or of the window
  uint64_t capture_ns = 0;
  uint64_t wall_ns = 0;
  std::map<format::Id, DeviceUse> devices;  // those with credible timings
};

Activity activity_of(const format::Process& process, const Clocks& clocks, const LaunchWindow& window);

struct MemoryLevel {
  uint64_t host_ns = 0;
  uint64_t bytes = 0;
};

// Device memory in use after each allocation and release. A view keeps its allocation alive.
std::vector<MemoryLevel> memory_levels(const format::Process& process);

struct Unreleased {
  uint64_t objects = 0;
  uint64_t bytes = 0;
};

// Adds what the process created and never released.
void add_unreleased(const format::Process& process, std::map<format::ObjectKind, Unreleased>& into);

}  // namespace clc
