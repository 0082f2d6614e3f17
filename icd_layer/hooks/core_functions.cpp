#include "common/opencl/core_functions.hpp"
#include "icd_layer/hooks/install.hpp"

// Every function of the dispatch table: its name, and a plain wrapper that notes a failure and serves
// --trace-api. The other files replace that where they hook it.
namespace clc::layer {
namespace {

// Needs no guard, which would triple the time to compile this file.
template <typename Result, typename... Args>
[[gnu::noinline]] Result call_plainly(Result (*function)(Args...), TracedFunction& traced, Args... args) {
  if (is_second_door()) return function(args...);
  Next<Result, Args...> next(function, beneath[0], traced, ThreadState::own(), args...);
  if constexpr (std::is_void_v<Result>) {
    next.with(args...);
  } else {
    // A driver may call itself through its table.
    return OnSide::now() == Side::kApplication ? next.tell_plainly(next.with(args...)) : next.with(args...);
  }
}

template <auto Member, size_t Driver, typename Result, typename... Args>
Result plain_entry(Args... args) {
  return call_plainly(beneath[Driver].*Member, core_function<Member>(), args...);
}

template <auto Member, size_t... Driver>
void wrap(std::index_sequence<Driver...> /*drivers*/) {
  ((hooks[Driver].*Member = &plain_entry<Member, Driver>), ...);
}

}  // namespace

void name_core_functions() {
#define CLC_NAME(function) core_function<&Api::function>().name = #function;
  CLC_CORE_FUNCTIONS(CLC_NAME)
}

void hook_all_plainly() {
#define CLC_WRAP(function) wrap<&Api::function>(std::make_index_sequence<kMostDrivers>());
  CLC_CORE_FUNCTIONS(CLC_WRAP)
}

}  // namespace clc::layer
