#pragma once

#include "icd_layer/objects/command.hpp"
#include "icd_layer/objects/kernel.hpp"

namespace clc::layer {

// A launch's NDRange. Unused entries are 0.
struct Range {
  using Extent = std::array<uint64_t, 3>;

  // None if no driver could accept it.
  static std::optional<Range> of(cl_uint dimensions, const size_t* offset, const size_t* global,
                                 const size_t* local) {
    if (dimensions < 1 || dimensions > 3) return std::nullopt;
    const auto extent = [&](const size_t* sizes) {
      return sizes == nullptr
                 ? Extent{}
                 : Extent{sizes[0], dimensions > 1 ? sizes[1] : 0, dimensions > 2 ? sizes[2] : 0};
    };
    return Range{dimensions, extent(global), extent(local), extent(offset)};
  }
  bool operator==(const Range&) const = default;

  uint64_t dimensions = 1;
  Extent global{1, 0, 0};
  Extent local{};
  Extent offset{};
};

// One launch, as the application asked for it.
struct Launch {
  Queue& queue;
  const KernelState& kernel;
  Range range;
  format::LaunchCall call = format::LaunchCall::NDRange;
  WaitList wait_list;
  cl_event* event = nullptr;
  // Hands it to the driver, with another wait list and place for the event.
  std::function<cl_int(WaitList, cl_event*)> submit;
};

// Hands the driver a launch that is on record, and has it timed; a refusal takes the record back.
// `accepted` sees its event first.
template <typename Accepted>
cl_int submit_launch(Command& command, const Launch& launch, uint64_t serial, const Accepted& accepted) {
  const cl_int status = command.submit(
      launch.event, [&](cl_event* event) { return launch.submit(launch.wait_list, event); },
      [&](const Event& event) {
        accepted(event);
        return Watch::timing(launch_command(serial));
      });
  if (status != CL_SUCCESS) recorder().append_refusal(serial, status);
  return status;
}

inline cl_int submit_launch(Command& command, const Launch& launch, uint64_t serial) {
  return submit_launch(command, launch, serial, [](const Event&) {});
}

}  // namespace clc::layer
