#pragma once

#include <map>
#include <unordered_map>

#include "format/schema/host_calls.hpp"
#include "icd_layer/objects/queue.hpp"

namespace clc::layer {

using format::CallNumber;

// A command, or with no queue, a user event.
struct CommandRef {
  CallNumber number = 0;
  Id queue = 0;
  // 1 + how many user events had been set, if it was then waiting for one. Until the next, it cannot begin.
  uint32_t held_at = 0;
};

// How a command stands to the others of its queue, if that is out of order.
enum class Fence : uint8_t { kNone, kMarker, kBarrier };

// Which commands the application knows to be complete: by what it has waited for, and by the order that
// OpenCL guarantees. How far the device has got plays no part. Not thread-safe.
class KnownOrder {
 public:
  struct Placed {
    CommandRef command;
    bool is_after_queue = false;
  };
  // `waits` comes back with the queue's barrier, and without what is known to be complete.
  Placed add_command(CallNumber number, const Queue& queue, Fence fence, std::vector<CommandRef>& waits);
  CommandRef add_user_event(CallNumber number);
  void note_set(const CommandRef& user_event);

  CommandRef last_of(Id queue);
  bool is_complete(const CommandRef& command);
  bool is_held(const CommandRef& command) const { return command.held_at == sets_ + 1; }
  // With all that it follows, or with all before it in its queue.
  void complete(const CommandRef& command, bool with_queue = false);
  void complete_all(CallNumber through);

  // The application's events. Null for one whose making the layer did not see.
  const CommandRef* find(cl_event event) const;
  void name(cl_event event, const CommandRef& command) { events_[event] = {command, 1}; }
  void retain(cl_event event);
  void release(cl_event event);

 private:
  struct Pending {
    std::vector<CommandRef> waits;
    bool is_after_queue = false;
  };
  struct QueueState {
    CommandRef last;
    CommandRef barrier;
    CallNumber complete_through = 0;
    bool is_in_order = true;
    std::map<CallNumber, Pending> pending;  // in order, only those that wait for others
  };
  struct Named {
    CommandRef command;
    uint32_t references = 0;
  };

  std::unordered_map<Id, QueueState> queues_;
  std::unordered_map<cl_event, Named> events_;
  std::set<CallNumber> unset_;
  uint32_t sets_ = 0;
  CallNumber complete_through_ = 0;
};

}  // namespace clc::layer
