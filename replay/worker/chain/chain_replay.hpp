#pragma once

#include "replay/worker/chain/chain_storage.hpp"
#include "replay/worker/kernel_setup.hpp"

namespace clc::replay {

// A chain, with its memory laid out on the device. Failures throw Refusal.
class ChainReplay {
 public:
  using Kernels = std::vector<ReadyKernel>;  // one for each launch

  struct Watcher {
    std::function<void(const CapturedLaunch&, const KernelSetup&, const ReadyKernel&)> before_launch;
    std::function<void(const ChainStep&)> after_step;
  };

  ChainReplay(Session& session, const ChainSpan& span, const Experiment& experiment);
  ChainReplay(const ChainReplay&) = delete;
  ChainReplay& operator=(const ChainReplay&) = delete;
  ~ChainReplay();

  // The variant applies to the span's launches of the changed kernels.
  Kernels prepare(const Variant& variant) const;
  // From the starting memory, and waits after each step. The watcher sees nothing of the lead-in.
  void run_stepwise(Kernels& kernels, const Watcher& watcher);
  // From the starting memory, and waits only where the application did. Returns the span's nanoseconds.
  double run_timed(const Kernels& kernels);

  Session& session;
  const Chain chain;
  const ChainStorage storage;

 private:
  void load();
  void enqueue_transfer(const ChainStep& step);
  void finish() const;

  const ChainSpan span_;
  const Experiment& experiment_;
  std::deque<KernelSetup> setups_;
  // What the host writes, by content, offset in it, size and alignment.
  std::map<std::array<uint64_t, 4>, std::vector<std::byte>> written_;
  std::vector<std::byte> read_;
};

Measurement measure_chain(ChainReplay& replay, const Experiment& experiment);

}  // namespace clc::replay
