#include <fmt/core.h>

#include <algorithm>

#include "common/base/text.hpp"
#include "replay/report.hpp"
#include "replay/report_text.hpp"

namespace clc::replay {
namespace {

constexpr size_t kTrialsShown = 8;

void print_after_gap(const Table& table) {
  if (table.empty()) return;
  fmt::print("\n");
  table.print();
}

std::string median_text(const Json& benchmark) {
  return duration_text(benchmark["median_ns"]) + (benchmark["clock"] == "host" ? "*" : "");
}

std::string percent_text(double share) { return fmt::format("{:.1f}%", 100 * share); }

std::string kernel_on_device(const Json& entry, const Json& report) {
  return kernel_text(entry) + (report["devices"].size() > 1 ? " on " + entry["device_index"].dump() : "");
}

void print_benchmarks(const Json& report) {
  Table table({"kernel", "global / local", ">captured", ">replayed", ">95%", ">minimum", ">noise", ">samples",
               ">memory", ">build"});
  for (const Json& each : report["benchmarks"]) {
    const double median = each["median_ns"];
    const double reach =
        std::max(each["ci_high_ns"].get<double>() - median, median - each["ci_low_ns"].get<double>());
    table.add_row({kernel_text(each),
                   size_text(each),
                   duration_text(each["captured_ns"]),
                   {median_text(each), Style::kBold},
                   "±" + percent_text(reach / median),
                   duration_text(each["min_ns"]),
                   percent_text(each["noise"]),
                   format_count(each["samples"]),
                   format_bytes(each["bytes_per_second"]) + "/s",
                   duration_text(each["build_ns"])});
  }
  print_after_gap(table);
}

Cell verdict_cell(const Json& benchmark, const Json& comparison) {
  if (!benchmark["correct"].get<bool>()) return {"wrong result, so its time means nothing", Style::kBad};
  const double ratio = comparison["ratio"];
  if (comparison["verdict"] == "faster") return {fmt::format("{:.2f}x faster", 1 / ratio), Style::kGood};
  if (comparison["verdict"] != "slower") return comparison["verdict"].get<std::string>();
  if (!benchmark.value("too_slow", false)) return {fmt::format("{:.2f}x slower", ratio), Style::kWarning};
  return {fmt::format("{:.2f}x slower, past --max-slowdown", ratio), Style::kBad};
}

std::string ratio_text(const Json& comparison) {
  return fmt::format("{:.2f} ({:.2f} to {:.2f})", comparison["ratio"].get<double>(),
                     comparison["ratio_low"].get<double>(), comparison["ratio_high"].get<double>());
}

void print_comparisons(const Json& report) {
  Table changes({"kernel", "global / local", ">original", ">changed", "ratio", "verdict"});
  Table baselines({"kernel", "global / local", "ratio to baseline", "verdict"});
  for (const Json& each : report["benchmarks"]) {
    if (each.contains("change")) {
      changes.add_row({kernel_on_device(each, report), size_text(each),
                       duration_text(each["original"]["median_ns"]), median_text(each),
                       ratio_text(each["change"]), verdict_cell(each, each["change"])});
    }
    if (each.contains("baseline")) {
      baselines.add_row({kernel_on_device(each, report), size_text(each), ratio_text(each["baseline"]),
                         verdict_cell(each, each["baseline"])});
    }
  }
  print_after_gap(changes);
  print_after_gap(baselines);
}

void print_tuning(const Json& tuning, const Json& report) {
  std::vector<const Json*> timed;
  std::vector<const Json*> rejected;
  for (const Json& trial : tuning["trials"])
    (trial["median_ns"].is_null() ? rejected : timed).push_back(&trial);
  std::ranges::sort(timed, {}, [](const Json* trial) {
    return std::pair<bool, double>(trial->at("dropped"), trial->at("median_ns"));
  });
  fmt::print("\nTuning {} at {}: {}, {} rejected\n", printable(kernel_on_device(tuning, report)),
             size_text(tuning), count_of(tuning["trials"].size(), "configuration"), rejected.size());
  Table table({"configuration", ">median", ">samples", ""});
  for (const std::vector<const Json*>& trials : {timed, rejected}) {
    for (size_t i = 0; i < std::min(trials.size(), kTrialsShown); ++i) {
      const Json& trial = *trials[i];
      const bool is_timed = !trial["median_ns"].is_null();
      table.add_row({trial["flags"].get<std::string>(), duration_text(trial["median_ns"]),
                     is_timed ? trial["samples"].dump() : "-",
                     is_timed ? Cell(trial["dropped"] ? "dropped" : "")
                              : Cell(trial["status"].get<std::string>(), Style::kWarning)});
    }
    if (trials.size() > kTrialsShown)
      table.add_row({{fmt::format("and {} more", trials.size() - kTrialsShown), Style::kDim}});
  }
  table.print(stdout, 2);
  fmt::print("{}\n", styled(printable(tuning["conclusion"].get<std::string>()), Style::kBold));
}

void print_projection(const Json& report) {
  const Json& device = report["devices"][0];
  if (device["projected_ns"].is_null() || report["launches"] == 1) return;
  fmt::print("At these times, {} of {} take {}.\n", format_count(device["projected_launches"]),
             count_of(report["launches"], "launch"), duration_text(device["projected_ns"]));
}

// What one device made of one group.
struct Square {
  std::vector<const Json*> results;
  const Json* benchmark = nullptr;
};

// To the first device's time.
std::string times_text(const Json& time, const Json& first) {
  if (time.is_null() || first.is_null()) return "-";
  const double ratio = time.get<double>() / first.get<double>();
  return ratio < 100 ? fmt::format("{:.2f}x", ratio) : format_count(std::llround(ratio)) + "x";
}

std::vector<Cell> group_row(std::map<size_t, Square>& squares, const Json& devices, bool timed) {
  const Json& any = *squares.begin()->second.results.at(0);
  std::vector<Cell> row{kernel_text(any), size_text(any)};
  const auto time_on = [&](const Json& device) {
    const Json* benchmark = squares[device["index"]].benchmark;
    return benchmark != nullptr ? benchmark->at("median_ns") : Json();
  };
  for (const Json& device : devices) {
    const Square& square = squares[device["index"]];
    row.push_back(status_cell(square.results));
    if (!timed) continue;
    row.emplace_back(square.benchmark != nullptr ? median_text(*square.benchmark) : "-");
    row.emplace_back(times_text(time_on(device), time_on(devices[0])));
  }
  return row;
}

std::vector<Cell> total_row(const Json& report) {
  std::vector<Cell> row{{"projected total", Style::kBold}, count_of(report["launches"], "launch")};
  const Json& first = report["devices"][0];
  for (const Json& device : report["devices"]) {
    const Json& covered = device["projected_launches"];
    row.emplace_back(covered == report["launches"] ? "" : "only " + format_count(covered));
    row.emplace_back(duration_text(device["projected_ns"]));
    row.emplace_back(covered == first["projected_launches"]
                         ? times_text(device["projected_ns"], first["projected_ns"])
                         : "-");
  }
  return row;
}

}  // namespace

void print_side_by_side(const Json& report) {
  std::map<size_t, std::map<size_t, Square>> grid;
  for (const Json& result : report["results"])
    grid[result["group"]][result["device_index"]].results.push_back(&result);
  for (const Json& each : report["benchmarks"]) grid[each["group"]][each["device_index"]].benchmark = &each;
  const bool timed = !report["benchmarks"].empty();
  std::vector<std::string> headings{"kernel", "global / local"};
  for (const Json& device : report["devices"]) {
    headings.push_back("device " + device["index"].dump());
    if (timed) headings.insert(headings.end(), {">time", ">ratio"});
  }
  Table table(headings);
  for (auto& [group, squares] : grid) table.add_row(group_row(squares, report["devices"], timed));
  if (timed) table.add_row(total_row(report));
  print_after_gap(table);
}

void print_timings(const Json& report) {
  if (report["devices"].size() == 1 && report["tuning"].empty()) {
    print_benchmarks(report);
    print_projection(report);
  }
  if (std::ranges::any_of(report["benchmarks"], [](const Json& each) { return each["clock"] == "host"; })) {
    fmt::print(
        "* timed from the host, launch overhead included: this driver's timestamps are not credible\n");
  }
  for (const Json& tuning : report["tuning"]) print_tuning(tuning, report);
  print_comparisons(report);
}

}  // namespace clc::replay
