#pragma once

#include "icd_layer/host_calls/call_log.hpp"
#include "icd_layer/objects/launch.hpp"
#include "icd_layer/objects/transfer.hpp"

namespace clc::layer {

// One call that enqueues, under --sanitize, from before the driver sees it until the application has its
// answer.
class WatchedCommand {
 public:
  WatchedCommand(const char* function, Queue& queue, WaitList waits, const cl_event* event);
  WatchedCommand(const WatchedCommand&) = delete;
  WatchedCommand& operator=(const WatchedCommand&) = delete;
  ~WatchedCommand();

  // The one that this thread is in, if any.
  static WatchedCommand* current() { return current_; }

  // Each of these comes before the driver's call.
  [[gnu::noinline]] void add_launch(const Launch& launch, uint64_t serial, Id stack);
  void add_transfer(const Transfer& transfer);
  void add_free(const Memory& allocation);
  // It may use any memory, or run the application's code.
  void add_unknown_work();
  // So may one whose wait list is unknown, too, wait for anything.
  void add_unknown_order();

  // Once the driver has accepted it.
  void note_transfer(uint64_t serial) { record_.transfer = serial + 1; }
  void finish(const void* mapped = nullptr);

  Fence fence = Fence::kNone;

 private:
  void add_reached(const KernelState& kernel);
  void prepare_memory(Memory& memory, bool may_write, bool is_overwritten = false);
  void add_transfer_uses(const Transfer& transfer);
  bool bring_to_end();
  void guard_transfer(const CommandRef& command, bool has_ended, std::optional<uint64_t> hash);
  void guard_map(const CommandRef& command, const void* mapped, bool has_ended);

  static inline thread_local WatchedCommand* current_ = nullptr;

  CallLog& log_ = call_log();
  const char* const function_;
  Queue& queue_;
  const WaitList waits_;
  const cl_event* const event_;
  WatchedCommand* const outer_ = std::exchange(current_, this);
  format::HostCallRecord record_;
  const Transfer* transfer_ = nullptr;
  uint64_t only_launch_ = 0;  // spares most launches an allocation
  size_t launch_count_ = 0;
  std::vector<uint64_t> launches_;
  std::vector<format::MemoryUse> uses_;
  std::vector<MemoryGuards::Breach> breaches_;
  bool is_counted_ = false;  // among those being enqueued
};

}  // namespace clc::layer
