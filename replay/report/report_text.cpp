#include "replay/report/report_text.hpp"

#include <fmt/core.h>

#include <set>

#include "common/base/text.hpp"
#include "launch/rules_file.hpp"

namespace clc::replay {
namespace {

constexpr size_t kProblemsShown = 20;

using Results = std::vector<const ResultRow*>;

Style style_of(Status status) {
  return is_pass(status) ? Style::kGood : is_failure(status) ? Style::kBad : Style::kWarning;
}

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

void print_kernel_statuses(const Report& report) {
  Table table({"kernel", "snapshots"});
  for (const Results& set :
       gathered(report.results, [](const ResultRow& result) { return demangle(result.kernel); }))
    table.add_row({demangle(set[0]->kernel), status_cell(set)});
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

void print_log(const std::string& log) {
  for (const std::string& line : split(printable_lines(log), '\n')) fmt::print("    {}\n", line);
}

void print_problems(const Report& report) {
  std::vector<Results> sets = gathered(report.results, [](const ResultRow& result) {
    return std::tuple(result.process, result.device_index, result.kernel, result.outcome.status,
                      result.outcome.reason);
  });
  const bool with_process =
      std::ranges::any_of(sets, [](const Results& set) { return set[0]->process != 0; });
  std::erase_if(sets, [](const Results& set) { return set[0]->outcome.passed(); });
  std::stable_partition(sets.begin(), sets.end(),
                        [](const Results& set) { return is_failure(set[0]->outcome.status); });
  std::set<std::string> logs_shown;
  for (size_t i = 0; i < std::min(sets.size(), kProblemsShown); ++i) {
    const ResultRow& first = *sets[i][0];
    fmt::print("\n{}: {}, {}{}\n  {}\n",
               styled(name_of(first.outcome.status), style_of(first.outcome.status)),
               printable(demangle(first.kernel)), launches_text(sets[i], with_process),
               report.devices.size() > 1 ? ", device " + std::to_string(first.device_index) : "",
               printable(first.outcome.reason));
    if (logs_shown.insert(first.outcome.log).second) print_log(first.outcome.log);
  }
  if (sets.size() > kProblemsShown)
    fmt::print("\n{} more; --json lists them all\n", sets.size() - kProblemsShown);
}

void print_settling_rules(const Report& report) {
  const std::vector<Rule> rules = report.settling_rules();
  if (rules.empty()) return;
  fmt::print("\nIf such differences are harmless here, save this in a file and give it to --rules:\n");
  print_log(rules_text(rules));
}

void print_coverage(const Report& report) {
  Table table({"the verdict on", ">rests on launches", ">and argument sets", "to cover more"});
  const auto share = [](uint64_t part, uint64_t whole) {
    return Cell(fmt::format("{} of {}", format_count(part), format_count(whole)),
                part < whole ? Style::kWarning : Style::kPlain);
  };
  for (const CoverageRow& row : report.coverage()) {
    table.add_row({demangle(row.kernel), share(row.launches_judged, row.launches),
                   share(row.argument_sets_judged, row.argument_sets), row.advice});
  }
  if (table.empty()) return;
  fmt::print("\n");
  table.print();
}

void print_closing_lines(const Report& report) {
  fmt::print("\n");
  for (const Gap& gap : report.not_snapshotted) {
    fmt::print("{} not replayed: {}\n", count_of(gap.launches, "launch"), printable(gap.reason));
  }
  for (const std::string& text : report.unchecked)
    fmt::print("{}\n", styled(printable(text), Style::kWarning));
  Results all;
  size_t ignored = 0;
  for (const ResultRow& result : report.results) ignored += result.outcome.ignored.size();
  for (const ResultRow& result : report.results) all.push_back(&result);
  const Cell statuses = status_cell(all);
  const size_t too_slow = report.benchmarks_too_slow();
  fmt::print(
      "{}{}: {}{}{}\n",
      report.shard ? fmt::format("Shard {}/{}, ", report.shard->index, report.shard->count) : "",
      count_of(all.size(), "replay"), styled(statuses.text, statuses.style),
      ignored == 0 ? "" : "; " + styled(count_of(ignored, "argument") + " ignored by rules", Style::kWarning),
      too_slow == 0 ? ""
                    : "; " + styled(count_of(too_slow, "benchmark") + " past --max-slowdown", Style::kBad));
}

}  // namespace

Cell status_cell(const std::vector<const ResultRow*>& results) {
  std::map<Status, uint64_t> counts;
  for (const ResultRow* result : results) ++counts[result->outcome.status];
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
          "Results are held against what device {}, {}, computes from the same program, edits included, and "
          "not against the capture.\n",
          report.reference->index, printable(report.reference->name));
    if (report.devices.size() > 1) {
      print_side_by_side(report);
    } else {
      print_kernel_statuses(report);
    }
    print_timings(report);
    print_coverage(report);
    print_problems(report);
    print_settling_rules(report);
  }
  print_closing_lines(report);
}

}  // namespace clc::replay
