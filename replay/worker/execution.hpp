#pragma once

#include <deque>

#include "replay/worker/ready_launch.hpp"
#include "replay/worker/starting_memory.hpp"

namespace clc::replay {

// A workload, with its memory laid out on the device. A launch is a chain of one. Failures throw Refusal.
class Execution {
 public:
  struct Kernels {
    std::deque<BuiltKernel> built;
    std::deque<std::optional<ReadyLaunch>> launches;  // none for one that is left out
  };
  // Adds a kernel in place of the plain one, or returns null. `anew` is as for BuiltKernel.
  using KernelMaker =
      std::function<BuiltKernel*(std::deque<BuiltKernel>& into, const CapturedLaunch&, bool anew)>;
  // It sees nothing of the lead-in.
  struct Watcher {
    std::function<void(const ReadyLaunch&)> before_launch;
    std::function<void(const ReadyLaunch&, RunTime)> after_launch;
    std::function<void(const ChainStep&)> after_step;
    std::function<void(ReadyLaunch&)> in_place_of_launch;
    uint64_t last_launch = UINT64_MAX;
  };

  Execution(Session& session, const Workload& workload, const Experiment& experiment,
            bool needs_outputs = false);
  Execution(const Execution&) = delete;
  Execution& operator=(const Execution&) = delete;
  ~Execution();

  // The variant applies to the workload's own launches of the kernels that it changes.
  Kernels prepare(const Variant& variant, const KernelMaker& make = {}) const;
  const Variant& variant_of(const CapturedLaunch& launch, const Variant& variant) const {
    return is_changed(launch) ? variant : as_captured_;
  }
  const Variant& variant_of(const CapturedLaunch& launch) const {
    return variant_of(launch, experiment.variant);
  }
  // From the starting memory, and waits after each step. Returns the launches' nanoseconds, on the host's
  // clock.
  double run(Kernels& kernels, const Watcher& watcher);

  // Back to where the workload's first launch begins. Since the last run(), start.keep_changed() must have
  // been called.
  void rewind(Kernels& kernels);
  // From there to the end, and waits only where the application did.
  RunTime run_timed(Kernels& kernels);

  // The memory that a step is judged by: a lone launch's regions, or else what it checks. Counted through the
  // whole run, they name the files of a kept result.
  std::vector<Area> exhibits(const ChainStep& step) const;
  // The index of the exhibit that holds one of the step's checks, and its offset there.
  std::pair<size_t, uint64_t> place_of(const ChainStep& step, const ChainCheck& check) const;

  Session& session;
  const Workload workload;
  const Experiment& experiment;
  const Chain chain;
  StartingMemory start;

 private:
  void naming(const CapturedLaunch& launch, const auto& work) const;
  const Chain& fit_for_device() const;
  bool is_changed(const CapturedLaunch& launch) const;
  void run_steps(Kernels& kernels, size_t end, const Watcher& watcher);
  void enter_step(size_t index);
  const std::byte* bytes_to_write(const ChainStep& step);
  void enqueue_transfer(const ChainStep& step);
  void finish() const;

  const Variant as_captured_;
  size_t launches_ = 0;  // in this run so far
  double launches_ns_ = 0;
  double own_seconds_ = 0;  // that a timed run has spent on what the application did not do
  // What the host writes, by content, offset in it, size and alignment.
  std::map<std::array<uint64_t, 4>, std::vector<std::byte>> written_;
  uint64_t written_size_ = 0;
  std::vector<std::byte> read_;
};

}  // namespace clc::replay
