#include "replay/report_text.hpp"

#include <fmt/core.h>

#include <set>

#include "common/base/text.hpp"
#include "replay/report.hpp"

namespace clc::replay {
namespace {

constexpr size_t kProblemsShown = 20;

using Results = std::vector<const Json*>;

Style style_of(Status status) {
  return status <= Status::kClose ? Style::kGood : status <= Status::kSkipped ? Style::kWarning : Style::kBad;
}

// Gathers the results by `key`, in the order that each key first appears.
template <typename Key>
std::vector<Results> gathered(const Json& results, Key key) {
  std::map<std::string, size_t> places;
  std::vector<Results> sets;
  for (const Json& result : results) {
    const auto [place, is_new] = places.try_emplace(key(result), sets.size());
    if (is_new) sets.emplace_back();
    sets[place->second].push_back(&result);
  }
  return sets;
}

void print_kernel_statuses(const Json& report) {
  Table table({"kernel", "snapshots"});
  for (const Results& set : gathered(report["results"], kernel_text))
    table.add_row({kernel_text(*set[0]), status_cell(set)});
  fmt::print("\n");
  table.print();
}

// "launches 3, 4, 7 and 12 more of process 1"
std::string launches_text(const Results& set, bool with_process) {
  constexpr size_t kListed = 4;
  std::vector<std::string> numbers;
  for (size_t i = 0; i < std::min(set.size(), kListed); ++i) numbers.push_back(set[i]->at("launch").dump());
  return fmt::format("{} {}{}{}", set.size() == 1 ? "launch" : "launches", join(numbers, ", "),
                     set.size() > kListed ? fmt::format(" and {} more", set.size() - kListed) : "",
                     with_process ? " of process " + set[0]->at("process").dump() : "");
}

void print_log(const std::string& log) {
  for (const std::string& line : split(printable_lines(log), '\n')) fmt::print("    {}\n", line);
}

void print_problems(const Json& report) {
  std::vector<Results> sets = gathered(report["results"], [](const Json& result) {
    return json_text(
        {result["process"], result["device_index"], result["kernel"], result["status"], result["reason"]});
  });
  const bool with_process =
      std::ranges::any_of(sets, [](const Results& set) { return set[0]->at("process") != 0; });
  std::erase_if(sets, [](const Results& set) { return status_of(*set[0]) <= Status::kClose; });
  std::stable_partition(sets.begin(), sets.end(),
                        [](const Results& set) { return status_of(*set[0]) >= Status::kMismatch; });
  std::set<std::string> logs_shown;
  for (size_t i = 0; i < std::min(sets.size(), kProblemsShown); ++i) {
    const Json& first = *sets[i][0];
    fmt::print("\n{}: {}, {}{}\n  {}\n",
               styled(first["status"].get<std::string>(), style_of(status_of(first))),
               printable(kernel_text(first)), launches_text(sets[i], with_process),
               report["devices"].size() > 1 ? ", device " + first["device_index"].dump() : "",
               printable(first["reason"].get<std::string>()));
    if (const std::string log = first.value("log", ""); logs_shown.insert(log).second) print_log(log);
  }
  if (sets.size() > kProblemsShown)
    fmt::print("\n{} more; --json lists them all\n", sets.size() - kProblemsShown);
}

void print_closing_lines(const Json& report) {
  fmt::print("\n");
  for (const Json& gap : report["not_snapshotted"]) {
    fmt::print("{} not replayed: {}\n", count_of(gap["launches"], "launch"),
               printable(gap["reason"].get<std::string>()));
  }
  for (const Json& text : report["unchecked"])
    fmt::print("{}\n", styled(printable(text.get<std::string>()), Style::kWarning));
  Results all;
  for (const Json& result : report["results"]) all.push_back(&result);
  const Cell statuses = status_cell(all);
  const size_t too_slow = std::ranges::count_if(
      report["benchmarks"], [](const Json& each) { return each.value("too_slow", false); });
  const Json shard = report.value("shard", Json());
  fmt::print(
      "{}{}: {}{}\n",
      shard.is_null() ? "" : fmt::format("Shard {}/{}, ", shard["index"].dump(), shard["count"].dump()),
      count_of(all.size(), "replay"), styled(statuses.text, statuses.style),
      too_slow == 0 ? ""
                    : "; " + styled(count_of(too_slow, "benchmark") + " past --max-slowdown", Style::kBad));
}

}  // namespace

std::string kernel_text(const Json& entry) { return demangle(entry["kernel"]); }

std::string size_text(const Json& entry) {
  using Sizes = std::vector<uint64_t>;
  return fmt::format("{} / {}", format_work_size(entry["global"].get<Sizes>()),
                     format_work_size(entry["local"].is_null() ? Sizes() : entry["local"].get<Sizes>()));
}

std::string duration_text(const Json& nanoseconds) {
  return nanoseconds.is_null() ? "-" : format_duration(nanoseconds);
}

Cell status_cell(const std::vector<const Json*>& results) {
  std::map<Status, uint64_t> counts;
  for (const Json* result : results) ++counts[status_of(*result)];
  if (counts.empty()) return "-";
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [status, count] : counts) {
    parts.push_back(fmt::format("{} {}", format_count(count), kStatusNames.at(static_cast<size_t>(status))));
  }
  return {join(parts, ", "), style_of(counts.rbegin()->first)};
}

void print_device_table(const Json& devices) {
  Table table({">device", "type", "name", "platform", "driver"});
  for (const Json& device : devices) {
    const auto text = [&](const char* key) { return device[key].get<std::string>(); };
    table.add_row({device["index"].dump(), text("type"), text("name"), text("platform"), text("driver")});
  }
  table.print();
}

void print_report_text(const Json& report) {
  if (!report["results"].empty()) {
    print_device_table(report["devices"]);
    if (report["devices"].size() > 1) {
      print_side_by_side(report);
    } else {
      print_kernel_statuses(report);
    }
    print_timings(report);
    print_problems(report);
  }
  print_closing_lines(report);
}

}  // namespace clc::replay
