#include <algorithm>
#include <cmath>
#include <set>

#include "common/base/fmt.hpp"
#include "common/base/text.hpp"
#include "results/report_text.hpp"

namespace clc::results {
namespace {

constexpr size_t kTrialsShown = 8;

std::string duration_text(std::optional<int64_t> nanoseconds) {
  return nanoseconds ? format_duration(*nanoseconds) : "-";
}

std::string median_text(const BenchmarkRow& benchmark) {
  return format_duration(benchmark.time.median_ns) + (benchmark.host_clock ? "*" : "");
}

std::string percent_text(double share) { return fmt::format("{:.1f}%", 100 * share); }

void print_benchmarks(const Report& report) {
  Table table({"kernel", "global / local", ">captured", ">replayed", ">95% interval", ">minimum", ">noise",
               ">samples", ">bandwidth", ">build time"});
  for (const BenchmarkRow& each : report.benchmarks) {
    const TimeRow& time = each.time;
    const double reach = std::max(time.ci_high_ns - time.median_ns, time.median_ns - time.ci_low_ns);
    table.add_row({display_name(each.kernel),
                   size_text(each),
                   duration_text(each.captured_ns),
                   {median_text(each), Style::kBold},
                   "±" + percent_text(reach / time.median_ns),
                   format_duration(time.min_ns),
                   percent_text(time.noise),
                   format_count(time.samples),
                   each.bytes ? format_bytes(each.bytes_per_second().value()) + "/s" : "-",
                   format_duration(time.build_ns)});
  }
  print_after_gap(table);
}

Cell verdict_cell(const BenchmarkRow& benchmark, const Ratio& ratio, const Report& report) {
  if (!benchmark.correct) return {"wrong result, so its time means nothing", Style::kBad};
  const auto is_in_doubt = [&](const ResultRow& result) {
    return result.group == benchmark.group && result.device_index == benchmark.device_index &&
           !result.verdict.passed();
  };
  if (ratio.speed() == Speed::kFaster && report.tunings.empty() &&
      std::ranges::any_of(report.results, is_in_doubt))
    return {fmt::format("{:.2f}x faster, but unverified", 1 / ratio.value), Style::kWarning};
  if (ratio.speed() == Speed::kFaster) return {fmt::format("{:.2f}x faster", 1 / ratio.value), Style::kGood};
  if (ratio.speed() == Speed::kSame) return name_of(Speed::kSame);
  if (benchmark.too_slow != true) return {fmt::format("{:.2f}x slower", ratio.value), Style::kWarning};
  return {fmt::format("{:.2f}x slower, past --max-slowdown", ratio.value), Style::kBad};
}

void print_comparisons(const Report& report) {
  Table changes({"kernel", "global / local", ">original", ">changed", "ratio", "verdict"});
  Table baselines({"kernel", "global / local", "ratio to baseline", "verdict"});
  for (const BenchmarkRow& each : report.benchmarks) {
    if (each.change && each.original) {
      changes.add_row({kernel_on_device(each, report), size_text(each),
                       format_duration(each.original->median_ns), median_text(each),
                       ratio_text(each.change->ratio), verdict_cell(each, each.change->ratio, report)});
    }
    if (each.baseline) {
      baselines.add_row({kernel_on_device(each, report), size_text(each), ratio_text(*each.baseline),
                         verdict_cell(each, *each.baseline, report)});
    }
  }
  print_after_gap(changes);
  print_after_gap(baselines);
}

void print_tuning(const TuningRow& tuning, const Report& report) {
  std::vector<const TrialRow*> timed;
  for (const TrialRow& trial : tuning.trials) {
    if (trial.median_ns) timed.push_back(&trial);
  }
  std::ranges::sort(timed, {},
                    [](const TrialRow* trial) { return std::pair(trial->dropped, trial->median_ns); });
  fmt::print("\nTuning {} at {}: {}{}, {} rejected{}\n", printable(kernel_on_device(tuning, report)),
             size_text(tuning), count_of(tuning.trials.size(), "configuration"),
             tuning.is_exhaustive ? "" : fmt::format(" of {:.6g} searched", tuning.combinations),
             tuning.trials.size() - timed.size(),
             tuning.excluded > 0 && tuning.is_exhaustive
                 ? fmt::format("; --tune-where rules out {} more", format_count(tuning.excluded))
                 : "");
  Table table({"configuration", ">median", ">samples", ""});
  for (const TrialRow* trial : std::span(timed).first(std::min(timed.size(), kTrialsShown)))
    table.add_row({trial->flags, duration_text(trial->median_ns), std::to_string(trial->samples),
                   trial->dropped ? "dropped" : ""});
  if (timed.size() > kTrialsShown)
    table.add_row({{fmt::format("and {} more", timed.size() - kTrialsShown), Style::kDim}});
  if (!timed.empty()) table.print(stdout, 2);
  for (const Rejection& each : tuning.rejections()) {
    fmt::print("  {}\n    {}{}: {}\n",
               styled(printable(fmt::format("{} rejected: {}", format_count(each.count), each.cause)),
                      Style::kWarning),
               each.count > 1 ? "the first, " : "", printable(each.example), printable(each.reason));
  }
  fmt::print("{}\n", styled(printable(tuning.conclusion), Style::kBold));
}

void print_projection(const Report& report) {
  const Projection projection = report.projection(report.devices[0]);
  if (!projection.ns || report.launches == 1) return;
  fmt::print("Projected from these times, {}the {} selected launches take {}.\n",
             projection.launches == report.launches ? "" : format_count(projection.launches) + " of ",
             format_count(report.launches), duration_text(projection.ns));
}

void print_atypical(const Report& report) {
  std::set<size_t> groups;
  for (const BenchmarkRow& each : report.benchmarks) {
    if (each.typical || !groups.insert(each.group).second) continue;
    const std::string text = fmt::format(
        "{} has no typical snapshot: launch {} took {} when captured, and its {} {} on average. Capture with "
        "--snapshot all to time a typical one.",
        display_name(each.kernel), each.launch, duration_text(each.snapshot_ns),
        count_of(each.launches, "launch"), duration_text(each.mean_ns));
    fmt::print("{}\n", styled(printable(text), Style::kWarning));
  }
}

// What one device made of one group.
struct Square {
  std::vector<const ResultRow*> results;
  const BenchmarkRow* benchmark = nullptr;

  std::optional<int64_t> time() const {
    return benchmark != nullptr ? std::optional(benchmark->time.median_ns) : std::nullopt;
  }
};

// To the first device's time.
std::string times_text(std::optional<int64_t> time, std::optional<int64_t> first) {
  if (!time || !first) return "-";
  const double ratio = static_cast<double>(*time) / *first;
  return ratio < 100 ? fmt::format("{:.2f}x", ratio) : format_count(std::llround(ratio)) + "x";
}

std::vector<Cell> group_row(std::map<size_t, Square>& squares, const std::vector<DeviceRow>& devices,
                            bool timed) {
  const Subject& any = *squares.begin()->second.results.at(0);
  std::vector<Cell> row{display_name(any.kernel), size_text(any)};
  for (const DeviceRow& device : devices) {
    const Square& square = squares[device.index];
    row.push_back(status_cell(square.results));
    if (!timed) continue;
    row.emplace_back(square.benchmark != nullptr ? median_text(*square.benchmark) : "-");
    row.emplace_back(times_text(square.time(), squares[devices[0].index].time()));
  }
  return row;
}

std::vector<Cell> total_row(const Report& report) {
  std::vector<Cell> row{{"projected total", Style::kBold}, count_of(report.launches, "launch")};
  const Projection first = report.projection(report.devices[0]);
  for (const DeviceRow& device : report.devices) {
    const Projection own = report.projection(device);
    row.emplace_back(own.launches == report.launches ? "" : "only " + format_count(own.launches));
    row.emplace_back(duration_text(own.ns));
    row.emplace_back(own.launches == first.launches ? times_text(own.ns, first.ns) : "-");
  }
  return row;
}

}  // namespace

void print_after_gap(const Table& table) {
  if (table.empty()) return;
  fmt::print("\n");
  table.print();
}

std::string size_text(const Subject& subject) {
  return fmt::format("{} / {}", format_work_size(subject.global), format_work_size(subject.local));
}

std::string kernel_on_device(const Subject& subject, const Report& report) {
  return display_name(subject.kernel) +
         (report.devices.size() > 1 ? fmt::format(" on {}", subject.device_index) : "");
}

std::string ratio_text(const Ratio& ratio) {
  const int digits = ratio.value < 0.01 ? 4 : 2;
  return fmt::format("{0:.{3}f} ({1:.{3}f} to {2:.{3}f})", ratio.value, ratio.low, ratio.high, digits);
}

void print_side_by_side(const Report& report) {
  std::map<size_t, std::map<size_t, Square>> grid;
  for (const ResultRow& result : report.results)
    grid[result.group][result.device_index].results.push_back(&result);
  for (const BenchmarkRow& each : report.benchmarks) grid[each.group][each.device_index].benchmark = &each;
  const bool timed = !report.benchmarks.empty();
  std::vector<std::string> headings{"kernel", "global / local"};
  for (const DeviceRow& device : report.devices) {
    headings.push_back(fmt::format("device {}", device.index));
    if (timed) headings.insert(headings.end(), {">time", ">ratio"});
  }
  Table table(headings);
  for (auto& [group, squares] : grid) table.add_row(group_row(squares, report.devices, timed));
  if (timed) table.add_row(total_row(report));
  print_after_gap(table);
}

void print_timings(const Report& report) {
  if (report.devices.size() == 1 && report.tunings.empty()) {
    print_benchmarks(report);
    print_projection(report);
  }
  print_atypical(report);
  if (std::ranges::any_of(report.benchmarks, &BenchmarkRow::host_clock)) {
    fmt::print(
        "* timed from the host, launch overhead included: this driver's timestamps are not reliable\n");
  }
  print_tunings(report);
}

void print_tunings(const Report& report) {
  for (const TuningRow& tuning : report.tunings) print_tuning(tuning, report);
  print_resources(report);
  print_comparisons(report);
}

}  // namespace clc::results
