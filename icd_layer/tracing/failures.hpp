#pragma once

#include "format/schema/records.hpp"
#include "icd_layer/core/driver.hpp"

// The calls that a driver refuses, and whether the application makes up for them.
namespace clc::layer {

// What a call was for. It tells a retry from the application's next piece of work.
struct Purpose {
  format::CallRole role = format::CallRole::Other;
  std::string kernel;
  cl_uint argument = 0;
  // Of a launch: hashes of its memory, of its other arguments, and of its local size.
  uint64_t memory = 0;
  uint64_t values = 0;
  uint64_t local_size = 0;
  // Of a transfer: allocations, or 0 for the host.
  uint32_t source = 0;
  uint32_t target = 0;
};

// A call that has returned. `details` are filled in only if it failed.
struct Outcome {
  Purpose purpose;
  format::FailedCall details;
};

// For each call that fails, and for those of a thread that awaits a retry.
void note_outcome(const char* function, cl_int status, Outcome outcome);
[[gnu::noinline, gnu::cold]] void note_plain_failure(const char* function, cl_int status) noexcept;

void flush_failure_counts();

}  // namespace clc::layer
