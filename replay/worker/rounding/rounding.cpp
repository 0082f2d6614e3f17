#include "replay/worker/rounding/rounding.hpp"

#include "replay/worker/rounding/noise_gauge.hpp"
#include "replay/worker/rounding/nudging.hpp"

namespace clc::replay {

// What made the expected result says how much of it is rounding. An edit must not excuse itself.
std::vector<Variant> Rounding::witnesses() const {
  const Variant& variant = execution_.experiment.variant;
  std::vector<Variant> all{job_.witness.value_or(job_.expected.empty() ? Variant() : variant)};
  if (!job_.expected_arguments.empty()) all = {{.arguments = variant.arguments}};
  // The captured work-group may be too large for this device.
  if (!variant.local.empty() || variant.driver_picks_local) all.push_back(variant.with_captured_program());
  return all;
}

const format::Device* Rounding::foreign_device() const {
  const format::Device* const origin =
      job_.expected.empty() ? &execution_.chain.process.device_of(execution_.workload.first_launch())
      : job_.origin         ? &*job_.origin
                            : nullptr;
  return origin != nullptr && !execution_.session.device.info.is(*origin) ? origin : nullptr;
}

bool Rounding::attempt(const std::function<void()>& perturbed_runs) {
  Session& session = execution_.session;
  obstacle_.clear();
  session.activity.is_perturbed = true;
  try {
    perturbed_runs();
  } catch (const Refusal& refusal) {
    if (session.device.fault() != CL_SUCCESS) throw;
    obstacle_ = refusal.evidence.reason();
  }
  session.activity.is_perturbed = false;
  session.activity.limit = 0;
  return obstacle_.empty();
}

Standard Rounding::standard_for(const Standard& given) {
  if (job_.measures_rounding && !probes_ && obstacle_.empty())
    attempt([this] { probes_.emplace(execution_, witnesses().front(), foreign_device()); });
  if (!uses_noise() || !given.with_noise(false).is_noise_asked()) return given;
  if (!probes_) throw NoNoise{obstacle_};
  return given.with_noise(probes_->habits().has_data_in_padding());
}

void Rounding::measure(std::span<JudgedRange> ranges) {
  run_perturbed(ranges);
  if (job_.expected_arguments.empty() || !uses_noise()) return;
  // What the user computed was rounded too.
  for (JudgedRange& judged : ranges) {
    for (Doubt& doubt : judged.doubts)
      doubt.reach = std::max(doubt.reach, is_floating(doubt.scalar) ? doubt.step() : 0);
  }
}

void Rounding::run_perturbed(std::span<JudgedRange> ranges) {
  if (!job_.measures_rounding || count_doubts(ranges) == 0 ||
      (uses_noise() && probes_ && probes_->sources().empty()))
    return;
  has_measured_in_vain_ = std::ranges::none_of(witnesses(), [&](const Variant& witness) {
    return attempt([&] {
      if (!uses_noise()) return measure_by_nudging(execution_, witness, ranges);
      NoisyRuns runs(execution_, witness, foreign_device());
      allowed_for_ = NoiseGauge(runs, ranges).decide();
    });
  });
  if (has_measured_in_vain_ && uses_noise()) throw NoNoise{obstacle_};
}

void Rounding::add_caveats(std::span<const JudgedRange> ranges, Evidence& evidence) const {
  if (has_measured_in_vain_ && evidence.status() == Status::kMismatch)
    evidence.add(RoundingUnmeasured{obstacle_});
  if (allowed_for_) evidence.add(*allowed_for_);
  const auto vague =
      std::ranges::find_if(ranges, [](const JudgedRange& each) { return each.comparison.is_vague; });
  if (vague != ranges.end()) evidence.add(AllowanceTooWide{vague->check.range.name});
  const auto wanted_noise = [](const JudgedRange& each) {
    return holds_floats(*each.standard.type) && each.comparison.differing > 0 &&
           each.standard.with_noise(false).is_noise_asked();
  };
  if (!job_.why_no_noise.empty() && job_.measures_rounding && std::ranges::any_of(ranges, wanted_noise))
    evidence.add(JudgedByNudging{job_.why_no_noise});
}

}  // namespace clc::replay
