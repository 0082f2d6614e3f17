#pragma once

#include "replay/engine/worker_process.hpp"
#include "replay/worker/execution.hpp"

// The jobs that take memory down, and judge nothing.
namespace clc::replay {

// A file could not be written, which is no verdict on the workload.
class DumpError : public Error {
  using Error::Error;
};

void writing_files(const auto& write) {
  try {
    write();
  } catch (const std::runtime_error& error) {
    throw DumpError(error.what());
  }
}

// Does nothing without a folder.
void dump_arguments(DeviceMemory& memory, const CapturedLaunch& launch, const fs::path& folder);

Evidence keep(Execution& execution, const Keep& job);
std::vector<ChainPoint> trace(Execution& execution);
Evidence save(Execution& execution, const Save& job, const Receiver& send);

}  // namespace clc::replay
