#include "inspect/report/findings.hpp"

#include "common/base/text.hpp"
#include "common/opencl/cl_names.hpp"
#include "inspect/model/names.hpp"
#include "inspect/model/program_text.hpp"
#include "inspect/model/sections.hpp"
#include "inspect/nonfinite/writer_text.hpp"
#include "inspect/report/packing.hpp"
#include "launch/crash.hpp"
#include "launch/unapplied_changes.hpp"
#include "results/finding_text.hpp"

namespace clc::inspect {
namespace {

constexpr size_t kLongestLog = 10'000;
constexpr size_t kLongestLine = 2000;

void add_endings(const Capture& capture, std::vector<Finding>& findings) {
  Crash crash(capture);
  const bool is_only_process = capture.processes().size() == 1;
  if (!crash.failure.empty() && !is_only_process && crash.first_rank < 0)
    findings.push_back({std::exchange(crash.failure, "")});
  for (const Blame& blame : crash.blames) {
    const std::string who = is_only_process ? "the application" : label_of(*blame.first.process);
    findings.push_back({.title = crash.failure.empty() ? who + " ended by a signal, _exit or exec"
                                                       : std::exchange(crash.failure, ""),
                        .lines = {blame.what},
                        .launch = blame.first,
                        .aim = blame.aim,
                        .command = blame.command,
                        .blames = {blame}});
  }
  if (!crash.failure.empty()) findings.push_back({crash.failure, {"it had no launch in flight"}});
  if (crash.later.empty()) return;
  findings.push_back(
      {.title = count_of(crash.later.size(), "other process") + " ended later, with launches in flight",
       .lines = {"the other ranks are stopped when one fails, so these launches may be sound"},
       .is_certain = false,
       .blames = std::move(crash.later)});
}

void add_failed_launches(const Capture& capture, std::vector<Finding>& findings) {
  std::map<std::pair<std::string, int32_t>, std::pair<size_t, uint64_t>> groups;  // the finding, and a count
  for (const auto& process : capture.processes()) {
    for (const Launch& launch : process->launches) {
      if (launch.timing.state != format::State::kFailed) continue;
      const std::string& kernel = process->kernel_of(launch).name;
      const auto [group, is_new] = groups.try_emplace({kernel, launch.timing.error}, findings.size(), 0);
      ++group->second.second;
      if (!is_new) continue;
      findings.push_back({fmt::format("launch {} ({}) failed with {}", launch.number, display_name(kernel),
                                      error_name(launch.timing.error)),
                          {},
                          {process.get(), &launch},
                          "to look at it",
                          show_command(capture, {process.get(), &launch})});
    }
  }
  for (const auto& [key, group] : groups) {
    if (group.second > 1)
      findings[group.first].lines = {
          fmt::format("so did {} more of this kernel", format_count(group.second - 1))};
  }
}

void add_failed_builds(const Capture& capture, const Profile& profile, std::vector<Finding>& findings) {
  for (const ProgramRow& row : profile.programs) {
    const format::Program& program = *row.program;
    if (build_status(program) == "ok") continue;
    Finding& finding = findings.emplace_back();
    finding.title = fmt::format("the build of program {} {}", program.id(),
                                program.result ? "failed with " + build_status(program) : "never finished");
    if (!trim(program.build.options).empty()) finding.lines = {"options: " + program.build.options};
    finding.aim = "to see its source";
    finding.command = fmt::format("clinspect source {} {}", shell_path(capture.folder()), program.id());
    try {
      finding.log = build_log(capture, program);
    } catch (const Error& damage) {
      finding.lines.emplace_back(damage.what());
    }
    if (finding.log.size() > kLongestLog)
      finding.lines.emplace_back("the log is cut short; --log prints all of it");
  }
}

void add_nonfinite(const Capture& capture, const Rules& rules, std::vector<Finding>& findings) {
  const NonfiniteFindings found = find_nonfinite(capture, {}, rules);
  for (const auto& [what, writer] : {std::pair("NaN", &found.nan), std::pair("infinity", &found.infinity)}) {
    if (!*writer) continue;
    const WriterText text = writer_text(capture, what, **writer, rules);
    Finding& finding = findings.emplace_back(Finding{
        text.title,
        {"it writes " + text.writes, "its inputs " + text.inputs, "for the line: " + text.line_command},
        (*writer)->launch,
        "to look at it",
        text.command});
    if (!text.doubt.empty())
      finding.lines.push_back(text.doubt + "; capture with --snapshot nonfinite to check each");
    finding.is_certain = writer == &found.nan;
  }
}

}  // namespace

std::vector<Finding> findings_in(const Capture& capture, const Profile& profile, const Rules& rules) {
  std::vector<Finding> findings;
  for (const std::string& line : unapplied_changes(capture))
    findings.push_back({"the application ran without a change that was asked for", {line}});
  add_endings(capture, findings);
  add_failed_launches(capture, findings);
  add_failed_builds(capture, profile, findings);
  add_nonfinite(capture, rules, findings);
  return findings;
}

void add_host_findings(const Capture& capture, std::span<const results::Finding> found, bool has_probed,
                       std::vector<Finding>& findings) {
  std::set<std::string> titles;
  for (const Finding& each : findings) titles.insert(each.title);
  for (const results::Finding& each : found) {
    const results::HostCalls& calls = each.host.value();
    if (titles.contains(headline_of(each)) || (has_probed && !calls.cost_ns)) continue;
    Finding& finding =
        findings.emplace_back(Finding{headline_of(each), call_lines(each, capture.processes().size() > 1)});
    finding.lines.push_back(each.allowed_by.empty() ? "advice: " + each.advice
                                                    : "allowed by " + each.allowed_by);
    const Process& process = capture.process(each.process);
    if (calls.own.launch) finding.launch = {&process, process.find_launch(*calls.own.launch)};
    finding.is_certain = each.is_fault();
  }
}

Json finding_json(const Finding& finding) {
  Json lines = Json::array();
  for (const std::string& line : finding.lines) lines.push_back(shortened(line, kLongestLine));
  Json candidates = Json::array();
  for (const Blame& blame : finding.blames) {
    candidates.push_back({{"process", blame.first.process->number},
                          {"first", blame.candidates.front()->number},
                          {"last", blame.candidates.back()->number},
                          {"count", blame.candidates.size()},
                          {"certain", blame.is_certain}});
  }
  return {{"title", finding.title},
          {"candidates", std::move(candidates)},
          {"version", finding.version},
          {"source", finding.source},
          {"lines", std::move(lines)},
          {"place", finding.launch.launch != nullptr ? place_json(finding.launch) : Json()},
          {"aim", finding.aim},
          {"command", printable_command(finding.command)},
          {"log", shortened(finding.log, kLongestLog)},
          {"certain", finding.is_certain}};
}

}  // namespace clc::inspect
