#include "icd_layer/tracing/api_trace.hpp"

#include <unordered_map>

#include "icd_layer/core/recorder.hpp"

namespace clc::layer {
namespace {

constexpr uint64_t kCallsRecordedSingly = 100'000;
constexpr uint64_t kQuickNs = 10'000;
// Totals are written as they grow, so that a killed process loses few.
constexpr uint64_t kCallsInTotals = 10'000;

struct CallCounts {
  struct OfFunction {
    uint64_t calls = 0;
    uint64_t duration_ns = 0;
    format::CallTotals unwritten;
  };

  BriefMutex mutex;
  std::unordered_map<const TracedFunction*, OfFunction> functions;
};

void write_totals(format::CallTotals& totals) {
  if (totals.calls > 0) recorder().append_when_open(totals);
  totals = {.name = totals.name};
}

}  // namespace

void trace_call(const TracedFunction& function, uint64_t began_ns, int status) noexcept {
  contain_failure([&] {
    const uint64_t duration_ns = recorder().now() - began_ns;
    auto& counts = per_process<CallCounts>();
    const std::lock_guard lock(counts.mutex);
    CallCounts::OfFunction& own = counts.functions[&function];
    format::CallTotals& totals = own.unwritten;
    if (totals.name == 0) totals.name = recorder().name_id(function.name);
    own.duration_ns += duration_ns;
    if (++own.calls <= kCallsRecordedSingly || own.duration_ns >= kQuickNs * own.calls) {
      return recorder().append_when_open(
          format::CallRecord{totals.name, this_thread_id(), began_ns, duration_ns, status});
    }
    totals.duration_ns += duration_ns;
    totals.errors += status != 0 ? 1 : 0;
    if (++totals.calls == kCallsInTotals) write_totals(totals);
  });
}

void flush_call_totals() {
  auto& counts = per_process<CallCounts>();
  const std::lock_guard lock(counts.mutex);
  for (auto& [function, own] : counts.functions) write_totals(own.unwritten);
}

}  // namespace clc::layer
