#include "replay/worker/rounding/noisy_runs.hpp"

#include <random>

#include "probe/runtime/noise.h"
#include "replay/worker/sanitizer/probed_kernel.hpp"

namespace clc::replay {
namespace {

probe::Request noise_request(const CapturedLaunch& launch) {
  constexpr uint64_t kLongNs = 2'000'000;
  return {.scope = probe::Scope::kNoise,
          .samplers = samplers_of(launch),
          .runs_long = launch.launch.timing.device_ns() > kLongNs};
}

cl_uint mask_for(const std::vector<probe::NoiseSource>& sources, const std::string& only) {
  if (only.empty()) return UINT32_MAX;
  const auto found = std::ranges::find(sources, only, &probe::NoiseSource::name);
  return found == sources.end() ? 0 : 1U << std::min<size_t>(found - sources.begin(), CLC_LAST_SOURCE);
}

// A capture before format 1.7 has 0 for all.
bool flushes(uint64_t configuration) { return configuration != 0 && (configuration & CL_FP_DENORM) == 0; }

}  // namespace

NoisyRuns::NoisyRuns(Execution& execution, Variant witness, const format::Device* foreign)
    : execution_(execution), witness_(std::move(witness)), foreign_(foreign) {
  std::set<const format::Kernel*> seen;
  for (const CapturedLaunch& launch : execution.chain.launches) {
    if (!seen.insert(&launch.kernel).second || execution.variant_of(launch, witness_).is_left_out) continue;
    require_own_start(execution, launch);
    const probe::Probed& probed = probed_for(launch);
    habits_.add(probed.habits);
    for (const probe::NoiseSource& source : probed.sources) {
      const auto known = std::ranges::find(sources_, source.name, &probe::NoiseSource::name);
      if (known == sources_.end()) {
        sources_.push_back(source);
      } else {
        known->is_loose |= source.is_loose;
        known->sites += source.sites;
      }
    }
  }
}

BuildOrder NoisyRuns::order_for(const CapturedLaunch& launch) const {
  return {*launch.program, launch.process.device_of(launch.launch), launch.kernel.name,
          execution_.variant_of(launch, witness_), execution_.experiment.source};
}

const probe::Probed& NoisyRuns::probed_for(const CapturedLaunch& launch) const {
  return execution_.session.probed_programs.rewritten(order_for(launch), noise_request(launch));
}

bool NoisyRuns::keeps_approximations(const Variant& edit) const try {
  const NoisyRuns edited(execution_, edit, foreign_);
  return std::ranges::all_of(sources_, [&](const probe::NoiseSource& each) {
    return !each.is_loose || std::ranges::count(edited.sources_, each) > 0;
  });
} catch (const Refusal&) {
  return false;
}

uint32_t NoisyRuns::freedoms(bool between_devices) const {
  // Drivers flush floats whatever they report.
  uint32_t freedoms = between_devices ? CLC_FOREIGN | CLC_FLUSHES_FLOAT : 0;
  const format::Device& here = execution_.session.device.info.record;
  for (const format::Device* device : {&here, foreign_}) {
    if (device == nullptr) continue;
    freedoms |= (flushes(device->half_fp_config) ? CLC_FLUSHES_HALF : 0) |
                (flushes(device->single_fp_config) ? CLC_FLUSHES_FLOAT : 0) |
                (flushes(device->double_fp_config) ? CLC_FLUSHES_DOUBLE : 0);
  }
  for (const probe::NoiseSource& source : sources_) {
    if (!source.is_loose) continue;
    freedoms |= source.name == probe::kDenormalsSource
                    ? CLC_FLUSHES_HALF | CLC_FLUSHES_FLOAT | CLC_FLUSHES_DOUBLE
                    : CLC_MEASURED | CLC_RELAXED;
  }
  return freedoms;
}

uint32_t NoisyRuns::freedoms_for_verdict() const {
  const Variant& judged = execution_.experiment.variant;
  const uint32_t all = freedoms(is_between_devices());
  const bool has_same_errors = !is_between_devices() && (all & CLC_MEASURED) != 0 &&
                               judged.changes_program() && judged != witness_ && keeps_approximations(judged);
  return has_same_errors ? all & ~CLC_MEASURED : all;
}

double NoisyRuns::run(const NoiseSetting& setting, std::function<void(const ChainStep&)> after_step) {
  // Noise may keep an iteration from converging.
  constexpr double kLeastPatience = 2;
  constexpr double kSlowdownAllowed = 50;
  Session& session = execution_.session;
  const cl_uint seed = std::mt19937(++runs_)();
  std::map<const BuiltKernel*, cl_uint> masks;  // of those with noise
  const auto tell = [&](const BuiltKernel& kernel, const CapturedLaunch& launch, uint32_t amplitude) {
    if (!masks.contains(&kernel)) return;
    const cl_uint4 told{{seed, amplitude, masks[&kernel], setting.freedoms}};
    check(clSetKernelArg(kernel.handle.get(), launch.arguments.size(), sizeof told, &told),
          "take the instrumentation's random seed");
  };
  const auto make = [&](std::deque<BuiltKernel>& into, const CapturedLaunch& launch,
                        bool anew) -> BuiltKernel* {
    session.activity.enter(Stage::kBuilding);
    const std::vector<probe::NoiseSource>& sources = probed_for(launch).sources;
    if (sources.empty()) return nullptr;
    const cl_uint mask = mask_for(sources, setting.only);
    BuiltKernel& kernel =
        into.emplace_back(session.probed_programs.get(order_for(launch), noise_request(launch), anew).handle,
                          launch.kernel.name);
    masks[&kernel] = mask;
    // On one device, what comes before the first judged launch is the same on both sides.
    tell(kernel, launch, is_between_devices() ? setting.amplitude : 0);
    return &kernel;
  };
  Execution::Kernels kernels = execution_.prepare(witness_, make);
  session.activity.limit = runs_ == 1 ? 0 : kLeastPatience + kSlowdownAllowed * first_seconds_;
  double seconds = 0;
  execution_.run(
      kernels,
      {.before_launch =
           [&](const ReadyLaunch& launch) { tell(launch.kernel, launch.captured, setting.amplitude); },
       .after_launch = [&](const ReadyLaunch&, RunTime time) { seconds += 1e-9 * time.best_ns(); },
       .after_step = std::move(after_step)});
  session.activity.limit = 0;
  if (runs_ == 1) first_seconds_ = seconds;
  return seconds;
}

}  // namespace clc::replay
