#pragma once

#include "python/model.hpp"
#include "replay/plan/given_memory.hpp"

namespace clc::python {

// The keywords of Launch.replay and Launch.benchmark: some options, and arrays for its arguments.
class LaunchRequest {
 public:
  LaunchRequest(const Launch& launch, const Keywords& given);

  const std::shared_ptr<const CapturedLaunch> typed;
  replay::Request request;

 private:
  void take_arguments(const Keywords& given);
  void take_value(size_t index, py::handle value);
  const MemoryRange& memory_of(size_t index) const;

  replay::GivenMemory memory_{*typed};
};

}  // namespace clc::python
