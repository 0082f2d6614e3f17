#include <set>

#include "common/base/fmt.hpp"
#include "common/base/text.hpp"
#include "results/report_text.hpp"

namespace clc::results {
namespace {

constexpr size_t kChainsExplained = 5;

Cell chain_ratio_cell(const std::optional<Ratio>& ratio, bool is_too_slow) {
  if (!ratio) return "-";
  return {fmt::format("{}, {}{}", name_of(ratio->speed()), ratio_text(*ratio),
                      is_too_slow ? ", past --max-slowdown" : ""),
          is_too_slow ? Style::kBad : Style::kPlain};
}

void print_chain_table(const Report& report) {
  const auto any_has = [&](auto member) {
    return std::ranges::any_of(
        report.results, [&](const ResultRow& each) { return (each.chain.value().*member).has_value(); });
  };
  const bool has_change = any_has(&ChainRow::change);
  const bool has_baseline = any_has(&ChainRow::baseline);
  std::vector<std::string> headings{"chain of launches",   "status",    ">transfers", ">waits", ">read-backs",
                                    ">buffers at the end", ">captured", ">replayed"};
  if (has_change) headings.insert(headings.end(), {">changed", "change"});
  if (has_baseline) headings.emplace_back("compared with the baseline");
  Table table(headings);
  const auto median = [](const std::optional<TimeRow>& time) {
    return time ? format_duration(time->median_ns) : "-";
  };
  for (const ResultRow& result : report.results) {
    const ChainRow& chain = result.chain.value();
    const bool ran = chain.transfers + chain.waits + chain.read_backs + chain.finals > 0;
    const auto count = [&](uint64_t number) { return ran ? format_count(number) : "-"; };
    std::vector<Cell> cells{chain_title(report, result),
                            {name_of(result.verdict.status), style_of(result.verdict.status)},
                            count(chain.transfers),
                            count(chain.waits),
                            count(chain.read_backs),
                            count(chain.finals),
                            chain.captured_ns ? format_duration(*chain.captured_ns) : "-",
                            median(chain.change ? chain.original : chain.time)};
    if (has_change) {
      cells.emplace_back(chain.change ? median(chain.time) : "-");
      cells.push_back(chain_ratio_cell(chain.change ? std::optional(chain.change->ratio) : std::nullopt,
                                       chain.too_slow == true && !chain.baseline));
    }
    if (has_baseline) cells.push_back(chain_ratio_cell(chain.baseline, chain.too_slow == true));
    table.add_row(std::move(cells));
  }
  print_after_gap(table);
}

void print_chain_problem(const Report& report, const ResultRow& result) {
  const Verdict& verdict = result.verdict;
  fmt::print("\n{}: launches {}\n  {}\n", styled(name_of(verdict.status), style_of(verdict.status)),
             chain_title(report, result), printable(verdict.reason));
  print_log(verdict.log);
  for (const std::string& line : result.chain.value().findings) fmt::print("  {}\n", printable(line));
  const std::optional<Explanation>& why = result.explanation;
  if (why) fmt::print("  {}: {}\n", styled(name_of(why->cause), Style::kBad), printable(why->evidence));
  print_leads(result, "  ");
  if (why) fmt::print("  next: {}\n", printable(why->next_step));
}

void print_remarks(const Report& report) {
  std::set<std::string> shown;
  const auto remark = [&](const std::string& line) {
    if (shown.size() < kChainsExplained && shown.insert(line).second) fmt::print("{}\n", line);
  };
  for (const ResultRow& result : report.results) {
    const ChainRow& chain = result.chain.value();
    if (chain.lead_in > 0)
      remark(fmt::format("To reach launch {}, the {} before it ran first, unchanged and untimed.",
                         result.launch, count_of(chain.lead_in, "launch")));
    if (chain.finals == 0 && chain.read_backs > 0)
      remark(fmt::format("The capture has no memory after launch {}, so only the read-backs were checked.",
                         chain.last_launch));
    if (chain.inferred_bytes > 0) {
      remark(
          fmt::format("From launch {} on, {} changed between snapshots without a recorded command; replay "
                      "writes the captured bytes.",
                      result.launch, format_bytes(chain.inferred_bytes)));
    }
  }
}

}  // namespace

std::string chain_title(const Report& report, const ResultRow& result) {
  std::string title = format::describe_runs({{result.launch, result.chain.value().last_launch}});
  if (std::ranges::any_of(report.results, &ResultRow::process))
    title += fmt::format(" of process {}", result.process);
  return report.devices.size() > 1 ? fmt::format("{} on {}", title, result.device_index) : title;
}

void print_chains(const Report& report) {
  print_chain_table(report);
  fmt::print(
      "The host's writes, arguments and launches are replayed as captured: they do not react to a changed "
      "result.\n"
      "The captured time counts only while a command was running, so it leaves out the host's own work.\n");
  print_remarks(report);
  print_tunings(report);
  std::vector<const ResultRow*> problems;
  for (const ResultRow& result : report.results) {
    if (!result.verdict.passed()) problems.push_back(&result);
  }
  std::stable_partition(problems.begin(), problems.end(),
                        [](const ResultRow* each) { return is_failure(each->verdict.status); });
  for (size_t i = 0; i < std::min(problems.size(), kChainsExplained); ++i)
    print_chain_problem(report, *problems[i]);
  if (problems.size() > kChainsExplained)
    fmt::print("\n{} more; --json lists them all\n", problems.size() - kChainsExplained);
}

}  // namespace clc::results
