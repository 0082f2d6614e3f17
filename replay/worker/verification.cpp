#include "replay/worker/verification.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include "replay/engine/result_files.hpp"
#include "replay/worker/host_writes.hpp"
#include "replay/worker/recording.hpp"
#include "replay/worker/rounding/rounding.hpp"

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

bool is_right_in_some_order(const JudgedRange& judged) {
  return judged.is_permuted || judged.comparison.verdict != Comparison::Verdict::kMismatch;
}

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
    rounding_.measure(inexact_);
    settle_differences();
    if (!chain_.why_unverifiable.empty()) {
      evidence_.add(NothingToCompare{chain_.why_unverifiable});
    } else if (evidence_.ignored.size() == facts_.finals + facts_.read_backs) {
      evidence_.add(AllIgnored{});
    }
    rounding_.add_caveats(inexact_, evidence_);
    if (!chain_.doubt.empty()) evidence_.add(Doubted{chain_.doubt});
    if (rounding_.takes_tickets() && std::ranges::all_of(inexact_, is_right_in_some_order))
      evidence_.add(InOrderOfAtomics{});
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
          if (!execution_.workload.is_chain && job_.expected.empty())
            evidence_.may_be_hosts_work |=
                find_host_writes(chain_.process, check, job_.footprint, at, expected, actual);
        }};
    pair.expected = execution_.start.with_prefill(check.area, std::move(pair.expected));
    if (job_.is_the_standard) std::swap(pair.expected, pair.actual);
    if (!differs(pair)) return;
    judged.standard = rounding_.standard_for(judged.standard);
    judged.comparison = judge(judged.standard, pair, &judged.doubts);
    if (judged.comparison.verdict == Comparison::Verdict::kExact) return;
    judged.is_permuted = rounding_.takes_tickets() &&
                         judged.comparison.verdict > Comparison::Verdict::kClose &&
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
    } else if (evidence_.disagrees_with_itself && rounding_.takes_tickets() && !variant_.changes_program()) {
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
  Rounding rounding_{execution_, job_};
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
