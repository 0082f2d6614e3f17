#pragma once

#include <tuple>

#include "icd_layer/core/driver.hpp"
#include "icd_layer/core/recorder.hpp"
#include "icd_layer/tracing/api_trace.hpp"
#include "icd_layer/tracing/failures.hpp"

// A hook is a function object that takes a Next and then the call's own arguments. It runs inside a guard, so
// that whatever it throws, the application gets the driver's answer.
namespace clc::layer {

// The driver's function, with the application's arguments.
template <typename Result, typename... Args>
class Next {
 public:
  using Function = Result (*)(Args...);

  Next(Function function, const Api& api, TracedFunction& traced, ThreadState& thread, Args... args)
      : api(api), name(traced.name), function(function), traced_(traced), thread_(thread), args_(args...) {}

  Result operator()() {
    return std::apply([this](Args... args) { return with(args...); }, args_);
  }

  // Each value takes the place of the argument of its type.
  template <typename... Values>
  Result with_changed(Values... values) {
    std::tuple<Args...> changed = args_;
    ((std::get<Values>(changed) = values), ...);
    return std::apply([this](Args... args) { return with(args...); }, changed);
  }

  // The call as Command::submit takes it.
  auto submitter() {
    return [this](cl_event* event) {
      with_changed(event);
      return status_;
    };
  }

  Result with(Args... args) {
    stage_ = Stage::kCalling;
    const uint64_t began_ns = is_tracing_api ? recorder().now() : 0;
    if constexpr (const OnSide side(Side::kDriver, thread_); std::is_void_v<Result>) {
      function(args...);
    } else if constexpr (kReportsThroughPointer) {
      // The status is needed even where the application does not ask for it.
      std::tuple<Args...> changed(args...);
      cl_int* const applications = std::exchange(std::get<kLast>(changed), &status_);
      status_ = CL_SUCCESS;
      result_ = std::apply(function, changed);
      if (applications != nullptr) *applications = status_;
    } else {
      result_ = function(args...);
      if constexpr (std::is_same_v<Result, cl_int>) status_ = result_;
    }
    stage_ = Stage::kAnswered;
    if (is_tracing_api) trace_call(traced_, began_ns, status_);
    return answer();
  }

  template <typename T>
  T argument() const {
    return std::get<T>(args_);
  }
  template <typename T>
  static constexpr bool kTakes = (std::is_same_v<T, Args> || ...);
  WaitList wait_list() const {
    if constexpr (kTakes<const cl_event*>) {
      constexpr std::array kIsList{std::is_same_v<Args, const cl_event*>...};
      return {std::get<std::ranges::find(kIsList, true) - kIsList.begin() - 1>(args_),
              argument<const cl_event*>()};
    }
    return {};
  }
  cl_event* event() const {
    if constexpr (kTakes<cl_event*>) return argument<cl_event*>();
    return nullptr;
  }
  cl_int status() const { return status_; }

  // For a call whose failure has more to it than its error. `describe` gives its Outcome. Returns `status`.
  template <typename Describe>
  cl_int tell(cl_int status, const Describe& describe) {
    is_told_ = true;
    if (status != CL_SUCCESS || thread_.awaits_retry) [[unlikely]]
      tell_outcome(status, describe);
    return status;
  }
  // For all others, with what the application gets.
  template <typename Answer>
  Answer tell_plainly(Answer answer) {
    if constexpr (std::is_same_v<Answer, cl_int>) status_ = answer;
    if (status_ < 0 && !is_told_) [[unlikely]]
      note_plain_failure(name, status_);
    return answer;
  }

  Result answer() const { return static_cast<Result>(result_); }

  template <typename Hook>
  Result run() {
    try {
      const auto call = [this](Args... args) { return static_cast<Result>(Hook{}(*this, args...)); };
      if constexpr (std::is_void_v<Result>) {
        return std::apply(call, args_);
      } else {
        return tell_plainly(std::apply(call, args_));
      }
    } catch (const std::exception& error) {
      // From within the driver, it is the application's own, thrown by a callback.
      if (stage_ == Stage::kCalling) throw;
      recorder().stop(error.what());
    }
    return stage_ == Stage::kAnswered ? answer() : (*this)();
  }

  const Api& api;
  const char* const name;
  const Function function;

 private:
  template <typename Describe>
  [[gnu::noinline, gnu::cold]] void tell_outcome(cl_int status, const Describe& describe) {
    note_outcome(name, status, describe());
  }

  enum class Stage : uint8_t { kNotCalled, kCalling, kAnswered };
  static constexpr size_t kLast = sizeof...(Args) - 1;
  static constexpr bool kReportsThroughPointer =
      std::is_pointer_v<Result> &&
      std::is_same_v<std::tuple_element_t<sizeof...(Args), std::tuple<void, Args...>>, cl_int*>;

  TracedFunction& traced_;
  ThreadState& thread_;
  const std::tuple<Args...> args_;
  Stage stage_ = Stage::kNotCalled;
  bool is_told_ = false;
  std::conditional_t<std::is_void_v<Result>, int, Result> result_{};
  cl_int status_ = CL_SUCCESS;
};

// A signal handler that calls exit may have interrupted a hook, with a lock of ours or the driver's held.
class InHook {
 public:
  InHook() { ++thread.hook_depth; }
  InHook(const InHook&) = delete;
  InHook& operator=(const InHook&) = delete;
  ~InHook() { --thread.hook_depth; }
  static bool now() { return ThreadState::own().hook_depth > 0; }

  ThreadState& thread = ThreadState::own();

 private:
  const OnSide side_{Side::kLayer, thread};
};

// Where a process has come through several doors, one call can meet two of them.
inline std::atomic<bool> doors_may_be_stacked = false;
inline bool is_second_door() {
  return doors_may_be_stacked.load(std::memory_order_relaxed) && OnSide::now() != Side::kApplication;
}

template <typename Hook, typename Result, typename... Args>
[[gnu::noinline]] Result run_hook(const Api& api, Result (*function)(Args...), TracedFunction& traced,
                                  Args... args) {
  if (is_second_door()) return function(args...);
  const InHook in_hook;
  return Next<Result, Args...>(function, api, traced, in_hook.thread, args...).template run<Hook>();
}

// A function pointer cannot carry its driver, so each table beneath us gets entry points of its own.
constexpr size_t kMostDrivers = 8;
inline std::array<Api, kMostDrivers> beneath;
inline std::array<Api, kMostDrivers> hooks;

constexpr size_t kDispatchSlots = sizeof(Api) / sizeof(void*);
inline std::array<TracedFunction, kDispatchSlots> core_functions;

inline char* slot_in(Api& table, size_t index) {
  return reinterpret_cast<char*>(&table) + index * sizeof(void*);
}

template <auto Member>
TracedFunction& core_function() {
  return core_functions[(reinterpret_cast<char*>(&(hooks[0].*Member)) - slot_in(hooks[0], 0)) /
                        sizeof(void*)];
}

template <auto Member, typename Hook, size_t Driver, typename Result, typename... Args>
Result core_entry(Args... args) {
  return run_hook<Hook>(beneath[Driver], beneath[Driver].*Member, core_function<Member>(), args...);
}

// Hooks a function of the dispatch table.
template <auto Member, typename Hook>
void hook(Hook /*hook*/) {
  [&]<size_t... Driver>(std::index_sequence<Driver...>) {
    ((hooks[Driver].*Member = &core_entry<Member, Hook, Driver>), ...);
  }
  (std::make_index_sequence<kMostDrivers>());
}

// Extension functions bypass the dispatch table, so they are wrapped where their address is asked for.
// A wrapper gives null when it has run out of entry points.
using ExtensionWrapper = void* (*)(const Api& api, const char* name, void* function);
void add_extension(const char* name, ExtensionWrapper wrapper);

struct ExtensionSlot {
  const Api* api = nullptr;
  void* function = nullptr;
  TracedFunction traced;
};

// The index of the slot that holds this function, or the number of slots if they are full.
size_t claim_slot(std::span<ExtensionSlot> slots, const Api& api, const char* name, void* function);

template <typename Function, typename Hook, size_t Slots>
struct Extension {
  static inline std::array<ExtensionSlot, Slots> slots;

  template <size_t Slot, typename Result, typename... Args>
  static Result entry(Args... args) {
    return run_hook<Hook>(*slots[Slot].api, reinterpret_cast<Function>(slots[Slot].function),
                          slots[Slot].traced, args...);
  }

  static void* wrap(const Api& api, const char* name, void* function) {
    constexpr auto kEntries = []<size_t... Slot>(std::index_sequence<Slot...>) {
      return std::array<Function, Slots + 1>{static_cast<Function>(&entry<Slot>)..., nullptr};
    }
    (std::make_index_sequence<Slots>());
    return reinterpret_cast<void*>(kEntries[claim_slot(slots, api, name, function)]);
  }
};

// For functions whose parameters are not known. In OpenCL those are integers or pointers, passed as words,
// and none has had more than these.
using Word = uintptr_t;
template <typename Result, typename First>
using AnyFunction = Result (*)(First, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word,
                               Word, Word, Word);

// A name that ends in '*' stands for all that begin so and have no closer hook.
template <typename Function, size_t Slots = kMostDrivers, typename Hook>
void hook_extension(const char* name, Hook /*hook*/) {
  add_extension(name, &Extension<Function, Hook, Slots>::wrap);
}

}  // namespace clc::layer
