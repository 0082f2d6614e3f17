#include "host/faults/failed_calls.hpp"

#include <CL/cl.h>

#include "common/base/text.hpp"
#include "common/opencl/cl_names.hpp"
#include "host/faults/faults.hpp"

namespace clc::host {
namespace {

using format::CallRole;

std::string usual_reason(cl_int status) {
  switch (status) {
    case CL_INVALID_MEM_OBJECT:
      return "that is not a buffer or image, or one that was released";
    case CL_INVALID_KERNEL:
      return "that is not a kernel, or one that was released";
    case CL_INVALID_COMMAND_QUEUE:
      return "that is not a queue, or one that was released";
    case CL_INVALID_SAMPLER:
      return "that is not a sampler, or one that was released";
    case CL_INVALID_EVENT:
      return "that is not an event, or one that was released";
    case CL_INVALID_EVENT_WAIT_LIST:
      return "its wait list holds a null or released event, or does not fit its count";
    case CL_INVALID_CONTEXT:
      return "its objects do not belong to one valid context";
    case CL_INVALID_PROGRAM_EXECUTABLE:
      return "the program is not built for that device";
    case CL_INVALID_KERNEL_NAME:
      return "the program has no kernel of that name";
    case CL_INVALID_HOST_PTR:
      return "a host pointer goes with CL_MEM_USE_HOST_PTR or CL_MEM_COPY_HOST_PTR, and neither without the "
             "other";
    case CL_MEM_COPY_OVERLAP:
      return "its source and its target overlap";
    case CL_MISALIGNED_SUB_BUFFER_OFFSET:
      return "a sub-buffer's origin is not a multiple of CL_DEVICE_MEM_BASE_ADDR_ALIGN";
    case CL_MEM_OBJECT_ALLOCATION_FAILURE:
      return "the device has no room for that memory";
    case CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST:
      return "a command that it waits for has failed";
    case CL_PROFILING_INFO_NOT_AVAILABLE:
      return "the command is not complete, or its queue lacks CL_QUEUE_PROFILING_ENABLE";
    case CL_BUILD_PROGRAM_FAILURE:
    case CL_COMPILE_PROGRAM_FAILURE:
    case CL_LINK_PROGRAM_FAILURE:
      return "clinspect source --log prints the build log";
    default:
      return "";
  }
}

std::string why_argument_is_refused(const format::FailedCall& call, const Parameter* parameter) {
  using Kind = Parameter::Kind;
  const std::string given = count_of(call.size, "byte");
  if (parameter == nullptr) return call.status == CL_INVALID_ARG_SIZE ? given + " is not its size" : "";
  if (parameter->kind == Kind::kLocal) {
    return !call.is_null    ? "local memory takes a size and a null value"
           : call.size == 0 ? "local memory cannot have 0 bytes"
                            : "";
  }
  const std::string& type = parameter->type_name;
  const std::string named = fmt::format("{} {}", type.starts_with('i') ? "an" : "a", type);
  if (call.is_null && call.status == CL_INVALID_ARG_VALUE) return "a null value for " + named;
  const uint64_t needed = parameter->kind == Kind::kValue ? parameter->type->size : sizeof(cl_mem);
  if (call.size == needed) return "";
  return fmt::format("{} for {}, which {} {}", given, named,
                     parameter->kind == Kind::kValue ? "has" : "takes a handle of", needed);
}

}  // namespace

std::string FailedCalls::text() const {
  std::string subject = kernel.empty() ? "" : display_name(kernel);
  if (record->role == CallRole::Argument && !argument.empty()) subject = argument + " of kernel " + subject;
  return fmt::format("{}{} gave {}{}", record->function, subject.empty() ? "" : " for " + subject,
                     error_name(record->status), reason.empty() ? "" : ": " + reason);
}

Finding FailedCalls::finding() const {
  const char* const outcome = record->role == CallRole::Launch ? "the kernel never ran"
                              : record->role == CallRole::Transfer
                                  ? "no bytes were moved"
                                  : "the argument kept what it had, if anything";
  return {.kind = release ? FindingKind::kReleasedArgument : FindingKind::kFailedCall,
          .message = text(),
          .advice =
              fmt::format("{}: {}", outcome, release ? kReleaseLater : "fix the call, and check its result"),
          .variable = variable,
          .count = record->calls - record->retried,
          .kernel = kernel,
          .process = process,
          .host = results::HostCalls{site, release}};
}

std::vector<FailedCalls> failed_calls_of(Subject& subject) {
  const format::Process& process = subject.process;
  std::vector<FailedCalls> all;
  for (const auto& [id, call] : process.failed_calls) {
    FailedCalls& row =
        all.emplace_back(FailedCalls{&call, process.number, call_site(process, call.function, call.stack)});
    row.reason = call.reason;
    const format::Kernel* const kernel = call.kernel != 0 ? &process.kernels.at(call.kernel) : nullptr;
    if (kernel != nullptr) row.kernel = kernel->name;
    if (kernel != nullptr && call.argument >= 0) {
      const Parameter* const parameter = subject.parameter(*kernel, call.argument);
      if (parameter != nullptr) row.variable = parameter->name;
      row.argument = fmt::format("argument {}{}", call.argument,
                                 row.variable.empty() ? "" : " (" + in_quotes(row.variable) + ")");
      if (call.released != 0) {
        row.release = site_of_release(process, call.released);
        row.reason = fmt::format("the memory of {} was released before it", row.argument);
      }
      if (row.reason.empty())
        row.reason = call.role == CallRole::Launch ? row.argument + " is not set"
                                                   : why_argument_is_refused(call, parameter);
    }
    if (row.reason.empty()) row.reason = usual_reason(call.status);
  }
  return all;
}

}  // namespace clc::host
