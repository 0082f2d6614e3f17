#pragma once

#include "replay/worker/rounding/judged_range.hpp"
#include "replay/worker/rounding/noisy_runs.hpp"

namespace clc::replay {

// Gives doubts their reach and their noise. They move from where a run without noise puts them on this
// device, so that a driver's fault cannot excuse itself. Failures throw Refusal.
class NoiseGauge {
 public:
  NoiseGauge(NoisyRuns& runs, std::span<JudgedRange> ranges);

  // With as few runs as decide the verdict. Returns what accounts for a pass, where that needs saying.
  std::optional<AllowedFor> decide();
  // For any result that may come.
  void measure_all(uint32_t freedoms);
  static constexpr uint32_t kRunsForAll = 32;

  double seconds_per_run() const { return seconds_per_run_; }

 private:
  using MoveVisitor = std::function<void(Doubt& doubt, size_t index, double moved)>;

  void run(const NoiseSetting& setting, const MoveVisitor& visit);
  void run_quiet(uint32_t freedoms);
  void run_loud(uint32_t freedoms);
  void run_moving_exact_results(uint32_t freedoms);
  bool may_all_strays_be_exact_results();
  void for_each_doubt(const std::function<void(Doubt&, size_t)>& visit);
  void forget();
  Weighing weigh_all() const;
  bool explains(uint32_t freedoms);
  bool forget_what_chance_moves();
  void require_faithful_probes();
  std::vector<std::string> sources_that_move(const std::vector<bool>& chosen, uint32_t freedoms);

  NoisyRuns& runs_;
  const std::span<JudgedRange> ranges_;
  std::vector<std::array<std::byte, 8>> origins_;  // of each doubt
  uint32_t quiet_runs_ = 0;
  double seconds_per_run_ = 0;
};

}  // namespace clc::replay
