#include "common/opencl/core_functions.hpp"
#include "icd_layer/hooks/install.hpp"

// Every function of the dispatch table: its name, and for --trace-api a plain timed wrapper, which the other
// files replace where they hook it.
namespace clc::layer {
namespace {

// Needs no guard, which would triple the time to compile this file.
template <typename Result, typename... Args>
[[gnu::noinline]] Result call_timed(Result (*function)(Args...), TracedFunction& traced, Args... args) {
  if (is_second_door()) return function(args...);
  return Next<Result, Args...>(function, beneath[0], traced, ThreadState::own(), args...).with(args...);
}

template <auto Member, size_t Driver, typename Result, typename... Args>
Result timed_entry(Args... args) {
  return call_timed(beneath[Driver].*Member, core_function<Member>(), args...);
}

template <auto Member, size_t... Driver>
void trace(std::index_sequence<Driver...> /*drivers*/) {
  ((hooks[Driver].*Member = &timed_entry<Member, Driver>), ...);
}

}  // namespace

void name_core_functions() {
#define CLC_NAME(function) core_function<&Api::function>().name = #function;
  CLC_CORE_FUNCTIONS(CLC_NAME)
}

void hook_for_tracing() {
#define CLC_TRACE(function) trace<&Api::function>(std::make_index_sequence<kMostDrivers>());
  CLC_CORE_FUNCTIONS(CLC_TRACE)
}

}  // namespace clc::layer
