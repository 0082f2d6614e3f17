#pragma once

#include "icd_layer/hooks/hook.hpp"
#include "icd_layer/host_calls/watched_command.hpp"
#include "icd_layer/tracing/callstacks.hpp"

namespace clc::layer {

template <typename Next, typename Prepare, typename Enqueue>
[[gnu::noinline]] auto run_watched(Next& next, cl_command_queue handle, const Prepare& prepare,
                                   const Enqueue& enqueue) {
  Queue* const queue = Queue::to_record(next.api, handle);
  if (queue == nullptr) return enqueue();
  WatchedCommand command(next.name, *queue, next.wait_list(), next.event());
  prepare(command);
  const auto answer = enqueue();
  if constexpr (std::is_pointer_v<decltype(answer)>) {
    if (answer != nullptr) command.finish(answer);
  } else if (static_cast<cl_int>(answer) == CL_SUCCESS) {
    command.finish();
  }
  return answer;
}

// Calls `enqueue`, which gives the application's answer. Under --sanitize, `prepare` is first given the
// WatchedCommand, to say what it does.
template <typename Next, typename Prepare, typename Enqueue>
auto watching(Next& next, cl_command_queue handle, const Prepare& prepare, const Enqueue& enqueue) {
  if (is_watching_calls) [[unlikely]]
    return run_watched(next, handle, prepare, enqueue);
  return enqueue();
}

// Puts that around a hook whose first argument is its queue. `Prepare` is given the WatchedCommand.
template <typename Hook, typename Prepare>
constexpr auto with_watch(Hook /*hook*/, Prepare /*prepare*/) {
  return [](auto& next, cl_command_queue handle, auto... rest) {
    return watching(next, handle, Prepare{}, [&] { return Hook{}(next, handle, rest...); });
  };
}

inline constexpr auto kAsUnknownWork = [](WatchedCommand& command) { command.add_unknown_work(); };
inline constexpr auto kAsUnknownOrder = [](WatchedCommand& command) { command.add_unknown_order(); };

// Times a wait of the application's, for a queue or with none, for events.
class TimedWait {
 public:
  explicit TimedWait(Id queue) : record_{.queue = queue, .stack = stack_if_wanted()} {
    record_.host_ns = recorder().now();
  }
  void end() {
    record_.duration_ns = recorder().now() - record_.host_ns;
    record_.follows_profiling = std::exchange(ThreadState::own().has_asked_for_times, false);
    recorder().append(record_);
  }

 private:
  format::WaitRecord record_;
};

}  // namespace clc::layer
