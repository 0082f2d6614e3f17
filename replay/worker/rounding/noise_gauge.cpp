#include "replay/worker/rounding/noise_gauge.hpp"

#include <cmath>

#include "probe/runtime/noise.h"

namespace clc::replay {
namespace {

constexpr uint32_t kMostLoudRuns = 32;
// Of the numbers that rounding accounts for, a loud run leaves no more than this share beyond their reach.
constexpr double kMissedShare = 0.8;

// By Chernoff's bound, the chance of so many is under 1 in 8,000.
bool is_too_many(double left, double expected) {
  return left > expected && left * std::log(left / expected) - (left - expected) > 9;
}

// An exact operation may become one that rounds. That must not reach from one whole number to the next.
bool may_be_off_though_exact(const Doubt& doubt) {
  return (doubt.scalar == Scalar::kF32 || doubt.scalar == Scalar::kF64) &&
         default_rtol(doubt.scalar) * magnitude_of(doubt.scalar, doubt.expected.data()) < 1;
}

// Many numbers tell their noise in few runs.
uint32_t quiet_runs_for(const Weighing& found, size_t doubts) {
  const bool are_few = doubts < 64;
  return found.noise_ratio <= kLargestNoiseRatio / 2 && (!are_few || found.jumps == 0) ? 2 : are_few ? 16 : 6;
}

}  // namespace

NoiseGauge::NoiseGauge(NoisyRuns& runs, std::span<JudgedRange> ranges)
    : runs_(runs), ranges_(ranges), origins_(count_doubts(ranges)) {
  seconds_per_run_ =
      runs.run({}, visiting_doubts(ranges, [this](Doubt& doubt, size_t index, const std::byte* value) {
                 std::memcpy(origins_[index].data(), value, size_of(doubt.scalar));
               }));
}

void NoiseGauge::run(const NoiseSetting& setting, const MoveVisitor& visit) {
  runs_.run(setting, visiting_doubts(ranges_, [&](Doubt& doubt, size_t index, const std::byte* value) {
              const double moved = distance_between(doubt.scalar, origins_[index].data(), value);
              doubt.note_changed_bits(origins_[index].data(), value);
              // A number that noise turns into none says nothing; but a NaN may get other bits.
              visit(doubt, index,
                    std::isfinite(moved) || std::isnan(magnitude_of(doubt.scalar, doubt.expected.data()))
                        ? moved
                        : 0);
            }));
}

void NoiseGauge::run_quiet(uint32_t freedoms) {
  ++quiet_runs_;
  run({1, freedoms},
      [this](Doubt& doubt, size_t, double moved) { doubt.note_quiet_run(moved, quiet_runs_); });
}

void NoiseGauge::run_loud(uint32_t freedoms) {
  run({kLoudAmplitude, freedoms}, [](Doubt& doubt, size_t, double moved) { doubt.note_loud_run(moved); });
}

// It may flip any index, so it shows only which numbers an operation made.
void NoiseGauge::run_moving_exact_results(uint32_t freedoms) {
  run({kLoudAmplitude, freedoms | CLC_EXACT_TOO}, [](Doubt& doubt, size_t, double moved) {
    if (moved > 0 && !doubt.is_large(moved) && may_be_off_though_exact(doubt))
      doubt.reach = std::max(doubt.reach, doubt.step());
  });
}

bool NoiseGauge::may_all_strays_be_exact_results() {
  bool may_be = true;
  for_each_doubt([&](Doubt doubt, size_t) {
    if (may_be_off_though_exact(doubt)) doubt.reach = std::max(doubt.reach, doubt.step());
    may_be &= doubt.is_within_reach();
  });
  return may_be;
}

void NoiseGauge::for_each_doubt(const std::function<void(Doubt&, size_t)>& visit) {
  size_t index = 0;
  for (JudgedRange& judged : ranges_) {
    for (Doubt& doubt : judged.doubts) visit(doubt, index++);
  }
}

void NoiseGauge::forget() {
  quiet_runs_ = 0;
  for_each_doubt([](Doubt& doubt, size_t) {
    doubt.reach = doubt.noise = 0;
    doubt.still_bits = Doubt().still_bits;
  });
}

Weighing NoiseGauge::weigh_all() const {
  Weighing all;
  for (const JudgedRange& judged : ranges_) {
    const Weighing own = weigh(judged.doubts);
    all.strays += own.strays;
    all.jumps += own.jumps;
    all.noise_ratio = std::max(all.noise_ratio, own.noise_ratio);
  }
  return all;
}

bool NoiseGauge::explains(uint32_t freedoms) {
  forget();
  run_quiet(freedoms);
  double expected_strays = INFINITY;
  double last_strays = INFINITY;
  bool moves_exact_results = false;
  for (uint32_t loud_runs = 0;;) {
    const Weighing found = weigh_all();
    const auto strays = static_cast<double>(found.strays);
    if (found.strays > 0) {
      if (loud_runs >= 2 && !moves_exact_results && strays > kMissedShare * last_strays &&
          may_all_strays_be_exact_results()) {
        moves_exact_results = true;
        expected_strays = INFINITY;
      }
      last_strays = strays;
      if (loud_runs == kMostLoudRuns ||
          (loud_runs >= 2 && (is_lost(ranges_) || is_too_many(strays, expected_strays))))
        return false;
      expected_strays = kMissedShare * std::min(expected_strays, strays);
      moves_exact_results ? run_moving_exact_results(freedoms) : run_loud(freedoms);
      ++loud_runs;
    } else if (quiet_runs_ < quiet_runs_for(found, origins_.size())) {
      run_quiet(freedoms);
    } else {
      return found.passes();
    }
  }
}

// A driver may get the probed kernel wrong, and its movements then say nothing.
void NoiseGauge::require_faithful_probes() {
  size_t astray = 0;
  for_each_doubt([&](Doubt& doubt, size_t index) {
    const double distance =
        std::min(distance_between(doubt.scalar, origins_[index].data(), doubt.expected.data()),
                 distance_between(doubt.scalar, origins_[index].data(), doubt.actual.data()));
    astray += distance > doubt.reach && doubt.is_large(distance) ? 1 : 0;
  });
  if (4 * astray > origins_.size()) cannot_run_here("it gives a different result when it is instrumented");
}

// A race or the order of atomics moves numbers too, and is no rounding. Returns whether it does.
bool NoiseGauge::forget_what_chance_moves() {
  bool has_large_error = false;
  for_each_doubt([&](Doubt& doubt, size_t) { has_large_error |= doubt.is_large(doubt.error()); });
  bool is_unsteady = false;
  if (has_large_error)
    run({}, [&](Doubt& doubt, size_t, double moved) { is_unsteady |= doubt.is_large(moved); });
  for_each_doubt([&](Doubt& doubt, size_t) {
    if (is_unsteady && doubt.is_large(doubt.error())) doubt.reach = doubt.noise = 0;
  });
  return is_unsteady;
}

std::vector<std::string> NoiseGauge::sources_that_move(const std::vector<bool>& chosen, uint32_t freedoms) {
  std::vector<std::pair<size_t, std::string>> scores;
  for (const probe::NoiseSource& source : runs_.sources()) {
    if (freedoms != 0 || source.name != probe::kDenormalsSource) scores.emplace_back(0, source.name);
  }
  if (scores.size() == 1) return {scores.front().second};
  for (auto& each : scores) {
    run({kLoudAmplitude, freedoms, each.second}, [&](Doubt& doubt, size_t index, double moved) {
      each.first += chosen[index] && 2 * moved >= doubt.error() ? 1 : 0;
    });
  }
  std::ranges::stable_sort(scores, std::greater(), &decltype(scores)::value_type::first);
  std::vector<std::string> names;
  for (const auto& [score, name] : scores) {
    if (score > 0 && 4 * score >= scores.front().first) names.push_back(name);
  }
  return names;
}

std::optional<AllowedFor> NoiseGauge::decide() {
  const bool is_foreign = runs_.is_between_devices();
  const bool is_usual = explains(0);
  const uint32_t freedoms = is_usual ? 0 : runs_.freedoms_for_verdict();
  const bool has_strays = weigh_all().strays > 0;
  std::vector<bool> chosen(origins_.size());
  for_each_doubt([&](Doubt& doubt, size_t index) {
    chosen[index] = is_usual ? is_foreign : !has_strays || !doubt.is_within_reach();
  });
  const bool passes = is_usual || (freedoms != 0 && explains(freedoms));
  require_faithful_probes();
  if (!passes) return std::nullopt;
  if (forget_what_chance_moves() || is_lost(ranges_) || std::ranges::count(chosen, true) == 0)
    return std::nullopt;
  return AllowedFor{sources_that_move(chosen, freedoms), (freedoms & CLC_FOREIGN) != 0};
}

void NoiseGauge::measure_all(uint32_t freedoms) {
  forget();
  for (uint32_t run = 0; run < kRunsForAll; ++run) run % 4 == 0 ? run_quiet(freedoms) : run_loud(freedoms);
  for (uint32_t run = 0; run < kRunsForAll / 4; ++run) run_moving_exact_results(freedoms);
  // Unlike a verdict, it cannot wait for a large error to ask about chance.
  run({}, [](Doubt& doubt, size_t, double moved) {
    if (doubt.is_large(moved)) cannot_run_here("its result varies from run to run");
  });
}

}  // namespace clc::replay
