#include "results/report_text.hpp"

#include <set>

#include "common/base/fmt.hpp"
#include "common/base/text.hpp"
#include "launch/rules_file.hpp"
#include "results/finding_text.hpp"
#include "results/lines_text.hpp"
#include "results/values_text.hpp"

namespace clc::results {
namespace {

constexpr size_t kProblemsShown = 20;

using Results = std::vector<const ResultRow*>;

// Gathers the results by `key`, in the order that each key first appears.
template <typename Key>
std::vector<Results> gathered(const std::vector<ResultRow>& results, Key key) {
  std::map<std::invoke_result_t<Key, ResultRow>, size_t> places;
  std::vector<Results> sets;
  for (const ResultRow& result : results) {
    const auto [place, is_new] = places.try_emplace(key(result), sets.size());
    if (is_new) sets.emplace_back();
    sets[place->second].push_back(&result);
  }
  return sets;
}

std::string rounding_text(const Results& set) {
  std::set<std::string> parts;
  for (const ResultRow* result : set) {
    parts.insert(result->verdict.allowed_for.begin(), result->verdict.allowed_for.end());
    if (result->verdict.has_moved_inputs && result->verdict.passed())
      parts.emplace("inputs perturbed by one ULP (it cannot be instrumented)");
  }
  return printable(join(std::vector(parts.begin(), parts.end()), ", "));
}

void print_kernel_statuses(const Report& report) {
  const std::vector<Results> sets =
      gathered(report.results, [](const ResultRow& result) { return display_name(result.kernel); });
  const bool tells_rounding =
      std::ranges::any_of(sets, [](const Results& set) { return !rounding_text(set).empty(); });
  Table table({"kernel", "snapshots", tells_rounding ? "rounding allowed for" : ""});
  for (const Results& set : sets)
    table.add_row({display_name(set[0]->kernel), status_cell(set), rounding_text(set)});
  fmt::print("\n");
  table.print();
}

// "launches 3, 4, 7 and 12 more of process 1"
std::string launches_text(const Results& set, bool with_process) {
  constexpr size_t kListed = 4;
  std::vector<std::string> numbers;
  for (size_t i = 0; i < std::min(set.size(), kListed); ++i)
    numbers.push_back(std::to_string(set[i]->launch));
  return fmt::format("{} {}{}{}", set.size() == 1 ? "launch" : "launches", join(numbers, ", "),
                     set.size() > kListed ? fmt::format(" and {} more", set.size() - kListed) : "",
                     with_process ? " of process " + std::to_string(set[0]->process) : "");
}

bool names_processes(const Report& report) {
  return std::ranges::any_of(report.results, [](const ResultRow& result) { return result.process != 0; });
}

// "scale, launches 3, 4, device 1"
std::string subject_text(const Report& report, const Results& set) {
  return fmt::format("{}, {}{}", printable(display_name(set[0]->kernel)),
                     launches_text(set, names_processes(report)),
                     report.devices.size() > 1 ? ", device " + std::to_string(set[0]->device_index) : "");
}

// The evidence of a kernel's launches, and for one that has no cause, what is wrong with the first.
void print_evidence(const Report& report, const Results& set) {
  constexpr size_t kMostShown = 3;
  fmt::print("  {}\n", subject_text(report, set));
  if (set[0]->explanation->cause == Cause::kUnknown) {
    fmt::print("    {}: {}\n", name_of(set[0]->verdict.status), printable(set[0]->verdict.reason));
    print_log(set[0]->verdict.log);
  }
  std::set<std::string> shown;
  for (const ResultRow* result : set) {
    if (shown.size() == kMostShown || !shown.insert(result->explanation->evidence).second) continue;
    fmt::print("    {}{}\n", shown.size() > 1 ? fmt::format("launch {}: ", result->launch) : "",
               printable(result->explanation->evidence));
  }
  print_leads(*set[0], "    ");
}

void print_explanations(const Report& report) {
  const auto cause_of = [](const ResultRow& result) {
    // Of a launch that passes, the finding says it all.
    return result.explanation && !result.verdict.passed() ? std::optional(result.explanation->cause)
                                                          : std::nullopt;
  };
  const std::vector<Results> sets = gathered(report.results, [&](const ResultRow& result) {
    return std::tuple(cause_of(result), result.process, result.device_index, result.kernel);
  });
  for (const Results& all : gathered(report.results, cause_of)) {
    const std::optional<Cause> cause = cause_of(*all[0]);
    if (!cause) continue;
    fmt::print("\n{}: {}\n", styled(name_of(*cause), Style::kBad), count_of(all.size(), "launch"));
    // Kernels that share their next step have it once, behind the last of them.
    std::string step;
    const auto print_step = [&] { fmt::print("  next: {}\n", printable(step)); };
    for (const Results& set : sets) {
      if (cause_of(*set[0]) != cause) continue;
      if (!step.empty() && step != set[0]->explanation->next_step) print_step();
      step = set[0]->explanation->next_step;
      print_evidence(report, set);
    }
    print_step();
  }
}

void print_problems(const Report& report) {
  std::vector<Results> sets = gathered(report.results, [](const ResultRow& result) {
    return std::tuple(result.process, result.device_index, result.kernel, result.verdict.status,
                      result.verdict.reason);
  });
  std::erase_if(sets, [](const Results& set) { return set[0]->verdict.passed() || set[0]->explanation; });
  std::stable_partition(sets.begin(), sets.end(),
                        [](const Results& set) { return is_failure(set[0]->verdict.status); });
  std::set<std::string> logs_shown;
  for (size_t i = 0; i < std::min(sets.size(), kProblemsShown); ++i) {
    const ResultRow& first = *sets[i][0];
    const Verdict& verdict = first.verdict;
    fmt::print("\n{}: {}\n", styled(name_of(verdict.status), style_of(verdict.status)),
               subject_text(report, sets[i]));
    const bool is_new_log = logs_shown.insert(verdict.log).second;
    // The reason of a failed build is usually a line of its log.
    if (verdict.status != Status::kBuildFailed || verdict.log.find(verdict.reason) == std::string::npos) {
      fmt::print("  {}\n", printable(verdict.reason));
    } else if (!is_new_log) {
      fmt::print("  the same build log as above\n");
    }
    print_leads(first, "  ");
    if (is_new_log) print_log(verdict.log);
  }
  if (sets.size() > kProblemsShown)
    fmt::print("\n{} more; --json lists them all\n", sets.size() - kProblemsShown);
}

void print_hint_to_explain(const Report& report) {
  const auto asks_why = [](const ResultRow& each) {
    return is_failure(each.verdict.status) &&
           !is_one_of(each.verdict.status, {Status::kFault, Status::kBuildFailed}) && !each.explanation;
  };
  if (!report.reduction && report.faults() == 0 && std::ranges::any_of(report.results, asks_why))
    fmt::print("\nAdd --explain to find out why.\n");
}

void print_settling_rules(const Report& report) {
  const std::vector<Rule> rules = report.settling_rules();
  if (rules.empty()) return;
  fmt::print("\nIf such differences are harmless here, save this in a file and give it to --rules:\n");
  print_log(rules_text(rules));
}

void print_coverage(const Report& report) {
  Table table({"kernel", ">launches compared", ">argument sets compared", "to cover more"});
  const auto share = [](uint64_t part, uint64_t whole) {
    return Cell(fmt::format("{} of {}", format_count(part), format_count(whole)),
                part < whole ? Style::kWarning : Style::kPlain);
  };
  for (const CoverageRow& row : report.coverage()) {
    table.add_row({display_name(row.kernel), share(row.launches_judged, row.launches),
                   share(row.argument_sets_judged, row.argument_sets), row.advice});
  }
  if (table.empty()) return;
  fmt::print("\n");
  table.print();
}

void print_launches(const Report& report) {
  if (report.devices.size() > 1) {
    print_side_by_side(report);
  } else {
    print_kernel_statuses(report);
  }
  print_timings(report);
  print_coverage(report);
  print_problems(report);
  print_explanations(report);
}

void print_followed(const Report& report) {
  for (const ResultRow& result : report.results) {
    if (!result.followed) continue;
    fmt::print("{}",
               followed_text(
                   *result.followed,
                   (names_processes(report) ? fmt::format(" of process {}", result.process) : "") +
                       (result.chain ? "" : ", " + display_name(result.kernel)) +
                       (report.devices.size() > 1 ? fmt::format(", device {}", result.device_index) : "")));
  }
}

void print_reduction(const Reduction& reduction) {
  fmt::print("\n{}\n  from  {}\n  to    {}\n  {}\n",
             styled(printable(fmt::format("reduced launch {} into {}, in {:.0f} s and {}", reduction.launch,
                                          reduction.folder, reduction.seconds,
                                          count_of(reduction.attempts, "attempt"))),
                    Style::kBold),
             reduction.before.text(), reduction.after.text(), printable(reduction.failure));
  for (const std::string& remark : reduction.remarks)
    fmt::print("  {}\n", styled(printable(remark), Style::kWarning));
}

bool is_of_chains(const Report& report) { return !report.results.empty() && report.results.front().chain; }

void print_baseline_coverage(const Report& report) {
  const auto count = [&](bool compared) {
    return std::ranges::count(report.results, std::optional(compared), &ResultRow::compared_with_baseline);
  };
  const auto [compared, others] = std::pair(count(true), count(false));
  if (compared + others == 0) return;
  const std::string text =
      fmt::format("{} of {} compared with the baseline's{}", format_count(compared),
                  count_of(compared + others, "result"),
                  others > 0 ? "; for the others, the baseline has no result with the same inputs" : "");
  fmt::print("{}\n", styled(text, compared == 0 ? Style::kWarning : Style::kPlain));
}

void print_summary(const Report& report) {
  fmt::print("\n");
  for (const Gap& gap : report.not_snapshotted) fmt::print("{}\n", printable(gap_text(gap)));
  print_baseline_coverage(report);
  for (const std::string& text : report.unchecked)
    fmt::print("{}\n", styled(printable(text), Style::kWarning));
  Results all;
  size_t ignored = 0;
  for (const ResultRow& result : report.results) ignored += result.verdict.ignored.size();
  for (const ResultRow& result : report.results) all.push_back(&result);
  const Cell statuses = status_cell(all);
  const size_t too_slow = report.benchmarks_too_slow();
  fmt::print(
      "{}{}: {}{}{}\n",
      report.shard ? fmt::format("Shard {}/{}, ", report.shard->index, report.shard->count) : "",
      count_of(all.size(), is_of_chains(report) ? "chain" : "replay"), styled(statuses.text, statuses.style),
      ignored == 0 ? "" : "; " + styled(count_of(ignored, "argument") + " ignored by rules", Style::kWarning),
      too_slow == 0 ? ""
                    : "; " + styled(count_of(too_slow, "benchmark") + " past --max-slowdown", Style::kBad));
  if (const std::string summary = sanitizer_summary(report); !summary.empty())
    fmt::print("{}\n", styled(summary, report.faults() > 0 ? Style::kBad : Style::kPlain));
}

}  // namespace

Style style_of(Status status) {
  return is_pass(status) ? Style::kGood : is_failure(status) ? Style::kBad : Style::kWarning;
}

std::vector<std::string> lead_lines(const ResultRow& result) {
  std::vector<std::string> lines;
  if (result.explanation && result.explanation->parting) lines = parting_lines(*result.explanation->parting);
  if (result.author) lines.push_back(author_text(*result.author, result.chain.has_value()));
  return lines;
}

void print_leads(const ResultRow& result, std::string_view indent) {
  for (const std::string& line : lead_lines(result)) fmt::print("{}{}\n", indent, printable(line));
}

std::string gap_text(const Gap& gap) {
  return fmt::format("{} not replayed: {}", count_of(gap.launches, "launch"), gap.reason);
}

void print_log(const std::string& log) {
  for (const std::string& line : split(printable_lines(log), '\n')) fmt::print("    {}\n", line);
}

Cell status_cell(const std::vector<const ResultRow*>& results) {
  std::map<Status, uint64_t> counts;
  for (const ResultRow* result : results) ++counts[result->verdict.status];
  if (counts.empty()) return "-";
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [status, count] : counts) {
    parts.push_back(fmt::format("{} {}", format_count(count), name_of(status)));
  }
  return {join(parts, ", "), style_of(counts.rbegin()->first)};
}

void print_device_table(const std::vector<DeviceRow>& devices) {
  Table table({">device", "type", "name", "platform", "driver"});
  for (const DeviceRow& device : devices) {
    table.add_row({std::to_string(device.index), device.type, device.name, device.platform, device.driver});
  }
  table.print();
}

void print_report_text(const Report& report) {
  if (!report.results.empty()) {
    print_device_table(report.devices);
    if (report.reference)
      fmt::print(
          "Results are compared with what device {}, {}, computes from the same program, and not with the "
          "capture.{}\n",
          report.reference->index, printable(report.reference->name),
          report.change.empty() ? "" : " There the change is also compared with the original.");
    is_of_chains(report) ? print_chains(report) : print_launches(report);
    print_followed(report);
    print_profiles(report);
    fmt::print("{}", findings_text(report));
    print_hint_to_explain(report);
    print_settling_rules(report);
  } else {
    fmt::print("{}", findings_text(report));
  }
  print_summary(report);
  for (const SavedCapture& each : report.saved)
    fmt::print("Saved {} with snapshots in {}\n", count_of(each.launches, "launch"), printable(each.folder));
  if (report.reduction) print_reduction(*report.reduction);
  for (const auto& [command, remarks] : report.carry_overs) {
    if (!command.empty())
      fmt::print("\nTo run the application with this change:\n  {}\n", printable_command(command));
    for (const std::string& remark : remarks)
      fmt::print("{}\n", styled(printable("Note: " + remark), Style::kWarning));
  }
}

}  // namespace clc::results
