#pragma once

#include "python/model.hpp"
#include "replay/experiments/given_memory.hpp"

namespace clc::python {

// The keywords of Launch.replay and Launch.benchmark, as clreplay would have them from its flags.
class ReplayRequest {
 public:
  ReplayRequest(const Launch& launch, const Keywords& given);

  const std::shared_ptr<const CapturedLaunch> typed;
  replay::Settings settings;
  std::optional<std::string> device;
  std::optional<std::string> reference;

 private:
  void take_program(const Keywords& given);
  void take_arguments(const Keywords& given);
  void take_value(size_t index, py::handle value);
  const MemoryRange& memory_of(size_t index) const;

  replay::GivenMemory memory_{*typed};
};

}  // namespace clc::python
