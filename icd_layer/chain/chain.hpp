#pragma once

#include "icd_layer/chain/members.hpp"

namespace clc::layer {

inline bool makes_chains() { return options().snapshots == Options::Snapshots::kChain; }

// A queue that only the layer uses, so that what it reads waits behind none of the application's commands.
class SideQueue {
 public:
  // Throws Error.
  SideQueue(const Api& api, const Memory& memory, cl_device_id device);
  const Queue& get() const { return queue_; }

 private:
  OwnQueue handle_;
  Queue queue_;
};

// The chain of --snapshot chain. It begins and ends behind the gate, with no command under way. So memory
// that none of its commands has used yet is at rest, and can be read while the device works on.
class Chain {
 public:
  // It does not open while this thread has a Command.
  bool is_open() const { return is_open_; }
  // Whether transfers and waits are to be recorded for a sequence: in a chain, or after a snapshot.
  bool is_followed() const { return is_open_ || is_after_snapshot_.load(std::memory_order_relaxed); }

  // Before any command, if every launch will be chosen.
  void begin_with_process();
  // Waits for the device. Throws Error if it must not, or that takes too long.
  void begin(const Gate::Closure& closure);
  // Stores the final memory, if it may wait for the device.
  [[gnu::noinline]] void end(const Gate::Closure& closure);
  // Likewise, from outside the gate, before a command that will be in no chain.
  void end() {
    if (is_open_) end(Gate::Closure());
  }
  void end_at_exit();
  // For something that a chain cannot hold. What it has so far stays good.
  void abandon(const std::string& reason);

  // Before a command's memory is first used. Throws Error. What is `overwritten` whole need not be read.
  void store_first_use(const Queue& queue, const std::shared_ptr<Memory>& view, bool overwritten = false);
  // Its final memory is stored once the device is at rest, and it lives on until then. Not if the application
  // `could_tell`: it is then waited for, or failing that, lost.
  void store_before_release(Memory& memory, bool could_tell = false);
  // That storing. It waits for the device only if much has been released, or if it `must_go` now.
  void store_released(bool must_go = false);
  void before_context_goes(cl_context context);

  void note_launch(format::Choice choice);
  void note_command() { has_commands_ = true; }
  void note_wait();

 private:
  void open();
  void store_results();
  void store_kept();
  bool holds(const Memory& view) const;

  std::atomic<bool> is_open_ = false;
  std::atomic<bool> is_after_snapshot_ = false;
  std::atomic<bool> has_commands_ = false;  // since the last wait
  std::atomic<uint64_t> number_ = 0;
  std::once_flag first_context_;
  std::mutex first_use_mutex_;
  Patience patience_;
  Members members_;
  std::atomic<bool> has_lost_memory_ = false;
};

inline Chain& chain() { return per_process<Chain>(); }

}  // namespace clc::layer
