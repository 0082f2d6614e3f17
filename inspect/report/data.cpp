#include "common/base/installation.hpp"
#include "common/base/text.hpp"
#include "inspect/diff/diff.hpp"
#include "inspect/model/json_rows.hpp"
#include "inspect/model/names.hpp"
#include "inspect/report/kernel_details.hpp"
#include "inspect/report/snapshots.hpp"
#include "inspect/report/timeline.hpp"
#include "inspect/report/unwritten_values.hpp"
#include "inspect/report/verdicts.hpp"
#include "launch/blame.hpp"
#include "launch/rerun.hpp"

namespace clc::inspect {
namespace {

// Shared among the captures. The timeline gets what the rest leaves.
constexpr size_t kMostBytes = 19'000'000;
constexpr size_t kMostKernelBytes = 1'500'000;
constexpr size_t kMostSourceBytes = 10'000'000;
constexpr size_t kMostSnapshotBytes = 5'000'000;
constexpr size_t kMostVerdictBytes = 3'000'000;
constexpr size_t kMostRows = 1000;
constexpr size_t kMostFindings = 40;
constexpr size_t kMostCandidates = 5000;  // of a crash, that keep their arguments in any case

constexpr size_t kMostDiffRows = 100;
constexpr size_t kMostDiffBytes = 1'000'000;
constexpr size_t kMostHeatMaps = 16;

// The summary and the diff name a kernel as its program does, and the page is for people.
void shorten_kernel_names(Json& value, bool is_name = false) {
  if (is_name && value.is_string()) value = display_name(value.get<std::string>());
  if (!value.is_structured()) return;
  for (const auto& [key, member] : value.items())
    shorten_kernel_names(member, value.is_array() ? is_name : key == "kernel" || key == "kernels");
}

// `pointed_to` are launches that the diff names.
Json capture_json(const ReportedRun& run, const Rules& rules, std::vector<format::LaunchRef> pointed_to,
                  size_t captures, size_t most_bytes) {
  const Capture& capture = run.capture;
  const Profile profile = make_profile(capture, {}, {}, rules);
  const size_t rows = std::max<size_t>(kMostRows / captures, 20);
  const size_t findings_shown = std::max<size_t>(kMostFindings / captures, 3);
  Json summary = profile_json(capture, profile, rows);
  summary.erase("findings");
  shorten_kernel_names(summary);
  std::vector<Finding> findings = findings_in(capture, profile, rules);
  CaptureTypes types(capture);
  Sources sources(capture, types, kMostSourceBytes / captures);
  Json verdicts = verdicts_json(run, kMostVerdictBytes / captures, findings, sources);
  add_host_findings(capture, profile.host.findings, verdicts.is_object() && verdicts["has_checked_host"],
                    findings);
  std::stable_partition(findings.begin(), findings.end(),
                        [](const Finding& each) { return each.is_certain; });
  for (size_t i = std::min(findings.size(), findings_shown); i-- > 0;) {
    if (findings[i].launch.launch != nullptr) pointed_to.insert(pointed_to.begin(), findings[i].launch);
  }
  LaunchList::Wanted wanted;
  for (const format::LaunchRef& each : pointed_to) wanted.insert(each.launch);
  size_t candidates_left = kMostCandidates;
  for (const Finding& finding : findings) {
    for (const Blame& blame : finding.blames) {
      const size_t count = std::min(blame.candidates.size(), candidates_left);
      wanted.insert(blame.candidates.begin(), blame.candidates.begin() + count);
      candidates_left -= count;
    }
  }

  Json entry{{"name", capture.folder().string()},
             {"quoted_name", shell_path(capture.folder())},
             {"trace_file", shell_path(unused_folder(capture, "trace.json"))},
             {"summary_command", summary_command(capture.folder())},
             {"command", command_of(capture)},
             {"trimmed", capture.manifest().needs.contains(format::kNeedsCuts)},
             {"counts",
              {{"findings", findings.size()},
               {"kernels", profile.kernels.size()},
               {"programs", profile.programs.size()},
               {"phases", profile.phases.size()},
               {"api_calls", profile.calls.size()},
               {"failed_calls", profile.host.failed_calls.size()},
               {"call_paths", profile.call_paths.size()}}},
             {"summary", std::move(summary)},
             {"findings", rows_json(findings, findings_shown, finding_json)},
             {"verdicts", std::move(verdicts)}};
  entry["details"] =
      kernel_details_json(capture, profile, rows, kMostKernelBytes / captures, wanted, sources);
  entry["sources"] = std::move(sources).json();
  entry["snapshots"] = snapshots_json(capture, types, pointed_to, kMostSnapshotBytes / captures, wanted);
  // A source that outgrows the page does not take the timeline with it.
  const size_t taken =
      std::min(packed_size(entry), most_bytes - std::min(most_bytes, kMostBytes / captures / 5));
  entry["timeline"] = timeline_json(capture, types, most_bytes - taken, wanted);
  return entry;
}

Json heat_map_json(const HeatMap& map) {
  return {
      {"row_length", map.row_length}, {"cell_width", map.cell_width},   {"cell_height", map.cell_height},
      {"elements", map.elements},     {"columns", map.columns},         {"close", map.close},
      {"undecided", map.undecided},   {"mismatching", map.mismatching}, {"image_height", map.image_height}};
}

Json comparison_json(Diff& diff) {
  size_t bytes_left = kMostDiffBytes;
  for (BuildChange& build : diff.builds) {
    for (FileChange& file : build.files) {
      if (file.hunks.size() > bytes_left)
        file = {file.name, "", "too long for the report; see clinspect diff"};
      bytes_left -= file.hunks.size();
    }
  }
  Json entry = diff_json(diff, kMostDiffRows);
  entry["counts"] = {{"culprits", diff.culprits.size()},
                     {"undecided", diff.undecided.size()},
                     {"not_compared", diff.blind_spots.size()},
                     {"only_in_a", diff.only_in_a.size()},
                     {"only_in_b", diff.only_in_b.size()},
                     {"changes", diff.settings.size()},
                     {"builds", diff.builds.size()},
                     {"kernels", diff.kernels.size()}};
  for (size_t i = 0, maps = 0; diff.divergence && i < diff.divergence->differences.size(); ++i) {
    if (const std::optional<HeatMap>& map = diff.divergence->differences[i].heat_map)
      entry["first_divergence"]["differences"][i]["heat_map"] =
          ++maps <= kMostHeatMaps ? heat_map_json(*map) : Json();
  }
  shorten_kernel_names(entry);
  return entry;
}

std::vector<format::LaunchRef> launches_named_by(const Diff& diff, bool in_a) {
  std::vector<format::LaunchRef> launches;
  const auto add = [&](const auto& pair) { launches.push_back(in_a ? pair.a : pair.b); };
  if (diff.divergence) add(*diff.divergence);
  std::for_each_n(diff.culprits.begin(), std::min(diff.culprits.size(), kMostDiffRows), add);
  std::for_each_n(diff.undecided.begin(), std::min(diff.undecided.size(), kMostDiffRows), add);
  return launches;
}

}  // namespace

Json report_data(const std::deque<ReportedRun>& runs, const Rules& rules) {
  Json data{{"version", version()}, {"captures", Json::array()}};
  Diff diff;
  if (runs.size() == 2) {
    diff = diff_captures(runs[0].capture, runs[1].capture, {}, rules);
    hide_unwritten_values(diff);
    data["diff"] = comparison_json(diff);
  }
  size_t bytes_left = kMostBytes - std::min(packed_size(data), kMostBytes);
  for (size_t i = 0; i < runs.size(); ++i) {
    Json entry = capture_json(runs[i], rules, launches_named_by(diff, i == 0), runs.size(),
                              std::max(bytes_left / (runs.size() - i), kMostBytes / runs.size() / 5));
    if (i + 1 < runs.size()) bytes_left -= std::min(packed_size(entry), bytes_left);
    data["captures"].push_back(std::move(entry));
  }
  return data;
}

}  // namespace clc::inspect
