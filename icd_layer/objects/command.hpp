#pragma once

#include "icd_layer/objects/queue.hpp"

namespace clc::layer {

// One of the application's commands on its way into a queue. Every enqueue takes this path, and nothing else
// can have a queue watch an event. Construction waits at the gate, and no direct snapshot begins until the
// object is gone and what it submitted has ended. A marker or a barrier need submit nothing through it: a
// snapshot waits for those through its own queue and wait list. A thread must not hold two, or the second
// could wait for a snapshot that waits for the first.
class Command {
 public:
  enum class Writes : uint8_t {
    kNamedMemory,  // or none: the hook counts its writes on the allocations
    kAnyMemory,
    kAsHostCode,  // any memory, from a function of the application's, which is a hazard until it returns
  };

  Command(Queue& queue, Writes writes)
      : queue_(queue),
        hazard_(writes == Writes::kAsHostCode ? Hazard::host_code() : Hazard()),
        pass_(queue.calls_, [&queue] { queue.note_use(); }) {
    if (writes != Writes::kNamedMemory) gate().note_unseen_writes();
  }

  // `call` hands the command to the driver, with a place for its event, whether or not the application gave
  // one. If the driver takes it, `accepted` gets the event and returns a Watch. Returns the driver's answer.
  template <typename Call, typename Accepted>
  cl_int submit(cl_event* applications, const Call& call, const Accepted& accepted) {
    cl_event own = nullptr;
    const cl_int status = call(applications != nullptr ? applications : &own);
    if (status != CL_SUCCESS) return status;
    Event event = applications != nullptr ? Event::retain(queue_.api, *applications) : Event(queue_.api, own);
    Watch watch = accepted(std::as_const(event));
    if (hazard_) watch.hold(std::move(hazard_));
    queue_.watch(std::move(event), std::move(watch));
    return status;
  }

  // For a read that a snapshot has queued around the command. Events are harvested in the order given.
  void watch_read(const Event& read, Watch::Ending ending) {
    queue_.watch(read.share(), Watch::then(std::move(ending)));
  }

 private:
  Queue& queue_;
  Hazard hazard_;  // before the pass, since it waits at the gate itself
  const Gate::Pass pass_;
};

}  // namespace clc::layer
