#include "results/finding_text.hpp"

#include "common/base/fmt.hpp"
#include "common/base/text.hpp"

namespace clc::results {
namespace {

bool is_race_of_same_line(const Finding& one, const Finding& other) {
  const auto key = [](const Finding& each) {
    return std::tie(each.kind, each.kernel, each.variable, each.place.file, each.place.line, each.advice);
  };
  return one.kind == FindingKind::kRace && key(one) == key(other);
}

}  // namespace

std::string work_item_text(const WorkSize& id) {
  std::vector<std::string> numbers;
  for (const uint64_t each : id) numbers.push_back(std::to_string(each));
  return id.size() == 1 ? numbers[0] : "(" + join(numbers, ", ") + ")";
}

std::string headline_of(const Finding& finding) {
  if (finding.host) {
    const CallSite& site = finding.host->own;
    return fmt::format("{}{}: {}{}", site.file.empty() ? "" : fmt::format("{}:{}: ", site.file, site.line),
                       name_of(finding.kind), finding.is_advice ? "(advice) " : "", finding.message);
  }
  return fmt::format("{}:{}: {}: {}{}", finding.place.file, finding.place.line, name_of(finding.kind),
                     finding.is_advice ? "(advice) " : "", finding.message);
}

std::string excerpt_of(const Finding& finding) {
  std::string text = fmt::format("{:5} | {}\n", finding.place.line, finding.place.text);
  const std::optional<SourceLine>& other = finding.other;
  if (other && other->file != finding.place.file) text += fmt::format("  in {}:\n", other->file);
  if (other && (other->line != finding.place.line || other->file != finding.place.file))
    text += fmt::format("{:5} | {}\n", other->line, other->text);
  return text;
}

std::vector<std::string> call_lines(const Finding& finding, bool with_process) {
  const HostCalls& calls = finding.host.value();
  std::vector<std::string> lines;
  for (const CallSite* site : {&calls.own, calls.other ? &*calls.other : nullptr}) {
    if (site == nullptr || (site->command.empty() && site->caller.empty())) continue;
    lines.push_back(fmt::format("{}{}{}", site->command.empty() ? "" : site->command + ": ", site->call,
                                site->caller.empty() ? "" : " in " + site->caller));
  }
  std::vector<std::string> extent;
  if (with_process) extent.push_back(fmt::format("first in process {}", finding.process));
  if (finding.count > 1 && !calls.cost_ns) extent.push_back(count_of(finding.count, "time") + " in all");
  if (!extent.empty()) lines.push_back(join(extent, ", "));
  return lines;
}

std::string extent_of(const Finding& finding, bool with_process) {
  return fmt::format("kernel {}, launch {}{}, work-item {}{}{}", display_name(finding.kernel), finding.launch,
                     with_process ? fmt::format(" of process {}", finding.process) : "",
                     work_item_text(finding.place.work_item),
                     finding.count > 1 ? "; " + count_of(finding.count, "time") + " in all" : "",
                     finding.launches > 1 ? ", in " + count_of(finding.launches, "launch") : "");
}

std::string ShownFinding::further_races() const {
  if (further_lines.empty()) return "";
  return fmt::format("it also races with line{} {}", further_lines.size() > 1 ? "s" : "",
                     join(further_lines, ", "));
}

std::vector<ShownFinding> shown_findings(std::span<const Finding> findings) {
  std::vector<ShownFinding> shown;
  for (const Finding& finding : findings) {
    const auto first = std::ranges::find_if(
        shown, [&](const ShownFinding& each) { return is_race_of_same_line(each.finding, finding); });
    first != shown.end() ? first->further_lines.push_back(std::to_string(finding.other.value().line))
                         : shown.push_back({finding});
  }
  return shown;
}

std::string findings_text(std::span<const Finding> findings, bool with_process) {
  constexpr size_t kMostShown = 50;
  std::vector<ShownFinding> shown = shown_findings(findings);
  std::erase_if(shown, [](const ShownFinding& each) { return !each.finding.allowed_by.empty(); });
  std::ranges::stable_sort(shown, {}, [](const ShownFinding& each) { return each.finding.is_advice; });
  std::string text;
  for (const ShownFinding& each : std::span(shown).first(std::min(shown.size(), kMostShown))) {
    const Finding& finding = each.finding;
    text += fmt::format("\n{}\n", printable(headline_of(finding)));
    if (!finding.host) text += printable_lines(excerpt_of(finding));
    for (const std::string& line :
         finding.host ? call_lines(finding, with_process) : std::vector{extent_of(finding, with_process)})
      text += fmt::format("  {}\n", printable(line));
    if (!each.further_lines.empty()) text += fmt::format("  {}\n", each.further_races());
    text += fmt::format("  advice: {}\n", printable(finding.advice));
  }
  if (shown.size() > kMostShown)
    text += fmt::format("\n{} more; --json lists them all\n", shown.size() - kMostShown);
  return text;
}

bool has_several_processes(const Report& report) {
  return std::ranges::any_of(report.results, &ResultRow::process) ||
         std::ranges::any_of(report.findings, &Finding::process);
}

std::string findings_text(const Report& report) {
  return findings_text(report.findings, has_several_processes(report));
}

std::string sanitizer_summary(const Report& report) {
  uint64_t checked = 0;
  uint64_t unchecked = 0;
  bool keeps_faults = false;
  for (const ResultRow& result : report.results) {
    if (!result.sanitizer) continue;
    checked += result.sanitizer->checked;
    keeps_faults |= result.sanitizer->keeps_faults;
    for (const Unchecked& each : result.sanitizer->unchecked) unchecked += each.launches;
  }
  const size_t faults = report.faults();
  const bool has_checked = checked + report.host_commands + faults > 0;
  if (!has_checked && unchecked == 0) return "";
  if (!has_checked) return fmt::format("{} not checked for faults", count_of(unchecked, "launch"));
  const size_t allowed =
      std::ranges::count_if(report.findings, [](const Finding& each) { return !each.allowed_by.empty(); });
  const std::string commands = count_of(report.host_commands, "host command");
  if (checked + unchecked + report.host_commands == 0) return count_of(faults, "fault") + " found";
  const size_t doubts = std::ranges::count_if(report.findings, [](const Finding& each) {
    return each.is_advice && each.allowed_by.empty() && each.kind < FindingKind::kRebuild;
  });
  const size_t nans = std::ranges::count_if(report.findings, [](const Finding& each) {
    return each.kind == FindingKind::kNan && each.allowed_by.empty();
  });
  return fmt::format("{} checked for faults{}: {}{}{}{}",
                     report.host_commands == 0 ? count_of(checked, "launch")
                     : checked == 0            ? commands
                                               : count_of(checked, "launch") + " and " + commands,
                     unchecked > 0 ? fmt::format(", {} not checked", count_of(unchecked, "launch")) : "",
                     faults > 0     ? count_of(faults, "fault") + " found"
                     : keeps_faults ? "no new one found"
                     : nans > 0     ? "no fault found"
                                    : "none found",
                     doubts > 0 ? fmt::format(", and {} possible", format_count(doubts)) : "",
                     allowed > 0 ? fmt::format(", and {} allowed by rules", format_count(allowed)) : "",
                     nans > 0 ? fmt::format("{} NaN or infinity arises in {}", faults > 0 ? ";" : ", but",
                                            count_of(nans, "line"))
                              : "");
}

}  // namespace clc::results
