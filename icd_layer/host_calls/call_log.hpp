#pragma once

#include "icd_layer/host_calls/memory_guards.hpp"

// Under --sanitize: the record of what orders the application's commands.
namespace clc::layer {

inline bool is_watching_calls = false;

class CallLog {
 public:
  // The application has learnt that these are complete. Any may be unknown, and then all may be.
  void learn(const char* function, std::span<const cl_event> events);
  void learn_all(const char* function);
  // A finish waits for what its queue held when it was called.
  CommandRef last_of(const Queue& queue);
  void learn_through(const char* function, const CommandRef& last);

  void add_user_event(cl_event event);
  // Before the driver is told.
  void note_set(const char* function, cl_event user_event);
  void retain(cl_event event);
  void release(cl_event event);

  void note_new(const std::shared_ptr<Memory>& memory);
  void note_release(const Memory& memory);
  void note_free(const char* function, const Memory& allocation);
  void note_exit();

 private:
  friend class WatchedCommand;

  // These need the mutex.
  CallNumber write(format::HostCallRecord record, const char* function,
                   const format::HostCallLists& lists = {});
  void learn_all_locked(const char* function, Id stack);
  // After the application has learnt something, or a command has been enqueued, which `command` then is.
  void check_guards(const char* function, Id stack, CallNumber command = 0);

  // Held while bytes are hashed, so that no thread hears of a transfer's end before they have been.
  std::mutex mutex_;
  KnownOrder order_;
  MemoryGuards guards_;
  CallNumber last_ = 0;
  uint32_t being_enqueued_ = 0;
  std::unordered_map<const char*, Id> names_;
  std::string packed_;
};

inline CallLog& call_log() { return per_process<CallLog>(); }

}  // namespace clc::layer
