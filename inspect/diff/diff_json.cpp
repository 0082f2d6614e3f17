#include <cfloat>

#include "common/base/text.hpp"
#include "inspect/diff/diff.hpp"
#include "inspect/model/json_rows.hpp"
#include "inspect/model/names.hpp"
#include "launch/rules_file.hpp"

namespace clc::inspect {
namespace {

Json difference_json(const Difference& difference) {
  constexpr std::array kCauses{"arguments", "inputs", "outputs", "state"};
  Json entry{{"cause", kCauses.at(static_cast<size_t>(difference.cause))},
             {"argument", difference.what.empty() ? Json() : Json(difference.what)},
             {"argument_index", difference.argument ? Json(*difference.argument) : Json()},
             {"a", difference.a},
             {"b", difference.b},
             {"text", difference_text(difference)}};
  if (!difference.comparison) return entry;
  const Comparison& found = *difference.comparison;
  entry.update({{"index", found.first_index},
                {"field", found.first_path},
                {"differing", found.mismatching > 0 ? found.mismatching : found.undecided},
                {"elements", found.elements},
                {"max_absolute_error", found.max_absolute_error},
                {"max_ulp", found.max_ulp},
                {"relative_l2", found.relative_l2}});
  if (found.verdict == Comparison::Verdict::kUndecided) entry["undecided"] = true;
  if (!difference.why_untyped.empty()) entry["untyped"] = difference.why_untyped;
  return entry;
}

Json divergence_json(const Divergence& divergence) {
  const auto& [a, b, differences, remarks, is_amplified] = divergence;
  Json entry{{"process", a.process->number},
             {"launch_a", a.launch->number},
             {"launch_b", b.launch->number},
             {"kernel", a.process->kernel_of(*a.launch).name}};
  entry.update(difference_json(differences.front()));
  entry["explanation"] = cause_text(divergence);
  entry["differences"] = rows_json(differences, SIZE_MAX, difference_json);
  entry["notes"] = remarks;
  return entry;
}

Json unpaired_json(const UnpairedRun& run) {
  return {{"process", run.process},
          {"first", run.first},
          {"last", run.last},
          {"launches", run.launches},
          {"kernel", run.kernel}};
}

Json build_change_json(const BuildChange& change) {
  const auto file_json = [](const FileChange& file) -> Json {
    return {{"name", file.name}, {"diff", file.hunks}, {"note", file.remark}};
  };
  return {{"program_a", change.a->id()},
          {"program_b", change.b->id()},
          {"kernels", change.kernels},
          {"options_removed", change.options_removed},
          {"options_added", change.options_added},
          {"files", rows_json(change.files, SIZE_MAX, file_json)},
          {"notes", change.remarks}};
}

Json setting_json(const SettingChange& change) {
  return {{"kernel", change.kernel},
          {"what", change.what},
          {"a", change.a},
          {"b", change.b},
          {"process", change.process},
          {"first_launch", change.first_launch},
          {"launches", change.launches}};
}

Json time_json(const MedianEstimate& time) {
  if (time.samples == 0) return nullptr;
  return {{"median_ns", time.median},
          {"ci_low_ns", time.low},
          {"ci_high_ns", time.high},
          {"noise", time.noise},
          {"samples", time.samples}};
}

Json kernel_diff_json(const KernelDiff& row) {
  return {{"name", row.name},
          {"display_name", display_name(row.name)},
          {"program", row.program},
          {"pairs", row.pairs},
          {"memory_compared", row.memory_compared},
          {"inputs_differ", row.inputs_differ},
          {"outputs_differ", row.outputs_differ},
          {"a", time_json(row.a_time)},
          {"b", time_json(row.b_time)},
          {"time", row.time_verdict}};
}

}  // namespace

Json diff_json(const Diff& diff, size_t top) {
  const auto blind_spot_json = [&](const BlindSpot& spot) -> Json {
    return {{"process", spot.process},
            {"pairs", spot.launches},
            {"launches_a", spot.a},
            {"launches_b", spot.b},
            {"text", blind_spot_text(diff, spot)},

            {"command", spot.command}};
  };
  const auto place_json = [](format::LaunchRef a, format::LaunchRef b) -> Json {
    return {{"kernel", a.process->kernel_of(*a.launch).name},
            {"process", a.process->number},
            {"launch_a", a.launch->number},
            {"launch_b", b.launch->number}};
  };
  const auto culprit_json = [&](const Culprit& culprit) {
    Json entry = place_json(culprit.a, culprit.b);
    // JSON has no infinity, and null would not sort.
    entry.update({{"error", std::min(culprit.error, DBL_MAX)},
                  {"inherited_error", culprit.inherited},
                  {"argument", culprit.argument},
                  {"command", culprit.command},
                  {"text", culprit_text(diff, culprit)}});
    return entry;
  };
  const auto undecided_json = [&](const Undecided& each) {
    Json entry = place_json(each.a, each.b);
    entry.update({{"pairs", each.pairs},
                  {"differences", rows_json(each.differences, SIZE_MAX, difference_json)},
                  {"command", each.command},
                  {"text", undecided_text(diff, each)}});
    return entry;
  };
  return {{"same", diff.outcome() == Diff::Outcome::kSame},
          {"exit_status", static_cast<int>(diff.outcome())},
          {"trouble", diff.trouble},
          {"conclusive", diff.is_conclusive()},
          {"verdict", verdict_text(diff)},
          {"first_divergence", diff.divergence ? divergence_json(*diff.divergence) : Json()},
          {"culprits", rows_json(diff.culprits, top, culprit_json)},
          {"undecided", rows_json(diff.undecided, top, undecided_json)},
          {"rules", rules_text(diff.settling_rules())},
          {"processes", diff.processes},
          {"launches", diff.launches},
          {"pairs", diff.pairs},
          {"memory_compared", diff.memory_compared},
          {"within_tolerance", diff.only_close},
          {"uninitialized", diff.uninitialized},
          {"unused_inputs", diff.unused_inputs},
          {"ignored", diff.ignored},
          {"drift", diff.drift},
          {"notes", notes_on(diff)},
          {"not_compared", rows_json(diff.blind_spots, top, blind_spot_json)},
          {"kernels_removed", diff.kernels_removed},
          {"kernels_added", diff.kernels_added},
          {"only_in_a", rows_json(diff.only_in_a, top, unpaired_json)},
          {"only_in_b", rows_json(diff.only_in_b, top, unpaired_json)},
          {"changes", rows_json(diff.settings, top, setting_json)},
          {"builds", rows_json(diff.builds, top, build_change_json)},
          {"kernels", rows_json(diff.kernels, top, kernel_diff_json)}};
}

}  // namespace clc::inspect
