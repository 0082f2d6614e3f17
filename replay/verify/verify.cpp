#include "replay/verify/verify.hpp"

#include "replay/verify/changed_faults.hpp"
#include "replay/verify/effects.hpp"
#include "replay/verify/first_difference.hpp"
#include "replay/verify/safeguards.hpp"

namespace clc::replay {
namespace {

class Verifier {
 public:
  explicit Verifier(Survey& survey) : survey_(survey) {}

  Evidence verify(const Workload& workload) {
    Evidence evidence = with_safeguards(replayer_, workload, request_.change, [&] {
      return judge(workload, request_.change, dump_folder(workload));
    });
    if (evidence.status() == Status::kMismatch && evidence.find<UsesOldContents>() == nullptr)
      remark_on_mismatch(workload, evidence);
    if (evidence.passed()) {
      if (!unread_macros_) unread_macros_ = macros_unread_by(survey_.plan, request_.change.options);
      if (!unread_macros_->empty()) evidence.add(UnreadMacro{*unread_macros_->begin()});
    }
    return evidence;
  }

  // Only when all is verified is it known whether some launch of a kernel shows its work.
  void doubt_idle_kernels(const Workload& workload, Evidence& evidence) {
    if (!request_.changes_launches() || !evidence.passed() || !replayer_.judges_by_capture()) return;
    for (const auto& [kernel, launch] : workload.kernels()) {
      if (workload.changes(kernel) && !replayer_.lessons[kernel].has_shown_stores &&
          !effects_.shows(kernel) && !leaves_as_captured(replayer_, launch))
        evidence.add(NoEffect{workload.is_chain ? kernel.first : ""});
    }
  }

 private:
  Evidence judge(const Workload& workload, const Variant& variant, const fs::path& dump_folder) {
    const Given& given = request_.given;
    const bool expects_nothing =
        given.has_other_inputs && given.expected.empty() && replayer_.reference == nullptr;
    const Verify job{.expected = given.expected,
                     .expected_arguments = given.expected_arguments,
                     .dump_folder = dump_folder};
    Observation seen =
        expects_nothing
            ? replayer_.run(workload, {variant}, Keep{.dump_folder = dump_folder}, replayer_.target)
        : replayer_.judges_by_capture() ? replayer_.judge_change(workload, variant, job)
                                        : replayer_.judge(workload, {variant}, replayer_.reference, job);
    if (expects_nothing) seen.evidence.add(NothingExpected());
    // A failed build's output would only repeat its log, and that of a launch that is only checked, the
    // application's.
    const bool only_checks =
        request_.find<Sanitize>() != nullptr && request_.studies.size() == 1 && !request_.changes_launches();
    if (seen.evidence.status() != Status::kBuildFailed && !only_checks)
      replayer_.listener.output(seen.output);
    return std::move(seen.evidence);
  }

  void remark_on_mismatch(const Workload& workload, Evidence& evidence) {
    if (workload.is_chain) {
      find_first_difference(replayer_, workload, evidence);
    } else if (may_follow_group_size(workload.front())) {
      evidence.add(DriverChoseGroup());
    }
    for (const auto& [kernel, launch] : workload.kernels()) {
      const std::string& problem = program_of(launch)->portable().build.header_problem;
      if (!problem.empty()) evidence.add(HeadersMissing{problem});
    }
    if (request_.changes_launches() && !request_.given.has_other_inputs &&
        judge(workload, {}, {}).status() == Status::kMismatch)
      evidence.add(OriginalMismatches());
  }

  bool may_follow_group_size(LaunchRef launch) const {
    const format::Device& captured = launch.process->device_of(*launch.launch);

    const bool may_choose_anew = !replayer_.target.info.is(captured) || replayer_.reference != nullptr;
    const bool driver_chose =
        request_.change.driver_picks_local ||
        (launch.launch->site->local.empty() && request_.change.local.empty() && may_choose_anew);
    return driver_chose && (program_of(launch)->portable().build.origin == format::Origin::Il ||
                            program_mentions(replayer_.capture, *program_of(launch),
                                             {"get_local_size", "get_local_id", "get_group_id",
                                              "get_num_groups", "barrier"}));
  }

  fs::path dump_folder(const Workload& workload) const {
    fs::path folder = request_.dump_folder;
    if (folder.empty()) return folder;
    if (replayer_.capture.processes().size() > 1 && !request_.selection.process)
      folder /= fmt::format("p{}", workload.process->number);
    if (survey_.has_neighbours && !request_.devices.empty())
      folder /= fmt::format("d{}", replayer_.target.index);
    return folder;
  }

  Survey& survey_;
  Replayer& replayer_ = survey_.replayer;
  const Request& request_ = replayer_.request;
  Effects effects_{survey_};
  std::optional<std::set<std::string>> unread_macros_;
};

}  // namespace

void verify_all(Survey& survey) {
  Verifier verifier(survey);
  for (Result& result : survey.results) {
    survey.plan.listener.progress(
        &result - survey.results.data(), survey.results.size(),
        fmt::format("verifying {} on {}", result.task.title(), survey.replayer.target.info.name));
    result.evidence = verifier.verify(result.task.workload);
    weigh_changed_faults(survey.replayer, result);
    std::vector<std::string>& unchecked = survey.report.unchecked;
    if (!result.evidence.unchecked.empty() && std::ranges::count(unchecked, result.evidence.unchecked) == 0)
      unchecked.push_back(result.evidence.unchecked);
  }
  for (Result& result : survey.results) verifier.doubt_idle_kernels(result.task.workload, result.evidence);
}

Evidence try_out(Replayer& replayer, LaunchRef launch, const Variant& variant, double timeout) {
  const double limit = replayer.request.timeout.value_or(default_timeout(launch, replayer.target));
  return with_safeguards(replayer, launch, variant, [&] {
    return replayer.verify(launch, {.variant = variant, .timeout = std::min(timeout, limit)}).evidence;
  });
}

}  // namespace clc::replay
