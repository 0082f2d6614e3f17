#pragma once

#include <atomic>
#include <cstdint>

// --trace-api: a record for each call, or totals for quick functions that are called very often.
namespace clc::layer {

inline bool is_tracing_api = false;

struct TracedFunction {
  const char* name = "";
};

void trace_call(const TracedFunction& function, uint64_t began_ns, int status) noexcept;
void flush_call_totals();

}  // namespace clc::layer
