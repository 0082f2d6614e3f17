#include "replay/bench/baseline_results.hpp"

#include "replay/bench/launch_match.hpp"
#include "replay/engine/result_files.hpp"
#include "replay/save/isolation.hpp"

namespace clc::replay {
namespace {

// A worker builds its programs anew when it turns to another capture, so it takes many launches of each at
// once.
constexpr size_t kLaunchesInBatch = 64;
constexpr uint64_t kBytesInBatch = 512 << 20;
// Of a chain, so many from its start are compared, and then its samples.
constexpr uint64_t kFirstLaunchesOfChain = 256;

// What came of one launch.
struct Outcome {
  bool is_compared = false;
  std::optional<Evidence> failure;
  std::optional<BaselineUndecided> doubt;
};

struct Pairing {
  LaunchRef launch;
  LaunchRef before;
  Outcome* outcome = nullptr;
};

bool is_same_call(LaunchRef one, LaunchRef other) {
  const auto sizes = [](const format::Site& site) { return std::tie(site.global, site.local, site.offset); };
  return kernel_id(one) == kernel_id(other) && sizes(*one.launch->site) == sizes(*other.launch->site);
}

// Runs launches of both captures on one device, and judges the new ones by the baseline's.
class PairJudge {
 public:
  // `variant` is what the new ones run as. If they `give_captured_result`, equal captures need no run.
  PairJudge(Replayer& replayer, const format::Capture& baseline, Variant variant, bool give_captured_result)
      : replayer_(replayer),
        of_baseline_(replayer.engine, baseline, replayer.target, terms_, replayer.listener),
        variant_(std::move(variant)),
        give_captured_result_(give_captured_result) {}

  void judge_all(std::span<const Pairing> pairings) {
    for (const Pairing& pairing : pairings) {
      replayer_.listener.progress(&pairing - pairings.data(), pairings.size(),
                                  "comparing results with the baseline's");
      try {
        take(pairing);
      } catch (const format::Unreadable& damage) {
        replayer_.listener.note(
            fmt::format("a result was not compared with the baseline's: {}", damage.what()));
      }
      if (batch_.size() == kLaunchesInBatch || batch_bytes_ > kBytesInBatch) judge_batch();
    }
    judge_batch();
  }

 private:
  struct Waiting {
    LaunchMatch match;
    Outcome* outcome;
    ScratchFolder result;  // the new launch's
    ScratchFolder inputs;  // of those, all that differ
  };

  void take(const Pairing& pairing) {
    std::optional<LaunchMatch> match =
        LaunchMatch::of(replayer_, pairing.launch, of_baseline_, pairing.before);
    if (!match) return;
    if (give_captured_result_ && match->has_equal_inputs() && match->has_equal_outputs) {
      pairing.outcome->is_compared = true;
      return;
    }
    const ScratchFolder kept;
    if (!replayer_.run(pairing.launch, {variant_}, Keep{kept.path()}, replayer_.target).evidence.ran) return;
    const Waiting& waiting = *batch_.emplace_back(new Waiting{std::move(*match), pairing.outcome});
    waiting.match.write_result(kept.path(), waiting.result.path());
    for (const std::vector<size_t>* regions : {&waiting.match.near, &waiting.match.far})
      waiting.match.write_inputs(*regions, waiting.inputs.path());
    for (size_t region = 0; region < waiting.match.regions(); ++region)
      batch_bytes_ += fs::file_size(region_file(waiting.result.path(), region));
  }

  Evidence run_baseline(const LaunchMatch& match, const fs::path& inputs, const Job& job) {
    terms_.given.inputs = inputs;
    return of_baseline_.run(match.before, {}, job, replayer_.target).evidence;
  }

  // Both get the new launch's inputs. Those that differ by more than rounding make the two launches unlike,
  // unless the baseline's result does not follow them, as with what an output held before.
  void judge_batch() {
    for (const auto& waiting : std::exchange(batch_, {})) {
      const LaunchMatch& match = waiting->match;
      Evidence found = run_baseline(match, waiting->inputs.path(),
                                    Verify{.expected = waiting->result.path(), .is_the_standard = true});
      Outcome& outcome = *waiting->outcome;
      if (found.status() != Status::kMismatch) {
        outcome.is_compared = found.passed();
        if (found.passed() || !match.has_equal_inputs()) continue;
        outcome.doubt = {"the baseline's launch gives no result here: " + found.reason()};
      } else if (match.far.empty() || ignores_far_inputs(*waiting)) {
        outcome.is_compared = true;
        if (found.disagrees_with_itself) {
          outcome.doubt = {"it differs from the baseline's result, which itself varies from run to run: " +
                           found.reason()};
        } else {
          outcome.failure = found.add(UnlikeBaseline{match.before.launch->number});
        }
      }
    }
    batch_bytes_ = 0;
  }

  bool ignores_far_inputs(const Waiting& waiting) {
    const LaunchMatch& match = waiting.match;
    const ScratchFolder near_inputs;
    const ScratchFolder with_own;
    const ScratchFolder with_new;
    match.write_inputs(match.near, near_inputs.path());
    if (!run_baseline(match, near_inputs.path(), Keep{with_own.path()}).ran ||
        !run_baseline(match, waiting.inputs.path(), Keep{with_new.path()}).ran)
      return false;
    for (size_t region = 0; region < match.regions(); ++region) {
      const std::string one = read_file(region_file(with_own.path(), region));
      const std::string other = read_file(region_file(with_new.path(), region));
      if (one == other) continue;
      const std::vector<std::byte> one_before = match.input_of_baseline(region);
      const std::vector<std::byte> other_before = match.own_input(region);
      for (size_t at = 0; at < one.size(); ++at) {
        const bool is_left = std::byte(one[at]) == one_before[at] && std::byte(other[at]) == other_before[at];
        if (one[at] != other[at] && !is_left) return false;
      }
    }
    return true;
  }

  Replayer& replayer_;
  Request terms_{.rules = replayer_.request.rules, .timeout = replayer_.request.timeout};
  Replayer of_baseline_;
  const Variant variant_;
  const bool give_captured_result_;
  std::vector<std::unique_ptr<Waiting>> batch_;
  uint64_t batch_bytes_ = 0;
};

// The baseline's snapshots, by what a launch of another build may have in common with them.
class SnapshotIndex {
 public:
  SnapshotIndex(const Baseline& baseline, const format::Capture& capture) : baseline_(baseline) {
    std::set<std::string> kept_programs;
    for (const auto& process : capture.processes()) {
      for (const auto& [id, program] : process->programs) kept_programs.insert(program.portable().key);
    }
    for (const auto& process : baseline.capture->processes()) {
      for (const format::Launch& launch : process->launches) {
        if (launch.snapshot == nullptr) continue;
        const LaunchRef each{process.get(), &launch};
        const auto [kernel, program] = kernel_id(each);
        by_inputs_.try_emplace({kernel, kept_programs.contains(program) ? program : "", hash_of_call(each)},
                               each);
        by_place_.try_emplace({kernel, process->number, baseline.place_in_kernel(each)}, each);
      }
    }
  }

  // Kernels may share a name, so equal inputs find only the same program, or one that the new build lacks.
  std::optional<LaunchRef> find(LaunchRef launch) const {
    const auto [kernel, program] = kernel_id(launch);
    const uint64_t call = hash_of_call(launch);
    const auto placed = by_place_.find({kernel, launch.process->number, baseline_.place_in_kernel(launch)});
    if (const auto same = by_inputs_.find({kernel, program, call}); same != by_inputs_.end())
      return same->second;
    if (placed != by_place_.end() && hash_of_call(placed->second) == call) return placed->second;
    if (const auto gone = by_inputs_.find({kernel, "", call}); gone != by_inputs_.end()) return gone->second;
    // Nothing is learnt by giving one kernel the same inputs twice.
    if (placed == by_place_.end() || is_same_call(launch, placed->second)) return std::nullopt;
    return placed->second;
  }

 private:
  static uint64_t hash_of_call(LaunchRef launch) try {
    const format::Site& site = *launch.launch->site;
    uint64_t hash = format::hash_of_values(launch.launch->arguments());
    for (const WorkSize* sizes : {&site.global, &site.offset})
      hash = hash64(std::as_bytes(std::span(*sizes)), hash);
    for (const std::vector<Hash>& region :
         fingerprint_of(format::ContentReader(*launch.process), launch.launch->snapshot->inputs.regions))
      hash += hash64(std::as_bytes(std::span(region)));
    return hash;
  } catch (const format::Unreadable&) {
    return 0;
  }

  const Baseline& baseline_;
  std::map<std::tuple<std::string, std::string, uint64_t>, LaunchRef> by_inputs_;
  std::map<std::tuple<std::string, uint64_t, size_t>, LaunchRef> by_place_;
};

void record(const Outcome& outcome, Result& result) {
  result.compared_with_baseline = outcome.is_compared;
  if (outcome.doubt) result.evidence.add(*outcome.doubt);
  if (outcome.failure) result.evidence = *outcome.failure;
}

void compare_launches(Survey& survey, const Baseline& baseline) {
  Replayer& replayer = survey.replayer;
  const SnapshotIndex index(baseline, replayer.capture);
  std::vector<Outcome> outcomes(survey.results.size());
  std::vector<Pairing> pairings;
  for (size_t at = 0; at < outcomes.size(); ++at) {
    const LaunchRef launch = survey.results[at].task.workload.front();
    if (!survey.results[at].evidence.passed() || replayer.request.given.has_other_inputs) continue;
    if (const std::optional<LaunchRef> before = index.find(launch))
      pairings.push_back({launch, *before, &outcomes[at]});
  }
  PairJudge(replayer, *baseline.capture, replayer.request.change, replayer.judges_by_capture())
      .judge_all(pairings);
  for (size_t at = 0; at < outcomes.size(); ++at) record(outcomes[at], survey.results[at]);
}

// Launch by launch, since a difference makes the inputs of all later ones unlike.
Outcome compare_chains(Replayer& replayer, const Workload& chain, const format::Capture& baseline,
                       const Workload& before) {
  std::set<uint64_t> own_numbers = samples_of({chain, true});
  for (uint64_t at = chain.first; at <= chain.last && at - chain.first < kFirstLaunchesOfChain; ++at)
    own_numbers.insert(at);
  std::set<uint64_t> other_numbers;
  for (const uint64_t number : own_numbers) other_numbers.insert(number - chain.first + before.first);
  Replayer of_baseline(replayer.engine, baseline, replayer.target, replayer.request, replayer.listener);
  const Isolation own(replayer, chain, own_numbers, replayer.request.change, replayer.target);
  const Isolation other(of_baseline, before, other_numbers, Variant(), replayer.target);
  std::vector<Outcome> outcomes(std::min(own.launches.size(), other.launches.size()));
  std::vector<Pairing> pairings;
  for (size_t at = 0; at < outcomes.size(); ++at) {
    if (kernel_id(own.launches[at]).first == kernel_id(other.launches[at]).first)
      pairings.push_back({own.launches[at], other.launches[at], &outcomes[at]});
  }
  Replayer of_own(replayer.engine, own.capture(), replayer.target, replayer.request, replayer.listener);
  PairJudge(of_own, other.capture(), Variant(), true).judge_all(pairings);
  Outcome whole{.is_compared = !pairings.empty()};
  for (const auto& [launch, other_launch, outcome] : pairings) {
    if (outcome->failure)
      return {true, outcome->failure->add(InLaunch{launch.launch->number, kernel_id(launch).first})};
    whole.is_compared &= outcome->is_compared;
    if (!whole.doubt) whole.doubt = outcome->doubt;
  }
  return whole;
}

}  // namespace

void compare_results(Survey& survey, const Baseline& baseline) {
  if (!survey.plan.is_of_chains) return compare_launches(survey, baseline);
  for (Result& result : survey.results) {
    const std::optional<Workload> before =
        result.evidence.passed() ? baseline.counterpart_of(result.task) : std::nullopt;
    record(before ? compare_chains(survey.replayer, result.task.workload, *baseline.capture, *before)
                  : Outcome(),
           result);
  }
}

}  // namespace clc::replay
