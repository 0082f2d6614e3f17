#include <set>

#include "common/base/fmt.hpp"
#include "common/base/text.hpp"
#include "replay/report/report_text.hpp"

namespace clc::replay {
namespace {

constexpr size_t kChainsExplained = 5;

std::string chain_title(const Report& report, const ResultRow& result) {
  std::string title = format::describe_runs({{result.launch, result.chain.value().last_launch}});
  if (std::ranges::any_of(report.results, &ResultRow::process))
    title += fmt::format(" of process {}", result.process);
  return report.devices.size() > 1 ? fmt::format("{} on {}", title, result.device_index) : title;
}

void print_chain_table(const Report& report) {
  const bool has_change = std::ranges::any_of(
      report.results, [](const ResultRow& each) { return each.chain.value().change.has_value(); });
  std::vector<std::string> headings{"chain of launches", "status",        ">transfers", ">waits",
                                    ">read-backs",       ">final ranges", ">captured",  ">replayed"};
  if (has_change) headings.insert(headings.end(), {">changed", "change"});
  Table table(headings);
  const auto median = [](const std::optional<TimeRow>& time) {
    return time ? format_duration(time->median_ns) : "-";
  };
  for (const ResultRow& result : report.results) {
    const ChainRow& chain = result.chain.value();
    const auto count = [&](uint64_t number) { return result.outcome.ran ? format_count(number) : "-"; };
    std::vector<Cell> cells{chain_title(report, result),
                            {name_of(result.outcome.status), style_of(result.outcome.status)},
                            count(chain.transfers),
                            count(chain.waits),
                            count(chain.read_backs),
                            count(chain.finals),
                            chain.captured_ns ? format_duration(*chain.captured_ns) : "-",
                            median(chain.change ? chain.original : chain.time)};
    if (chain.change) {
      cells.emplace_back(median(chain.time));
      cells.emplace_back(
          fmt::format("{}, {}", name_of(chain.change->ratio.speed()), ratio_text(chain.change->ratio)));
    }
    table.add_row(std::move(cells));
  }
  fmt::print("\n");
  table.print();
}

void print_chain_problem(const Report& report, const ResultRow& result) {
  const Outcome& outcome = result.outcome;
  fmt::print("\n{}: launches {}\n  {}\n", styled(name_of(outcome.status), style_of(outcome.status)),
             chain_title(report, result), printable(outcome.reason));
  print_log(outcome.log);
  for (const std::string& line : result.chain.value().findings) fmt::print("  {}\n", printable(line));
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
          fmt::format("From launch {} on, {} changed between snapshots by no recorded command; that is "
                      "written as captured.",
                      result.launch, format_bytes(chain.inferred_bytes)));
    }
  }
}

}  // namespace

void print_chains(const Report& report) {
  print_chain_table(report);
  fmt::print(
      "The host's decisions are replayed as captured: its writes, arguments and launches do not follow a "
      "changed result.\n"
      "The captured time is that with a command under way, so it leaves out the host's computing.\n");
  print_remarks(report);
  std::vector<const ResultRow*> problems;
  for (const ResultRow& result : report.results) {
    if (!result.outcome.passed()) problems.push_back(&result);
  }
  std::stable_partition(problems.begin(), problems.end(),
                        [](const ResultRow* each) { return is_failure(each->outcome.status); });
  for (size_t i = 0; i < std::min(problems.size(), kChainsExplained); ++i)
    print_chain_problem(report, *problems[i]);
  if (problems.size() > kChainsExplained)
    fmt::print("\n{} more; --json lists them all\n", problems.size() - kChainsExplained);
}

}  // namespace clc::replay
