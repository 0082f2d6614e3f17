#pragma once

#include <CL/cl.h>
#include <CL/cl_ext.h>

#include <memory>
#include <string>
#include <vector>

#include "common/base/fmt.hpp"
#include "common/opencl/cl_names.hpp"
#include "common/opencl/cl_query.hpp"
#include "replay/engine/protocol.hpp"

namespace clc::replay {

// Ends a job early.
struct Refusal : std::exception {
  explicit Refusal(Ending ending, std::string log = "") : evidence{std::move(ending), std::move(log)} {}
  Evidence evidence;
};

// For what this device or this capture lacks, and never for a fault of our own.
template <typename... Args>
[[noreturn]] void cannot_run_here(fmt::format_string<Args...> reason, Args&&... args) {
  throw Refusal(Lack{fmt::format(reason, std::forward<Args>(args)...)});
}

inline void check(cl_int status, std::string_view action) {
  if (status != CL_SUCCESS) cannot_run_here("the driver refused to {}: {}", action, error_name(status));
}

template <auto release>
struct Releaser {
  void operator()(auto* object) const { release(object); }
};

using ContextHandle = std::unique_ptr<_cl_context, Releaser<clReleaseContext>>;
using QueueHandle = std::unique_ptr<_cl_command_queue, Releaser<clReleaseCommandQueue>>;
using MemoryHandle = std::unique_ptr<_cl_mem, Releaser<clReleaseMemObject>>;
using SamplerHandle = std::unique_ptr<_cl_sampler, Releaser<clReleaseSampler>>;
using ProgramHandle = std::unique_ptr<_cl_program, Releaser<clReleaseProgram>>;
using KernelHandle = std::unique_ptr<_cl_kernel, Releaser<clReleaseKernel>>;
using EventHandle = std::unique_ptr<_cl_event, Releaser<clReleaseEvent>>;

// Calls a function whose last parameter receives the status.
template <typename Function, typename... Args>
auto create(std::string_view action, Function function, Args... args) {
  cl_int status = CL_SUCCESS;
  auto* object = function(args..., &status);
  check(status, action);
  return object;
}

}  // namespace clc::replay
