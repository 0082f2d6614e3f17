#include <algorithm>
#include <cmath>

#include "common/base/fmt.hpp"
#include "common/base/text.hpp"
#include "results/report_text.hpp"

namespace clc::results {
namespace {

// What the counters lack or leave out, with the names that each remark is about.
using Remarks = std::map<std::pair<std::string, std::string>, std::vector<std::string>>;

void print_resource_table(const Report& report) {
  Table table({"kernel", "global / local", "version", ">private memory", ">local memory", ">spills",
               ">max work-group", ">preferred multiple"});
  const auto bytes = [](std::optional<uint64_t> value) { return value ? format_bytes(*value) : "-"; };
  const auto count = [](std::optional<uint64_t> value) { return value ? format_count(*value) : "-"; };
  for (const BenchmarkRow& each : report.benchmarks) {
    const auto add = [&](const char* version, const std::optional<TimeRow>& time) {
      if (!time || !time->resources) return;
      const Resources& used = *time->resources;
      table.add_row({kernel_on_device(each, report), size_text(each), version, bytes(used.private_bytes),
                     bytes(used.local_bytes), bytes(used.spill_bytes), count(used.largest_group),
                     count(used.preferred_multiple)});
    };
    add("baseline", each.baseline_time);
    add("original", each.original);
    add(each.original ? "changed" : each.baseline_time ? "new" : "captured", each.time);
  }
  print_after_gap(table);
}

const Counter* find_like(const Counter& counter, const std::vector<Counter>& others) {
  const auto found = std::ranges::find_if(others, [&](const Counter& other) {
    return other.source == counter.source && other.name == counter.name;
  });
  return found != others.end() && found->value ? &*found : nullptr;
}

void print_counter_table(const std::string& title, const TimeRow& time, const Rivals& benchmark) {
  if (time.counters.empty()) return;
  Table table(benchmark.original
                  ? std::vector<std::string>{"counter", "from", ">original", ">changed", ">ratio"}
                  : std::vector<std::string>{"counter", "from", ">count"});
  const auto text = [](const Counter* counter) {
    return counter != nullptr ? format_count(std::llround(*counter->value)) : "-";
  };
  Remarks remarks;
  for (const Counter& counter : time.counters) {
    if (!counter.remark.empty())
      remarks[{counter.source, counter.remark}].push_back(counter.value ? "" : counter.name);
    if (!counter.value) continue;
    if (!benchmark.original) {
      table.add_row({counter.name, counter.source, text(&counter)});
      continue;
    }
    const Counter* before = find_like(counter, benchmark.original->counters);
    table.add_row({counter.name, counter.source, text(before), text(&counter),
                   before != nullptr && before->value > 0
                       ? fmt::format("{:.2f}", *counter.value / *before->value)
                       : "-"});
  }
  fmt::print("\nOne {}:\n", printable(title));
  if (!table.empty()) table.print(stdout, 2);
  for (const auto& [about, lacking] : remarks) {
    fmt::print("  {}\n", printable(lacking[0].empty()
                                       ? fmt::format("the counts from {} are {}", about.first, about.second)
                                       : fmt::format("no {} from {}: {}", join(lacking, ", "), about.first,
                                                     about.second)));
  }
}

}  // namespace

void print_resources(const Report& report) {
  print_resource_table(report);
  for (const BenchmarkRow& each : report.benchmarks) {
    print_counter_table(fmt::format("launch of {} at {}", kernel_on_device(each, report), size_text(each)),
                        each.time, each);
  }
  for (const ResultRow& each : report.results) {
    if (each.chain && each.chain->time)
      print_counter_table("run of launches " + chain_title(report, each), *each.chain->time, *each.chain);
  }
}

}  // namespace clc::results
