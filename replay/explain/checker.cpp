#include "replay/plan/checker.hpp"

#include <algorithm>

#include "launch/change/build_options.hpp"
#include "replay/explain/suspects.hpp"

namespace clc::replay {
namespace {

constexpr double kSecondsForWhole = 10;
constexpr double kSecondsForOuterGroups = 20;
// Clang then gives every private variable a value.
constexpr const char* kPrivateZeros = "-ftrivial-auto-var-init=zero";
constexpr const char* kPrivatePattern = "-ftrivial-auto-var-init=pattern";
// Oclgrind's own is 0. As floats these are about 0.75, a NaN, and the largest of either sign; a minimum or a
// product with zero shows only some of them.
constexpr std::array<uint8_t, 4> kLocalFills{0x3f, 0xff, 0x7f, 0xfe};

class Inspector {
 public:
  Inspector(Inquiry& inquiry, const Target& checker) : inquiry_(inquiry), checker_(checker) {}

  Inspection inspect() {
    const bool sees_races = is_small_enough_for_races(inquiry_.workload);
    const bool is_reported = is_one_of(inquiry_.failure.fault(), {Fault::kBadAccess, Fault::kRace});
    const Evidence first = is_reported ? inquiry_.failure : check({.races = sees_races, .divisions = true});
    const bool divides_by_zero = first.fault() == Fault::kDivisionByZero;
    const Evidence evidence = divides_by_zero ? check({.races = sees_races}) : first;
    if (is_beside_the_failure(evidence)) {
      inquiry_.not_tried.push_back(
          "a race in other memory than the wrong one keeps the kernel from being cleared: " +
          evidence.reason());
      return {};
    }
    if (evidence.fault() == Fault::kBadAccess)
      return {Explanation{Cause::kBadAccess, evidence.reason(),
                          "check that line's index against the size of its memory"}};
    if (evidence.fault() == Fault::kRace)
      return {
          Explanation{Cause::kRace, evidence.reason(),
                      "order those accesses with a barrier that every work-item reaches, or with atomics"}};
    if (!evidence.ran)
      return cannot_look(evidence.status() == Status::kTimeout ? too_slow() : evidence.reason());
    if (!sees_races) return cannot_look("its memory is too large to watch for races; no access is bad");

    const Evidence undefined = check({.uninitialized = true});
    if (Suspicion found =
            undefined.fault() == Fault::kUninitialized ? trace_undefined_value(undefined) : std::nullopt)
      return {found};
    if (is_undecided_)
      return cannot_look("it reports a value that could not be traced: " + undefined.reason());
    const bool is_whole = !inquiry_.history.is_too_slow_to_check_whole;
    const bool saw_values = undefined.ran || undefined.fault() == Fault::kUninitialized;
    const std::string faults =
        saw_values ? "bad access, race or uninitialised variable" : "bad access or race";
    const std::string scope = is_whole ? "" : " in the first and the last work-group";
    inquiry_.ruled_out.push_back("a " + faults + scope);
    if (divides_by_zero) {
      inquiry_.not_tried.push_back("OpenCL leaves the value of a division by zero open; " + first.reason());
      return {};
    }
    return {std::nullopt, "Oclgrind finds no " + faults + scope};
  }

 private:
  // Two stores to one place decide only what is there.
  bool is_beside_the_failure(const Evidence& report) const {
    const auto* const race = std::get_if<Finding>(&report.ending);
    if (race == nullptr || !race->is_between_global_stores || inquiry_.workload.is_chain) return false;
    const auto is_named = [&](const std::string& name) {
      return std::ranges::any_of(race->places,
                                 [&](const Finding::Place& place) { return mentions(place.source, name); });
    };
    const auto is_wrong_and_named = [&](const RangeComparison& each) {
      return is_wrong(each) && is_named(each.name);
    };
    return inquiry_.failure.status() == Status::kMismatch && !inquiry_.failure.disagrees_with_itself &&

           std::ranges::any_of(inquiry_.captured.ranges, is_named, &MemoryRange::name) &&
           std::ranges::none_of(inquiry_.failure.differences, is_wrong_and_named);
  }

  Experiment experiment_with(Checks checks, std::optional<uint8_t> local_fill = {}) const {
    Experiment experiment = inquiry_.as_failed();
    experiment.variant.local_fill = local_fill;
    checks.only_outer_groups = inquiry_.history.is_too_slow_to_check_whole;
    experiment.timeout = checks.only_outer_groups ? kSecondsForOuterGroups : kSecondsForWhole;
    experiment.checks = std::move(checks);

    return experiment;
  }

  Evidence check(const Checks& checks) {
    Evidence evidence = inquiry_.save(experiment_with(checks), checker_).evidence;
    const bool may_shrink = evidence.status() == Status::kTimeout && !inquiry_.workload.is_chain &&
                            !std::exchange(inquiry_.history.is_too_slow_to_check_whole, true);
    return may_shrink ? check(checks) : evidence;
  }

  const char* too_slow() const {
    return inquiry_.workload.is_chain ? "the chain takes too long"
                                      : "even two of its work-groups take too long";
  }

  Inspection cannot_look(const std::string& why) {
    inquiry_.not_tried.push_back("Oclgrind could not check it: " + why);
    return {};
  }

  bool changes_result(const SavedRun& plain, const Experiment& changed) {
    const Evidence other = inquiry_.hold_against(plain, changed, false);
    if (other.fault() != Fault::kNone) return true;
    is_undecided_ |= other.status() != Status::kMismatch && !other.passed();
    return other.status() == Status::kMismatch && inquiry_.is_all_among(other, "follows undefined values");
  }

  // Oclgrind also reports padding that is copied, and values that are masked away, which no result follows.
  Suspicion trace_undefined_value(const Evidence& report) {
    const Evidence with_values = check({.uninitialized = true, .compiler_options = kPrivatePattern});
    const SavedRun with_zeros = inquiry_.save(experiment_with({.compiler_options = kPrivateZeros}), checker_);
    const auto follows_local_fill = [&](uint8_t fill) {
      return changes_result(with_zeros, experiment_with({.compiler_options = kPrivateZeros}, fill));
    };
    if (with_values.fault() != Fault::kUninitialized) {
      is_undecided_ = !with_values.ran;
    } else if (std::ranges::any_of(kLocalFills, follows_local_fill)) {
      return Explanation{Cause::kUninitialized,
                         "the result changes with local memory that nothing wrote; " + with_values.reason(),
                         "write that local memory first, with a barrier before it is read"};
    }
    if (!changes_result(with_zeros, experiment_with({.compiler_options = kPrivatePattern})))
      return std::nullopt;
    return Explanation{Cause::kUninitialized,
                       "the result changes with the first value of a private variable; " + report.reason(),
                       "give that variable a value on every path"};
  }

  Inquiry& inquiry_;
  const Target& checker_;
  bool is_undecided_ = false;
};

}  // namespace

Inspection inspect_with_checker(Inquiry& inquiry) {
  if (inquiry.failure.ended_in_build())
    return {std::nullopt, "without it the driver fails before the kernel runs"};
  if (const Target* checker = inquiry.replayer.engine.checker())
    return Inspector(inquiry, *checker).inspect();
  inquiry.not_tried.emplace_back("Oclgrind is not installed, so nothing looked for races and bad accesses");
  return {};
}

}  // namespace clc::replay
