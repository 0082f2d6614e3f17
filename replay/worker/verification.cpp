#include "replay/worker/verification.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include "replay/engine/result_files.hpp"
#include "replay/worker/recording.hpp"
#include "replay/worker/rounding/noise_gauge.hpp"
#include "replay/worker/rounding/nudging.hpp"

namespace clc::replay {
namespace {

// Past these, read-backs that differ are only counted: a wrong result spreads.
constexpr uint64_t kMostReadBacksShown = 3;

// On a CPU, a kernel's memory is this process's.
bool is_address_here(const RangeComparison& difference) {
  const uint64_t value = difference.comparison.actual_word;
  unsigned char is_resident = 0;
  return is_wrong(difference) && value >> 40 != 0 &&
         mincore(reinterpret_cast<void*>(value - value % sysconf(_SC_PAGESIZE)), 1, &is_resident) == 0;
}

bool host_can_write(const format::Memory& allocation) {
  using enum format::MemoryKind;
  return is_one_of(allocation.kind, {Svm, UsmHost, UsmShared}) ||
         (allocation.flags & CL_MEM_USE_HOST_PTR) != 0;
}

// Ends a verification, which then begins again without noise.
struct NoNoise {
  std::string why;
};

class Verification {
 public:
  Verification(Execution& execution, const Verify& job) : execution_(execution), job_(job) {}

  Evidence run() && {
    Execution::Kernels kernels = execution_.prepare(variant_);
    evidence_.run_ns = execution_.run(
        kernels, {.after_launch = [this](const ReadyLaunch& launch, RunTime) { look_after(launch.captured); },
                  .after_step = [this](const ChainStep& step) { judge_step(step); }});
    evidence_.ran = true;
    evidence_.unchecked = chain_.unchecked;
    const std::string obstacle = try_to_measure_rounding();
    settle_differences();
    if (!chain_.why_unverifiable.empty()) {
      evidence_.add(NothingToCompare{chain_.why_unverifiable});
    } else if (evidence_.ignored.size() == facts_.finals + facts_.read_backs) {
      evidence_.add(AllIgnored{});
    }
    if (!obstacle.empty() && evidence_.status() == Status::kMismatch)
      evidence_.add(RoundingUnmeasured{obstacle});
    remark_on_rounding();
    if (!chain_.doubt.empty()) evidence_.add(Doubted{chain_.doubt});
    if (takes_tickets() && are_all_wrong(&JudgedRange::is_permuted)) evidence_.add(InOrderOfAtomics{});
    if (job_.looks_for_chance && evidence_.status() == Status::kMismatch) look_for_chance();
    if (evidence_.passed()) facts_.first_difference.reset();
    facts_.inferred_bytes = chain_.inferred_writes;
    if (execution_.workload.is_chain) evidence_.chain = facts_;
    return std::move(evidence_);
  }

 private:
  std::function<std::vector<std::byte>(uint64_t, uint64_t)> reader_of(const Area& area) const {
    return std::bind_front(&DeviceMemory::read, &memory_, area);
  }

  // A chain's own snapshots show where it begins to go wrong.
  void look_after(const CapturedLaunch& launch) {
    dump_arguments(memory_, launch, job_.dump_folder);
    if (!execution_.workload.is_chain || !job_.expected.empty() || !chain_.why_unverifiable.empty()) return;
    for (const MemoryRange& range : launch.ranges) {
      if (!range.after || facts_.first_difference) return;
      const Standard standard = rules_.standard_for(launch.kernel.name, launch.arguments, range);
      if (standard.ignored) continue;
      const Comparison found =
          judge(standard, {range.after->hashed(),
                           {{}, 0, range.size(), range.after->excusing_blanks(reader_of(area_of(range)))}});
      if (found.verdict == Comparison::Verdict::kMismatch)
        facts_.first_difference = {launch.launch.number, launch.kernel.name, range.name, describe(found)};
    }
  }

  void hash_exhibits(const ChainStep& step, Fingerprint& into) {
    for (const Area& area : execution_.exhibits(step)) into.push_back(memory_.hash(area));
  }

  void judge_step(const ChainStep& step) {
    using enum ChainStep::Kind;
    facts_.transfers += is_one_of(step.kind, {kWrite, kFill, kCopy, kRead}) ? 1 : 0;
    facts_.waits += step.kind == kWait ? 1 : 0;
    const size_t earlier = result_.size();
    hash_exhibits(step, result_);
    if (!chain_.why_unverifiable.empty()) return;
    for (const ChainCheck& check : step.checks) {
      const auto [exhibit, offset] = execution_.place_of(step, check);
      judge_check(check, earlier + exhibit, offset);
    }
  }

  void judge_check(const ChainCheck& check, size_t exhibit, uint64_t offset) {
    ++(check.is_final ? facts_.finals : facts_.read_backs);
    JudgedRange judged{check, check.standard(rules_), reader_of(check.area)};
    if (judged.standard.ignored || !job_.judges(check.range.argument)) {
      evidence_.ignored.push_back(check.range.name);
      if (job_.judges(check.range.argument)) evidence_.ruled_out.push_back(check.range.name);
      return;
    }
    if (job_.expected.empty()) judged.read = check.range.after.value().excusing_blanks(judged.read);
    const uint64_t size = check.area.size();
    RangePair pair{
        job_.expected.empty() ? check.range.after.value().hashed()
                              : saved_bytes(job_.expected, exhibit, offset, size),
        // Without hashes, all that a chain expects is read, so that damage anywhere in it shows.
        {execution_.workload.is_chain ? std::vector<Hash>() : result_.at(exhibit), offset, size, judged.read},
        // The kernel may store pointers, and have none to store here.
        [&](uint64_t at, ByteView expected, std::span<std::byte> actual) {
          memory_.check_pointers(expected);
          look_for_hosts_work(check, at, expected, actual);
        }};
    pair.expected = execution_.start.with_prefill(check.area, std::move(pair.expected));
    if (job_.is_the_standard) std::swap(pair.expected, pair.actual);
    if (uses_noise() && judged.standard.with_noise(false).is_noise_asked()) {
      if (!differs(pair)) return;
      judged.standard = judged.standard.with_noise(noisy_runs().habits().has_data_in_padding());
    }
    judged.comparison = judge(judged.standard, pair, &judged.doubts);
    if (judged.comparison.verdict == Comparison::Verdict::kExact) return;
    judged.is_permuted = takes_tickets() && judged.comparison.verdict > Comparison::Verdict::kClose &&
                         is_nearly_reordered(judged.standard, pair);
    // A rule names a launch's argument.
    if (judged.comparison.verdict > Comparison::Verdict::kClose && check.typed_by != nullptr) {
      MemoryRange named = check.range;
      named.name = check.argument;
      judged.rule =
          settling_rule(check.typed_by->kernel.name, named, judged.standard, pair, judged.comparison);
    }
    inexact_.push_back(std::move(judged));
  }

  // Bytes that changed in the application, and not here. Given the kernel's footprint, those outside it are
  // taken as right.
  void look_for_hosts_work(const ChainCheck& check, uint64_t at, ByteView expected,
                           std::span<std::byte> actual) {
    if (execution_.workload.is_chain || !job_.expected.empty() ||
        !host_can_write(chain_.process.memory.at(check.area.memory)) || text_of(expected) == text_of(actual))
      return;
    const std::vector<std::byte> before = check.range.before.read(at, expected.size());
    std::vector<bool> is_written(expected.size());
    const uint64_t start = check.area.offset + at;
    for (const Touch& touch : job_.footprint ? std::span(*job_.footprint) : std::span<const Touch>()) {
      if (!touch.writes || touch.bytes.allocation != check.area.memory) continue;
      for (uint64_t place = std::max(touch.bytes.begin, start);
           place < std::min(touch.bytes.end, start + expected.size()); ++place)
        is_written[place - start] = true;
    }
    for (size_t index = 0; index < expected.size(); ++index) {
      if (actual[index] != before[index] || actual[index] == expected[index] || is_written[index]) continue;
      evidence_.may_be_hosts_work = true;
      if (job_.footprint) actual[index] = expected[index];
    }
  }

  // What made the expected result says how much of it is rounding. An edit must not excuse itself.
  std::vector<Variant> witnesses() const {
    std::vector<Variant> all{job_.witness.value_or(job_.expected.empty() ? Variant() : variant_)};
    if (!job_.expected_arguments.empty()) all = {{.arguments = variant_.arguments}};
    // The captured work-group may be too large for this device.
    if (!variant_.local.empty() || variant_.driver_picks_local)
      all.push_back(variant_.with_captured_program());
    return all;
  }

  const format::Device* foreign_device() const {
    const format::Device* const origin = job_.expected.empty()
                                             ? &chain_.process.device_of(execution_.workload.first_launch())
                                         : job_.origin ? &*job_.origin
                                                       : nullptr;
    return origin != nullptr && !execution_.session.device.info.is(*origin) ? origin : nullptr;
  }

  bool uses_noise() const { return job_.measures_rounding && job_.why_no_noise.empty(); }
  bool takes_tickets() const { return noisy_runs_ && noisy_runs_->habits().takes_tickets; }

  // Returns why it could not, if so.
  std::string attempt(const std::function<void()>& perturbed_runs) {
    std::string obstacle;
    execution_.session.activity.is_perturbed = true;
    try {
      perturbed_runs();
    } catch (const Refusal& refusal) {
      if (execution_.session.device.fault() != CL_SUCCESS) throw;
      obstacle = refusal.evidence.reason();
    }
    execution_.session.activity.is_perturbed = false;
    execution_.session.activity.limit = 0;
    return obstacle;
  }

  // Only a result that differs pays for it.
  const NoisyRuns& noisy_runs() {
    if (noisy_runs_) return *noisy_runs_;
    const std::string obstacle =
        attempt([&] { noisy_runs_.emplace(execution_, witnesses().front(), foreign_device()); });
    if (!noisy_runs_) throw NoNoise{obstacle};
    return *noisy_runs_;
  }

  std::string try_to_measure_rounding() {
    if (!job_.measures_rounding || count_doubts(inexact_) == 0 ||
        (uses_noise() && noisy_runs().sources().empty()))
      return "";
    std::string obstacle;
    for (const Variant& witness : witnesses()) {
      obstacle = attempt([&] {
        if (!uses_noise()) return measure_by_nudging(execution_, witness, inexact_);
        NoisyRuns runs(execution_, witness, foreign_device());
        allowed_for_ = NoiseGauge(runs, inexact_).decide();
      });
      if (obstacle.empty()) break;
    }
    if (uses_noise() && !obstacle.empty()) throw NoNoise{obstacle};
    return obstacle;
  }

  void settle_differences() {
    evidence_.inexact = inexact_.size();
    for (JudgedRange& judged : inexact_) {
      const MemoryRange& range = judged.check.range;
      settle(judged.comparison, judged.standard, range.size(), judged.doubts);
      const bool is_wrong = judged.comparison.verdict == Comparison::Verdict::kMismatch;
      const bool is_final = judged.check.is_final;
      if (is_wrong) ++(is_final ? facts_.wrong_finals : facts_.wrong_read_backs);
      if (!is_final && (!is_wrong || facts_.wrong_read_backs > kMostReadBacksShown)) continue;
      evidence_.differences.push_back({range.name, judged.comparison,
                                       judged.standard.type == range.type ? range.why_untyped : "",
                                       is_wrong ? judged.rule : std::nullopt});
    }
  }

  void remark_on_rounding() {
    if (allowed_for_) evidence_.add(*allowed_for_);
    const auto vague =
        std::ranges::find_if(inexact_, [](const JudgedRange& each) { return each.comparison.is_vague; });
    if (vague != inexact_.end()) evidence_.add(AllowanceTooWide{vague->check.range.name});
    const auto was_nudged = [](const JudgedRange& each) {
      return holds_floats(*each.standard.type) && each.comparison.differing > 0 &&
             each.standard.with_noise(false).is_noise_asked();
    };
    if (!job_.why_no_noise.empty() && job_.measures_rounding && std::ranges::any_of(inexact_, was_nudged))
      evidence_.add(JudgedByNudging{job_.why_no_noise});
  }

  bool are_all_wrong(const auto& test) const {
    return std::ranges::all_of(inexact_, [&](const JudgedRange& each) {
      return each.comparison.verdict != Comparison::Verdict::kMismatch || std::invoke(test, each);
    });
  }

  // Whether the mismatch is one that no two runs need share.
  void look_for_chance() {
    // A race may need several tries to show, which only a quick workload is given.
    for (int tries = evidence_.run_ns < 1e9 ? 4 : 1; tries > 0 && !evidence_.disagrees_with_itself; --tries) {
      Fingerprint again;
      Execution::Kernels kernels = execution_.prepare(variant_);
      execution_.run(kernels, {.after_step = [&](const ChainStep& step) { hash_exhibits(step, again); }});
      evidence_.disagrees_with_itself = again != result_;
    }
    if (std::ranges::any_of(evidence_.differences, is_address_here)) {
      evidence_.add(AddressInResult{});
    } else if (evidence_.disagrees_with_itself && takes_tickets() && !variant_.changes_program()) {
      evidence_.add(InOrderOfAtomics{false});
    } else if (evidence_.disagrees_with_itself) {
      evidence_.add(Unsteady{execution_.workload.is_chain});
    }
  }

  Execution& execution_;
  const Verify& job_;
  const Chain& chain_ = execution_.chain;
  const Variant& variant_ = execution_.experiment.variant;
  const Rules& rules_ = execution_.experiment.rules;
  DeviceMemory& memory_ = execution_.session.memory;
  Fingerprint result_;  // of the exhibits
  std::vector<JudgedRange> inexact_;
  std::optional<NoisyRuns> noisy_runs_;
  std::optional<AllowedFor> allowed_for_;
  ChainFacts facts_;
  Evidence evidence_;
};

}  // namespace

Evidence verify(Execution& execution, const Verify& job) try {
  return Verification(execution, job).run();
} catch (const NoNoise& refused) {
  Verify by_nudging = job;
  by_nudging.why_no_noise = refused.why;
  return Verification(execution, by_nudging).run();
}

}  // namespace clc::replay
