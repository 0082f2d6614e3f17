#include "replay/worker/chain/chain_verification.hpp"

#include <algorithm>

#include "common/base/text.hpp"
#include "launch/nudge.hpp"
#include "replay/worker/verdict.hpp"

namespace clc::replay {
namespace {

using Verdict = Comparison::Verdict;

// Past these, read-backs that differ are only counted: a wrong result spreads.
constexpr uint64_t kMostReadBacksShown = 3;

ChainPoint point_at(const CapturedLaunch& launch, const MemoryRange& range, std::string state) {
  return {launch.launch.number, launch.kernel.name, range.name, std::move(state)};
}

std::vector<ChainPoint> trace_chain(ChainReplay& replay, const Experiment& experiment) {
  std::vector<ChainPoint> trace;
  const auto hash_ranges = [&](const ChainStep& step) {
    if (step.launch == nullptr) return;
    for (const MemoryRange& range : step.launch->ranges) {
      if (experiment.rules.standard_for(step.launch->kernel.name, step.launch->arguments, range).ignored)
        continue;
      trace.push_back(
          point_at(*step.launch, range, hash128(replay.storage.read(area_of(range), 0, range.size())).hex()));
    }
  };
  ChainReplay::Kernels kernels = replay.prepare(experiment.variants.at(0));
  replay.run_stepwise(kernels, {.after_step = hash_ranges});
  return trace;
}

class ChainJudge {
 public:
  ChainJudge(ChainReplay& replay, const Experiment& experiment) : replay_(replay), experiment_(experiment) {}

  Outcome run() {
    ChainReplay::Kernels kernels = replay_.prepare(experiment_.variants.at(0));
    const double start = seconds_now();
    replay_.run_stepwise(kernels, {.after_step = [this](const ChainStep& step) { judge_step(step); }});
    const double run_ns = (seconds_now() - start) * 1e9;
    Outcome outcome =
        chain_.why_unverifiable.empty() ? verdict() : Outcome{Status::kUnverified, chain_.why_unverifiable};
    if (outcome.status == Status::kMismatch && !chain_.doubt.empty()) {
      outcome.status = Status::kUnverified;
      outcome.reason = fmt::format("the result differs, but {} ({})", chain_.doubt, outcome.reason);
    }
    if (outcome.passed()) facts_.first_difference.reset();
    facts_.unchecked = chain_.unchecked;
    facts_.inferred_bytes = chain_.inferred_writes;
    outcome.chain = std::move(facts_);
    outcome.ran = true;
    outcome.run_ns = run_ns;
    return outcome;
  }

 private:
  HashedBytes on_device(const Area& area) const {
    return {{}, 0, area.size(), std::bind_front(&ChainStorage::read, &replay_.storage, area)};
  }

  void judge_step(const ChainStep& step) {
    using enum ChainStep::Kind;
    facts_.transfers += is_one_of(step.kind, {kWrite, kFill, kCopy, kRead}) ? 1 : 0;
    facts_.waits += step.kind == kWait ? 1 : 0;
    if (!chain_.why_unverifiable.empty()) return;
    if (step.launch != nullptr && !facts_.first_difference) look_for_first_difference(*step.launch);
    for (const ChainCheck& check : step.checks) {
      ++(check.is_final ? facts_.finals : facts_.read_backs);
      const RangePair pair{check.range.after.value().hashed(), on_device(check.area)};
      JudgedRange& judged = ranges_.emplace_back(
          JudgedRange{check.range.name, check.range, check.standard(experiment_.rules), pair.actual.read});
      checks_.push_back(&check);
      judge_range(judged, pair, check.typed_by != nullptr ? check.typed_by->kernel.name : "", check.argument);
      // A rule names a launch's argument.
      if (check.typed_by == nullptr) judged.rule.reset();
    }
  }

  void look_for_first_difference(const CapturedLaunch& launch) {
    for (const MemoryRange& range : launch.ranges) {
      const Standard standard = experiment_.rules.standard_for(launch.kernel.name, launch.arguments, range);
      if (!range.after || standard.ignored) continue;
      const Comparison found = judge(standard, {range.after->hashed(), on_device(area_of(range))});
      if (found.verdict != Verdict::kMismatch) continue;
      facts_.first_difference = point_at(launch, range, describe(found));
      return;
    }
  }

  // Each launch rounds anew, so each has its inputs nudged.
  void run_nudged(const Variant& witness, uint64_t seed, const std::function<void(size_t)>& observe) {
    const auto nudge_inputs = [&](const CapturedLaunch& launch, const KernelSetup& setup,
                                  const ReadyKernel& kernel) {
      nudge_arguments(setup, launch, kernel, experiment_.rules, seed);
      for (const MemoryRange& range : launch.ranges) {
        const TypeRef type = experiment_.rules.standard_for(launch.kernel.name, launch.arguments, range).type;
        if (!holds_floats(*type)) continue;
        std::vector<std::byte> bytes = replay_.storage.read(area_of(range), 0, range.size());
        nudge(*type, bytes, ++seed);
        replay_.storage.write(area_of(range), std::move(bytes));
      }
    };
    size_t index = 0;
    const auto observe_checks = [&](const ChainStep& step) {
      for (size_t left = step.checks.size(); left > 0; --left) observe(index++);
    };
    ChainReplay::Kernels kernels = replay_.prepare(witness);
    replay_.run_stepwise(kernels, {nudge_inputs, observe_checks});
  }

  Outcome verdict() {
    Outcome outcome =
        conclude(ranges_, experiment_, replay_.session.activity, [this](const Variant& witness) -> NudgedRun {
          return std::bind_front(&ChainJudge::run_nudged, this, witness);
        });
    // conclude() lists every range that is not exact, in order.
    const std::vector<RangeComparison> all = std::exchange(outcome.differences, {});
    auto next = all.begin();
    for (size_t i = 0; i < ranges_.size(); ++i) {
      const Verdict found = ranges_[i].comparison.verdict;
      if (found == Verdict::kExact) continue;
      if (found == Verdict::kMismatch)
        ++(checks_[i]->is_final ? facts_.wrong_finals : facts_.wrong_read_backs);
      if (checks_[i]->is_final ||
          (found == Verdict::kMismatch && facts_.wrong_read_backs <= kMostReadBacksShown))
        outcome.differences.push_back(*next);
      ++next;
    }
    if (all.empty() || outcome.status == Status::kUnverified) return outcome;
    outcome.reason = outcome.passed()
                         ? fmt::format("{} within rounding", count_of(all.size(), "check"))
                         : fmt::format("{} of {} and {} of {} differ", facts_.wrong_read_backs,
                                       count_of(facts_.read_backs, "read-back"), facts_.wrong_finals,
                                       count_of(facts_.finals, "final range"));
    return outcome;
  }

  ChainReplay& replay_;
  const Experiment& experiment_;
  const Chain& chain_ = replay_.chain;
  std::vector<JudgedRange> ranges_;
  std::vector<const ChainCheck*> checks_;  // one for each of those
  ChainFacts facts_;
};

}  // namespace

Outcome verify_chain(ChainReplay& replay, const Experiment& experiment) {
  if (experiment.chain.value().traces) return {.chain = {.trace = trace_chain(replay, experiment)}};
  return ChainJudge(replay, experiment).run();
}

}  // namespace clc::replay
