#include "replay/report.hpp"

#include <algorithm>

#include "common/base/error.hpp"
#include "replay/report_text.hpp"

namespace clc::replay {
namespace {

Json sizes_or_null(const std::vector<uint64_t>& sizes) { return sizes.empty() ? Json() : Json(sizes); }

const char* status_name(Status status) { return kStatusNames.at(static_cast<size_t>(status)); }

// The keys that results, benchmarks and tunings share.
Json subject_json(const Task& task, const Target& target) {
  Json json;
  json["process"] = task.ref.process->number;
  json["launch"] = task.ref.launch->number;
  json["kernel"] = task.group->kernel;
  json["global"] = task.group->global;
  json["local"] = sizes_or_null(task.group->local);
  json["group"] = task.group->number;
  json["device"] = target.info.name;
  json["device_index"] = target.index;
  return json;
}

void add_outcome(Json& json, const Outcome& outcome) {
  json["status"] = status_name(outcome.status);
  json["reason"] = outcome.reason;
  if (!outcome.log.empty()) json["log"] = outcome.log;
  if (outcome.disagrees_with_itself) json["disagrees_with_itself"] = true;
  for (const Difference& difference : outcome.differences) {
    Json& entry = json["differences"].emplace_back();
    entry["argument"] = difference.argument;
    entry["elements"] = difference.elements;
    entry["differing"] = difference.differing;
    entry["beyond_tolerance"] = difference.mismatching;
    entry["first_index"] = difference.first_index;
    entry["expected"] = difference.expected;
    entry["actual"] = difference.actual;
    entry["max_absolute_error"] = difference.max_absolute_error;
    entry["max_ulp"] = difference.max_ulp;
  }
}

void add_series(Json& json, const Series& series) {
  const Pace pace = pace_of(series);
  json["median_ns"] = std::llround(pace.time.median);
  json["ci_low_ns"] = std::llround(pace.time.low);
  json["ci_high_ns"] = std::llround(pace.time.high);
  json["min_ns"] = std::llround(pace.time.minimum);
  json["samples"] = pace.time.samples;
  json["noise"] = pace.time.noise;
  json["quiet_to_median"] = pace.quiet_ns / pace.time.median;
  json["processor_to_median"] = pace.processor_ns / pace.time.median;
  json["build_ns"] = std::llround(series.build_ns);
}

Json ratio_json(const Ratio& ratio) {
  constexpr std::array kVerdicts{"no measurable difference", "faster", "slower"};
  Json json;
  json["verdict"] = kVerdicts.at(static_cast<size_t>(ratio.speed()));
  json["ratio"] = ratio.value;
  json["ratio_low"] = ratio.low;
  json["ratio_high"] = ratio.high;
  return json;
}

Json benchmark_json(const Benchmark& benchmark, const Options& options) {
  const Group& group = *benchmark.task.group;
  const Measurement& measurement = benchmark.measurement;
  Json json = subject_json(benchmark.task, *benchmark.target);
  json["program"] = group.program;
  add_series(json, measurement.series.back());
  json["clock"] = measurement.host_clock ? "host" : "device";
  json["cold"] = options.worker.cold;
  json["bytes"] = measurement.bytes;
  json["bytes_per_second"] = 1e9 * measurement.bytes / json["median_ns"].get<double>();
  json["launches"] = group.launches;
  // As on replay, a few nanoseconds are a driver's placeholder and no kernel's time.
  const double captured = estimate_median(group.captured_ns).median;
  json["captured_ns"] = captured >= 10 ? Json(std::llround(captured)) : Json();
  json["correct"] = benchmark.correct;
  if (benchmark.to_original) {
    add_series(json["original"], measurement.series.front());
    json["change"] = ratio_json(*benchmark.to_original);
    json["change"]["flags"] = flags_of(benchmark.variant, options);
  }
  if (benchmark.to_baseline) json["baseline"] = ratio_json(*benchmark.to_baseline);
  const std::optional<Ratio>& gated =
      options.baseline.empty() ? benchmark.to_original : benchmark.to_baseline;
  if (options.max_slowdown && gated) json["too_slow"] = gated->is_slower_by(*options.max_slowdown);
  return json;
}

Json variant_json(const Variant& variant, const Group& group, const Options& options) {
  Json json;
  json["flags"] = flags_of(variant, options);
  json["options"] = variant.options;
  json["local"] =
      sizes_or_null(variant.local.empty() && !variant.driver_picks_local ? group.local : variant.local);
  return json;
}

Json tuning_json(const Tuning& tuning, const Options& options) {
  Json json = subject_json(tuning.task, *tuning.target);
  for (const Trial& trial : tuning.trials) {
    Json& entry = json["trials"].emplace_back(variant_json(trial.variant, *tuning.task.group, options));
    add_outcome(entry, trial.outcome);
    entry["median_ns"] = trial.outcome.passed() ? Json(std::llround(trial.time.median)) : Json();
    entry["samples"] = trial.time.samples;
    entry["dropped"] = trial.dropped;
  }
  json["winner"] = tuning.winner ? variant_json(*tuning.winner, *tuning.task.group, options) : Json();
  json["conclusion"] = tuning.conclusion;
  return json;
}

// The time that the captured launches would take on a device, as far as its benchmarks cover them.
void add_projection(Json& device, const Json& benchmarks) {
  double projected = 0;
  uint64_t covered = 0;
  for (const Json& benchmark : benchmarks) {
    if (benchmark.at("device_index") != device.at("index")) continue;
    projected += benchmark.at("median_ns").get<double>() * benchmark.at("launches").get<double>();
    covered += benchmark.at("launches").get<uint64_t>();
  }
  device["projected_ns"] = covered > 0 ? Json(std::llround(projected)) : Json();
  device["projected_launches"] = covered;
}

}  // namespace

Status status_of(const Json& result) {
  const auto name = result.at("status").get<std::string>();
  const auto found = std::ranges::find(kStatusNames, name);
  if (found == kStatusNames.end()) fail("'{}' is not a status", name);
  return static_cast<Status>(found - kStatusNames.begin());
}

Json describe_target(const Target& target) {
  Json json;
  json["index"] = target.index;
  json["name"] = target.info.name;
  json["type"] = target.kind();
  json["platform"] = target.info.platform;
  json["driver"] = target.info.driver;
  return json;
}

Json make_report(const Plan& plan, const Options& options, const Findings& findings) {
  Json report;
  report["launches"] = plan.launches;
  report["snapshots"] = plan.snapshots;
  if (options.shard) {
    report["shard"]["index"] = options.shard->index;
    report["shard"]["count"] = options.shard->count;
    report["shard"]["selection"] = plan.identity;
    report["shard"]["change"] = flags_of(options.change, options);
    report["shard"]["source"] = hash128(bytes_of(options.worker.source.text)).hex();
    const Tolerance& tolerance = options.worker.tolerance;
    report["shard"]["tolerance"] = {tolerance.rtol.value_or(-1), tolerance.atol.value_or(-1),
                                    tolerance.ulp ? Json(*tolerance.ulp) : Json(-1)};
  }
  for (const char* key : {"devices", "results", "benchmarks", "tuning", "not_snapshotted"})
    report[key] = Json::array();
  for (const Target* target : findings.targets) report["devices"].push_back(describe_target(*target));
  for (const Result& result : findings.results) {
    add_outcome(report["results"].emplace_back(subject_json(result.task, *result.target)), result.outcome);
  }
  for (const Benchmark& benchmark : findings.benchmarks)
    report["benchmarks"].push_back(benchmark_json(benchmark, options));
  for (const Tuning& tuning : findings.tunings) report["tuning"].push_back(tuning_json(tuning, options));
  for (const Gap& gap : plan.gaps) {
    Json& entry = report["not_snapshotted"].emplace_back();
    entry["launches"] = gap.launches;
    entry["reason"] = gap.reason;
  }
  report["unchecked"] = findings.unchecked;
  add_verdict(report);
  return report;
}

void add_verdict(Json& report) {
  for (Json& device : report.at("devices")) add_projection(device, report.at("benchmarks"));
  Status worst = report.at("unchecked").empty() ? Status::kExact : Status::kUnverified;
  for (const Json& result : report.at("results")) worst = std::max(worst, status_of(result));
  bool too_slow = false;
  for (const Json& benchmark : report.at("benchmarks")) too_slow |= benchmark.value("too_slow", false);
  report["exit_status"] = too_slow || worst >= Status::kMismatch ? 1 : worst >= Status::kUnverified ? 3 : 0;
}

int print_report(const Json& report, bool as_json) {
  if (as_json) {
    fmt::print("{}\n", json_text(report));
  } else {
    print_report_text(report);
  }
  return report.at("exit_status");
}

}  // namespace clc::replay
