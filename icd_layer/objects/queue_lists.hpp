#pragma once

#include "icd_layer/objects/queue.hpp"

namespace clc::layer {

// The process's queues, listed so that no harvest and no snapshot has to visit those that are idle.
class QueueLists {
 public:
  using List = std::vector<std::shared_ptr<Queue>>;

  void add(const std::shared_ptr<Queue>& queue);
  // For a queue that is being called.
  void enlist(Queue& queue);

  // The application can still reach a released queue through an event. It is kept until another is made.
  void keep_released(Queue& queue);

  List all();
  // Every queue that is being called or has commands in flight, and some that are idle. It keeps them alive.
  std::shared_ptr<const List> busy();
  void drop_idle();
  // Those whose calls have returned since the last time. For the holder of the gate.
  List take_unflushed();

  // Unfinished commands that the last harvest of all queues looked at, less what the calls since have earned.
  std::atomic<int64_t> debt = 0;
  // Commands in flight that a snapshot or a hazard waits for, in all queues.
  std::atomic<size_t> sequels = 0;

 private:
  // It forgets queues that are gone whenever it has doubled.
  struct WeakList {
    void add(std::weak_ptr<Queue> queue);
    List living() const;

    std::vector<std::weak_ptr<Queue>> queues;
    size_t next_sweep = 64;
  };

  BriefMutex mutex_;  // for all below
  WeakList all_;
  WeakList unflushed_;
  std::shared_ptr<const List> busy_ = std::make_shared<List>();
  List newly_busy_;
  std::set<std::shared_ptr<Queue>> released_;
};

inline QueueLists& queue_lists() { return per_process<QueueLists>(); }

}  // namespace clc::layer
