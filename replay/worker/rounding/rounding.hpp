#pragma once

#include "replay/worker/rounding/judged_range.hpp"
#include "replay/worker/rounding/noisy_runs.hpp"

namespace clc::replay {

// Ends a verification, which then begins again without noise.
struct NoNoise {
  std::string why;
};

// Finds how much of a verification's differences is rounding. An exact result asks nothing of it. It may
// throw NoNoise.
class Rounding {
 public:
  Rounding(Execution& execution, const Verify& job) : execution_(execution), job_(job) {}

  // For a range that differs.
  Standard standard_for(const Standard& given);
  // Once one does.
  bool takes_tickets() const { return probes_ && probes_->habits().takes_tickets; }
  // Gives each doubt its reach. The memory on the device is then another.
  void measure(std::span<JudgedRange> ranges);
  // Once they are settled.
  void add_caveats(std::span<const JudgedRange> ranges, Evidence& evidence) const;

 private:
  bool uses_noise() const { return job_.measures_rounding && job_.why_no_noise.empty(); }
  std::vector<Variant> witnesses() const;
  const format::Device* foreign_device() const;
  void run_perturbed(std::span<JudgedRange> ranges);
  // Keeps why it could not, if so.
  bool attempt(const std::function<void()>& perturbed_runs);

  Execution& execution_;
  const Verify& job_;
  std::optional<NoisyRuns> probes_;
  std::string obstacle_;
  bool has_measured_in_vain_ = false;
  std::optional<AllowedFor> allowed_for_;
};

}  // namespace clc::replay
