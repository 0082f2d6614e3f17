#include "icd_layer/host_calls/call_log.hpp"

#include "icd_layer/tracing/callstacks.hpp"

namespace clc::layer {

using format::HostCallKind;
using format::HostCallRecord;

CallNumber CallLog::write(HostCallRecord record, const char* function, const format::HostCallLists& lists) {
  if (last_ == UINT32_MAX) fail("--sanitize follows at most {} calls", last_);
  Id& name = names_[function];
  if (name == 0) name = recorder().name_id(function);
  record.function = name;
  record.number = ++last_;
  pack_host_call(record, lists, packed_);
  recorder().append(format::Payload(HostCallRecord::kType, packed_));
  return last_;
}

void CallLog::check_guards(const char* function, Id stack, CallNumber command) {
  for (const MemoryGuards::Breach& breach : guards_.breaches) {
    const CallNumber about = breach.command != 0 ? breach.command : command;
    const format::MemoryUse use{{breach.memory, 0, 1}};
    if (about == 0) continue;
    write({.kind = breach.kind,
           .flags = static_cast<uint8_t>(breach.is_unmapped ? HostCallRecord::kIsUnmapped : 0),
           .stack = stack},
          function, {.waits = {&about, 1}, .uses = {&use, breach.memory != 0 ? 1U : 0U}});
  }
  guards_.breaches.clear();
  if (guards_.has_buffers_to_renew() && being_enqueued_ == 0 && Queue::are_all_idle())
    guards_.renew_buffers();
}

void CallLog::learn(const char* function, std::span<const cl_event> events) {
  const Id stack = current_stack();
  const std::lock_guard lock(mutex_);
  std::vector<CommandRef> commands;
  for (cl_event event : events) {
    const CommandRef* const known = order_.find(event);
    if (known == nullptr) return learn_all_locked(function, stack);
    if (known->queue != 0) commands.push_back(*known);
  }
  // Latest first, since it often stands for the others.
  std::ranges::sort(commands, std::greater(), &CommandRef::number);
  std::vector<CallNumber> news;
  for (const CommandRef& command : commands) {
    if (order_.is_complete(command)) continue;
    order_.complete(command);
    news.push_back(command.number);
  }
  if (news.empty()) return;
  write({.kind = HostCallKind::kWait, .stack = stack}, function, {news});
  guards_.check_completed(order_);
  check_guards(function, stack);
}

void CallLog::learn_all(const char* function) {
  const Id stack = current_stack();
  const std::lock_guard lock(mutex_);
  learn_all_locked(function, stack);
}

void CallLog::learn_all_locked(const char* function, Id stack) {
  order_.complete_all(write(
      {.kind = HostCallKind::kWait, .flags = HostCallRecord::kAfterEverything, .stack = stack}, function));
  guards_.check_completed(order_);
  check_guards(function, stack);
}

CommandRef CallLog::last_of(const Queue& queue) {
  const std::lock_guard lock(mutex_);
  return order_.last_of(queue.id);
}

void CallLog::learn_through(const char* function, const CommandRef& last) {
  if (last.number == 0) return;
  const Id stack = current_stack();
  const std::lock_guard lock(mutex_);
  order_.complete(last, true);
  write({.kind = HostCallKind::kWait, .queue = last.queue, .stack = stack}, function, {{&last.number, 1}});
  guards_.check_completed(order_);
  check_guards(function, stack);
}

void CallLog::add_user_event(cl_event event) {
  const std::lock_guard lock(mutex_);
  order_.name(event, order_.add_user_event(write({.kind = HostCallKind::kUserEvent}, "clCreateUserEvent")));
}

void CallLog::note_set(const char* function, cl_event user_event) {
  const Id stack = current_stack();
  const std::lock_guard lock(mutex_);
  const CommandRef* const known = order_.find(user_event);
  if (known == nullptr || known->queue != 0 || order_.is_complete(*known)) return;
  guards_.check_before_user_event(order_);
  order_.note_set(*known);
  write({.kind = HostCallKind::kSignal, .stack = stack}, function, {{&known->number, 1}});
  check_guards(function, stack);
}

void CallLog::retain(cl_event event) {
  const std::lock_guard lock(mutex_);
  order_.retain(event);
}

void CallLog::release(cl_event event) {
  const std::lock_guard lock(mutex_);
  order_.release(event);
}

void CallLog::note_new(const std::shared_ptr<Memory>& memory) {
  // The rows of an image leave gaps that are the application's, and SVM has rules of its own.
  if (memory->record.kind != format::MemoryKind::Buffer || memory->parent || memory->host_address == 0 ||
      memory->is_shared_with_host || memory->limit || pointers().containing(memory->host_address))
    return;
  const std::lock_guard lock(mutex_);
  guards_.add_buffer(memory);
}

void CallLog::note_release(const Memory& memory) {
  const std::lock_guard lock(mutex_);
  guards_.forget(memory);
  check_guards("clReleaseMemObject", 0);
}

void CallLog::note_free(const char* function, const Memory& allocation) {
  const Id stack = current_stack();
  const format::MemoryUse use{{allocation.id, 0, allocation.record.size},
                              format::MemoryUse::kWrites | format::MemoryUse::kFrees};
  const std::lock_guard lock(mutex_);
  guards_.forget(allocation);
  // The free is the finding, and what comes to stand at that address is none.
  guards_.expect_writes({0, allocation.record.address, allocation.record.size});
  write({.kind = HostCallKind::kFree, .stack = stack}, function, {.uses = {&use, 1}});
  check_guards(function, stack);
}

void CallLog::note_exit() {
  const std::lock_guard lock(mutex_);
  guards_.check_at_exit();
  ++being_enqueued_;  // so that no buffer is hashed again
  check_guards("exit", 0);
}

}  // namespace clc::layer
