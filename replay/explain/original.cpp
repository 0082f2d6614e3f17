#include "replay/explain/original.hpp"

#include "replay/explain/edit_parts.hpp"
#include "replay/explain/suspects.hpp"
#include "replay/save/isolation.hpp"

namespace clc::replay {
namespace {

// What an edit comes to, held against its original on the reference.
struct Contrast {
  const Target* device = nullptr;
  Variant original;
  Evidence of_original;
  Evidence of_edit;  // only if the original ran

  bool agrees() const { return of_original.ran && of_edit.passed(); }
};

// For trying an edit's parts, on each kernel.
constexpr double kSecondsForParts = 120;
constexpr double kClearlyNearer = 0.9;

double distance_in(const Evidence& evidence) {
  double distance = 0;
  for (const RangeComparison& each : evidence.differences)
    distance += is_wrong(each) ? each.comparison.relative_l2 : 0;
  return distance;
}

class OriginalComparer {
 public:
  explicit OriginalComparer(Replayer& replayer) : replayer_(replayer) {}

  // None if the two agree.
  std::optional<Caveat> caveat_for(const Workload& workload) {
    Contrast whole = contrast(replayer_, workload, reference_);
    // Oclgrind gives no result for a kernel with a fault, which a real device may.
    if (const Evidence there = whole.of_original; there.was_aborted() && !there.ended_in_build()) {
      whole = contrast(replayer_, workload, replayer_.target);
      if (!whole.of_original.ran) return MendsFault{there.reason()};
    }
    if (whole.agrees()) return std::nullopt;
    const Evidence& original = whole.of_original;
    if (!original.ran) {
      if (replayer_.run(workload, {edit_}, Verify(), reference_).evidence.passed()) return std::nullopt;
      return NoOriginalResult{original.reason()};
    }
    const Account account = workload.is_chain ? account_for_chain(workload, *whole.device)
                                              : account_for(replayer_, workload.front(), whole);
    if (account.is_a_fault) return MendsFault{account.text};
    return DiffersFromOriginal{whole.of_edit.reason(), account.text};
  }

 private:
  // For a difference: the original's fault, or else what was looked for.
  struct Account {
    bool is_a_fault = false;
    std::string text;
  };

  Contrast contrast(Replayer& replayer, const Workload& workload, const Target& device) const {
    const auto kernels = workload.kernels();
    const auto changed =
        std::ranges::find_if(kernels, [&](const auto& each) { return workload.changes(each.first); });
    std::optional<Contrast> first;
    for (const Variant& original :
         replayer.originals_of(changed != kernels.end() ? changed->second : workload.front(), edit_)) {
      // Other sizes belong to the original only if they go with other values, or its own do not fit the
      // device.
      if (first && first->of_original.status() != Status::kSkipped &&
          !changes_values(replayer, workload, first->original))
        break;
      const ScratchFolder result;
      Contrast found{&device, original,
                     replayer.run(workload, {original}, Keep{result.path()}, device).evidence};
      if (found.of_original.ran) {
        const Verify job{.expected = result.path(), .witness = original};
        found.of_edit = replayer.run(workload, {edit_}, job, device).evidence;
      }
      if (found.agrees()) return found;
      if (!first || !first->of_original.ran) first = std::move(found);
    }
    return first.value();
  }

  static bool changes_values(Replayer& replayer, const Workload& workload, const Variant& original) {
    return std::ranges::any_of(workload.kernels(), [&](const auto& each) {
      return workload.changes(each.first) && !replayer.edits_of_values(each.second, original).empty();
    });
  }

  // Every sample that differs must have a fault to show for it.
  Account account_for_chain(const Workload& chain, const Target& device) {
    Account account{false, "no launch was found that differs alone"};
    Samples samples(replayer_, chain, {&device});
    for (const LaunchRef launch : samples.launches) {
      const Contrast alone = contrast(samples.replayer(), launch, device);
      if (alone.agrees() || !alone.of_original.ran) continue;
      account = account_for(samples.replayer(), launch, alone);
      if (!account.is_a_fault) break;
    }
    return account;
  }

  // The search is slow, so one launch answers for all of its kernel that differ in the same arguments.
  Account account_for(Replayer& replayer, LaunchRef launch, const Contrast& found) {
    std::vector<std::string> wrong;
    for (const RangeComparison& each : found.of_edit.differences) {
      if (is_wrong(each)) wrong.push_back(each.name);
    }
    const auto [known, is_new] = accounts_.try_emplace({kernel_id(launch), wrong});
    if (!is_new) return known->second;
    Request request = replayer.request;
    Replayer there(replayer.engine, replayer.capture, *found.device, request, replayer.listener);
    request.change = found.original;
    Account& account = known->second = fault_of(there, launch, found.of_edit);
    if (!account.is_a_fault) return account;
    request.change = edit_;
    if (const Account own = fault_of(there, launch, found.of_edit); own.is_a_fault)
      return account = {false, "the edit is not free of faults either: " + own.text};

    // A part of the edit that the cure does not need must not take the result further from the original's.
    const ScratchFolder original;
    replayer.run(launch, {found.original}, Keep{original.path()}, *found.device);
    const double start = seconds_now();
    for (const PartialEdit& partial : partial_edits(replayer, launch)) {
      if (seconds_now() - start > kSecondsForParts) break;
      request.source = partial.source;
      request.change.options = partial.options;
      const Verify job{.expected = original.path(), .witness = found.original, .looks_for_chance = false};
      const Evidence without = there.run(launch, {request.change}, job, *found.device).evidence;
      if (!without.ran || distance_in(without) >= kClearlyNearer * distance_in(found.of_edit) ||
          fault_of(there, launch, found.of_edit).is_a_fault)
        continue;
      return account = {false, fmt::format("the original's fault does not account for that: without its "
                                           "change of {}, the edit still fixes the fault, and {}",
                                           partial.part,
                                           without.passed() ? "gives the original's result"
                                                            : "comes nearer to the original")};
    }
    return account;
  }

  // Of the replayer's change.
  Account fault_of(Replayer& replayer, LaunchRef launch, const Evidence& difference) {
    Inquiry inquiry(replayer, launch, difference, histories_[kernel_id(launch)]);
    const Inspection inspection = inspect_for_faults(inquiry);
    Suspicion fault = inspection.finding ? inspection.finding : inspection.overflow;
    if (!fault) fault = suspect_unwritten_inputs(inquiry);
    if (!fault) fault = suspect_variation(inquiry, is_only_reordered(difference));
    if (fault) return {true, fault->evidence};
    return {false, "no fault of the original was found to account for that: " +
                       (inspection.all_clear.empty() ? join(inquiry.not_tried, "; ") : inspection.all_clear)};
  }

  Replayer& replayer_;
  const Target& reference_ = *replayer_.reference;
  const Variant& edit_ = replayer_.request.change;
  std::map<KernelId, KernelHistory> histories_;
  std::map<std::pair<KernelId, std::vector<std::string>>, Account> accounts_;
};

}  // namespace

void compare_edit_with_original(Survey& survey) {
  Replayer& replayer = survey.replayer;
  if (replayer.reference == nullptr || !replayer.request.changes_launches()) return;
  OriginalComparer comparer(replayer);
  for (Result& result : survey.results) {
    if (!result.evidence.passed()) continue;
    replayer.listener.progress(&result - survey.results.data(), survey.results.size(),
                               fmt::format("comparing {} with its original", result.task.title()));
    const std::optional<Caveat> caveat = comparer.caveat_for(result.task.workload);
    if (!caveat) continue;
    result.evidence.add(*caveat);
    if (const auto* const mended = std::get_if<MendsFault>(&*caveat)) {
      replayer.listener.note(fmt::format(
          "{}: {}",
          result.task.workload.is_chain ? result.task.title() : display_name(result.task.group->kernel),
          mended->text("")));
    }
  }
}

}  // namespace clc::replay
