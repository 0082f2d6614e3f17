#include "icd_layer/tracing/failures.hpp"

#include "icd_layer/tracing/callstacks.hpp"

namespace clc::layer {
namespace {

using format::CallRole;

// Past so many kinds, those of one function and error count together.
constexpr size_t kMostKindsOfFailure = 1000;
// Counts are written as they grow, so that a killed process loses few.
constexpr uint64_t kCountsWrittenSingly = 64;
constexpr uint64_t kCountsInBatch = 1024;
// A retry comes soon, and each call until then costs more.
constexpr size_t kMostAwaited = 16;
constexpr uint32_t kMostCallsUntilRetry = 256;

struct CountedFailure {
  void write() {
    recorder().append_when_open(record);
    is_written = true;
  }
  void note_change() {
    is_written = false;
    if (++changes <= kCountsWrittenSingly || changes % kCountsInBatch == 0) write();
  }

  format::FailedCall record;
  uint64_t changes = 0;
  bool is_written = false;
};

struct AwaitedRetry {
  CountedFailure* failure = nullptr;
  Purpose purpose;
  uint64_t calls = 1;
  uint32_t calls_since = 0;
};

struct Failures {
  std::mutex mutex;
  std::map<std::tuple<std::string, cl_int, Id, int, Id, std::string>, CountedFailure> kinds;
  std::map<uint32_t, std::vector<AwaitedRetry>> awaited;  // by thread
};

bool is_for_lack_of_memory(cl_int status) {
  return is_one_of(status, {CL_MEM_OBJECT_ALLOCATION_FAILURE, CL_OUT_OF_RESOURCES, CL_OUT_OF_HOST_MEMORY});
}

// The next step of a loop has the same kernel too, but other values under the same local size.
bool is_retry(const AwaitedRetry& awaited, const Purpose& later) {
  const Purpose& first = awaited.purpose;
  const cl_int status = awaited.failure->record.status;
  if (first.role != later.role || first.kernel != later.kernel || first.argument != later.argument)
    return false;
  if (is_for_lack_of_memory(status) || status == CL_INVALID_KERNEL_ARGS) return true;
  if (first.role == CallRole::Transfer)
    return first.source != 0 ? first.source == later.source : first.target == later.target;
  return first.memory == later.memory &&
         (first.values == later.values || first.local_size != later.local_size);
}

// Whether the application has gone on as if the call had worked.
bool is_passed_over(const Purpose& first, const Purpose& later) {
  if (first.role == CallRole::Argument) return later.role == CallRole::Launch && later.kernel == first.kernel;
  return later.role == CallRole::Launch ||
         (first.role == CallRole::Launch && later.role == CallRole::Transfer && later.target == 0);
}

void settle_awaited(std::vector<AwaitedRetry>& all, const Purpose& later) {
  std::erase_if(all, [&](AwaitedRetry& awaited) {
    if (!is_retry(awaited, later))
      return is_passed_over(awaited.purpose, later) || ++awaited.calls_since > kMostCallsUntilRetry;
    awaited.failure->record.retried += awaited.calls;
    awaited.failure->note_change();
    return true;
  });
}

CountedFailure& count_failure(Failures& failures, format::FailedCall call) {
  const auto key = [&] {
    return std::tuple(call.function, call.status, call.kernel, call.argument, call.stack, call.reason);
  };
  if (failures.kinds.size() >= kMostKindsOfFailure && !failures.kinds.contains(key()))
    call = {.function = call.function, .status = call.status, .role = call.role};
  CountedFailure& failure = failures.kinds[key()];
  if (failure.record.id == 0) {
    failure.record = std::move(call);
    failure.record.id = recorder().new_id();
    failure.record.launches_before = recorder().next_launch_number();
  }
  ++failure.record.calls;
  failure.note_change();
  return failure;
}

void await_retry(std::vector<AwaitedRetry>& all, CountedFailure& failure, Purpose purpose) {
  const auto same = std::ranges::find(all, &failure, &AwaitedRetry::failure);
  if (same != all.end()) return void(*same = {&failure, std::move(purpose), same->calls + 1});
  if (all.size() == kMostAwaited) all.erase(all.begin());
  all.push_back({&failure, std::move(purpose)});
}

}  // namespace

void note_outcome(const char* function, cl_int status, Outcome outcome) {
  const CallRole role = outcome.purpose.role;
  format::FailedCall& call = outcome.details;
  if (status != CL_SUCCESS) {
    call.function = function;
    call.status = status;
    call.role = role;
    // Libraries probe with other calls all the time, and that should not load a symbolizer.
    if (recorder().is_recording()) call.stack = role != CallRole::Other ? current_stack() : stack_if_wanted();
  }
  auto& failures = per_process<Failures>();
  const std::lock_guard lock(failures.mutex);
  std::vector<AwaitedRetry>& awaited = failures.awaited[this_thread_id()];
  if (status == CL_SUCCESS) {
    settle_awaited(awaited, outcome.purpose);
  } else if (CountedFailure& failure = count_failure(failures, std::move(call));
             role != CallRole::Other && failure.record.released == 0) {
    await_retry(awaited, failure, std::move(outcome.purpose));
  }
  ThreadState::own().awaits_retry = !awaited.empty();
  if (awaited.empty()) failures.awaited.erase(this_thread_id());
}

void note_plain_failure(const char* function, cl_int status) noexcept {
  contain_failure([&] { note_outcome(function, status, {}); });
}

void flush_failure_counts() {
  auto& failures = per_process<Failures>();
  const std::lock_guard lock(failures.mutex);
  for (auto& [key, failure] : failures.kinds) {
    if (!failure.is_written) failure.write();
  }
}

}  // namespace clc::layer
