#pragma once

#include "replay/worker/device_memory.hpp"
#include "replay/worker/programs.hpp"
#include "replay/worker/sanitizer/probed_programs.hpp"

namespace clc::replay {

// All that a worker keeps from launch to launch, of one capture on one device.
struct Session {
  Session(cl_device_id id, const format::Capture& capture, Activity& activity)
      : capture(capture), activity(activity), device(id), types(capture) {}

  const format::ContentReader& reader_of(const format::Process& process) {
    if (std::exchange(reading_, &process) != &process) reader_.emplace(process);
    return *reader_;
  }

  const format::Capture& capture;
  Activity& activity;
  Device device;
  CaptureTypes types;
  Programs programs{device, capture, types};
  ProbedPrograms probed_programs{device, programs};
  DeviceMemory memory{device};

 private:
  const format::Process* reading_ = nullptr;
  std::optional<format::ContentReader> reader_;
};

}  // namespace clc::replay
