#pragma once

#include "replay/worker/execution.hpp"

namespace clc::replay {

// As probe/runtime/noise.h has it.
struct NoiseSetting {
  uint32_t amplitude = 0;
  uint32_t freedoms = 0;
  std::string only;  // the one source that moves; empty for all
};

// Runs a workload with noise in all of its kernels. Failures throw Refusal.
class NoisyRuns {
 public:
  // Builds nothing yet. `foreign` is the device that made the expected result, unless that is this one.
  NoisyRuns(Execution& execution, Variant witness, const format::Device* foreign);

  // Of all kernels together. Without sources, nothing rounds.
  const probe::Habits& habits() const { return habits_; }
  const std::vector<probe::NoiseSource>& sources() const { return sources_; }
  bool is_between_devices() const { return foreign_ != nullptr; }
  // All that the specification leaves open, beyond each operation's usual bound.
  uint32_t freedoms(bool between_devices) const;

  // For the result at hand. An edit that calls each approximate function as often has the same errors from
  // them.
  uint32_t freedoms_for_verdict() const;

  // Each has another seed. Returns its seconds.
  double run(const NoiseSetting& setting, std::function<void(const ChainStep&)> after_step);

 private:
  bool keeps_approximations(const Variant& edit) const;
  BuildOrder order_for(const CapturedLaunch& launch) const;
  const probe::Probed& probed_for(const CapturedLaunch& launch) const;

  Execution& execution_;
  const Variant witness_;
  const format::Device* const foreign_;
  probe::Habits habits_;
  std::vector<probe::NoiseSource> sources_;
  uint32_t runs_ = 0;
  double first_seconds_ = 0;
};

}  // namespace clc::replay
