#pragma once

#include "host/model/subject.hpp"

namespace clc::host {

// Calls that the driver refused alike.
struct FailedCalls {
  // A launch, a transfer or an argument that the application went on without.
  bool is_fault() const { return record->role != format::CallRole::Other && record->retried < record->calls; }
  // "clSetKernelArg for argument 1 ('width') of kernel rows gave CL_INVALID_ARG_SIZE: 8 bytes for an int"
  std::string text() const;
  Finding finding() const;

  const format::FailedCall* record = nullptr;
  size_t process = 0;
  CallSite site;
  std::optional<CallSite> release;  // of an argument's memory, if that is the reason
  std::string kernel;
  std::string argument;  // "argument 1 ('width')"
  std::string variable;
  std::string reason;  // empty where the error's name says it all
};

std::vector<FailedCalls> failed_calls_of(Subject& subject);

}  // namespace clc::host
