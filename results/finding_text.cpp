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
  return fmt::format("{}:{}: {}: {}", finding.place.file, finding.place.line, name_of(finding.kind),
                     finding.message);
}

std::string excerpt_of(const Finding& finding) {
  std::string text = fmt::format("{:5} | {}\n", finding.place.line, finding.place.text);
  const std::optional<SourceLine>& other = finding.other;
  if (other && other->file != finding.place.file) text += fmt::format("  in {}:\n", other->file);
  if (other && (other->line != finding.place.line || other->file != finding.place.file))
    text += fmt::format("{:5} | {}\n", other->line, other->text);
  return text;
}

std::string extent_of(const Finding& finding, bool with_process) {
  return fmt::format("kernel {}, launch {}{}, work-item {}{}{}", display_name(finding.kernel), finding.launch,
                     with_process ? fmt::format(" of process {}", finding.process) : "",
                     work_item_text(finding.place.work_item),
                     finding.count > 1 ? ", and " + count_of(finding.count - 1, "more time") : "",
                     finding.launches > 1 ? " in " + count_of(finding.launches, "launch") : "");
}

std::string ShownFinding::further_races() const {
  if (further_lines.empty()) return "";
  return fmt::format("it also races with line{} {}", further_lines.size() > 1 ? "s" : "",
                     join(further_lines, ", "));
}

std::vector<ShownFinding> shown_findings(const Report& report) {
  std::vector<ShownFinding> shown;
  for (const Finding& finding : report.findings) {
    const auto first = std::ranges::find_if(
        shown, [&](const ShownFinding& each) { return is_race_of_same_line(each.finding, finding); });
    first != shown.end() ? first->further_lines.push_back(std::to_string(finding.other.value().line))
                         : shown.push_back({finding});
  }
  return shown;
}

std::string findings_text(const Report& report) {
  constexpr size_t kMostShown = 50;
  const bool with_process = std::ranges::any_of(report.results, &ResultRow::process);
  std::string text;
  size_t faults = 0;
  for (const ShownFinding& each : shown_findings(report)) {
    const Finding& finding = each.finding;
    if (!finding.is_fault() || ++faults > kMostShown) continue;
    text += fmt::format("\n{}\n{}  {}\n", printable(headline_of(finding)),
                        printable_lines(excerpt_of(finding)), printable(extent_of(finding, with_process)));
    if (!each.further_lines.empty()) text += fmt::format("  {}\n", each.further_races());
    text += fmt::format("  advice: {}\n", printable(finding.advice));
  }
  if (faults > kMostShown)
    text += fmt::format("\n{} more; clreplay --json lists them all\n", faults - kMostShown);
  return text;
}

std::string sanitizer_summary(const Report& report) {
  uint64_t checked = 0;
  uint64_t unchecked = 0;
  for (const ResultRow& result : report.results) {
    if (!result.sanitizer) continue;
    checked += result.sanitizer->checked;
    for (const Unchecked& each : result.sanitizer->unchecked) unchecked += each.launches;
  }
  if (checked + unchecked == 0) return "";
  if (checked == 0) return fmt::format("{} not checked for faults", count_of(unchecked, "launch"));
  const size_t faults = report.faults();
  const size_t allowed = report.findings.size() - faults;
  return fmt::format("{} checked for faults{}: {}{}", count_of(checked, "launch"),
                     unchecked > 0 ? fmt::format(", {} not checked", format_count(unchecked)) : "",
                     faults > 0              ? count_of(faults, "fault") + " found"
                     : report.change.empty() ? "none found"
                                             : "no new one found",
                     allowed > 0 ? fmt::format(", and {} allowed by rules", format_count(allowed)) : "");
}

}  // namespace clc::results
