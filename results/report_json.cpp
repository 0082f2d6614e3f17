#include "results/report_json.hpp"

#include "results/json_keys.hpp"
#include "results/step_value.hpp"

namespace clc {

void list_keys(auto& keys, Include& of) {
  keys.required("offset", of.offset);
  keys.required("length", of.length);
  keys.required("file", of.file);
}

void list_keys(auto& keys, SourceFile& of) {
  keys.required("name", of.name);
  keys.required("text", of.text);
  keys.occasional("includes", of.includes);
  keys.occasional("file_macro", of.file_macro);
}

}  // namespace clc

namespace clc::results {

// Wrappers for the documents that are not a whole report, and for a device with its projection.
struct DeviceList {
  std::vector<DeviceRow> devices;
};

struct ProjectedDevice : DeviceRow {
  Projection projection;
};

void list_keys(auto& keys, DeviceRow& of) {
  keys.required("index", of.index);
  keys.required("name", of.name);
  keys.required("type", of.type);
  keys.required("platform", of.platform);
  keys.required("driver", of.driver);
}

void list_keys(auto& keys, ProjectedDevice& of) {
  list_keys(keys, static_cast<DeviceRow&>(of));
  keys.derived("projected_ns", of.projection.ns);
  keys.derived("projected_launches", of.projection.launches);
}

void list_keys(auto& keys, Subject& of) {
  keys.usual("process", of.process);
  keys.required("launch", of.launch);
  keys.required("kernel", of.kernel);
  keys.usual("global", of.global);
  keys.nullable("local", of.local);
  keys.usual("group", of.group);
  keys.required("device", of.device);
  keys.usual("device_index", of.device_index);
}

void list_keys(auto& keys, Rule& of) {
  keys.required("kernel", of.kernel);
  keys.required("argument", of.argument);
  keys.occasional("as", of.as);
  keys.occasional("rtol", of.tolerance.rtol);
  keys.occasional("atol", of.tolerance.atol);
  keys.occasional("norm", of.norm);
  keys.occasional("unordered", of.unordered);
}

void list_keys(auto& keys, KernelTotals& of) {
  keys.required("kernel", of.kernel);
  keys.required("launches", of.launches);
  keys.required("argument_sets", of.argument_sets);
  keys.required("snapshots", of.snapshots);
}

void list_keys(auto& keys, CoverageRow& of) {
  list_keys(keys, static_cast<KernelTotals&>(of));
  keys.derived("launches_judged", of.launches_judged);
  keys.derived("argument_sets_judged", of.argument_sets_judged);
  keys.derived("advice", of.advice);
}

void list_keys(auto& keys, RangeComparison& of) {
  keys.required("argument", of.name);
  keys.required("elements", of.comparison.elements);
  keys.required("differing", of.comparison.differing);
  keys.required("beyond_tolerance", of.comparison.mismatching);
  keys.required("first_index", of.comparison.first_index);
  keys.required("expected", of.comparison.expected);
  keys.required("actual", of.comparison.actual);
  keys.unbounded("max_absolute_error", of.comparison.max_absolute_error);
  keys.required("max_ulp", of.comparison.max_ulp);
  keys.unbounded("relative_l2", of.comparison.relative_l2);
  keys.occasional("nans", of.comparison.nonfinite.nans);
  keys.occasional("infinities", of.comparison.nonfinite.infinities);
  keys.occasional("noise_ratio", of.comparison.noise_ratio);
  keys.occasional("untyped", of.why_untyped);
  keys.occasional("rule", of.rule);
}

void list_keys(auto& keys, Verdict& of) {
  keys.named("status", of.status, kStatusNames);
  keys.required("reason", of.reason);
  keys.occasional("log", of.log);
  keys.occasional("disagrees_with_itself", of.disagrees_with_itself);
  keys.occasional("differences", of.differences);
  keys.occasional("ignored", of.ignored);
  keys.occasional("allowed_for", of.allowed_for);
  keys.occasional("moved_inputs", of.has_moved_inputs);
}

// A line whose keys are an object's own.
struct OwnLine : SourceLine {};

void list_line(auto& keys, SourceLine& of) {
  keys.required("file", of.file);
  keys.required("line", of.line);
  keys.required("source", of.text);
}

void list_keys(auto& keys, OwnLine& of) { list_line(keys, of); }

void list_other_line(auto& keys, const char* key, std::optional<SourceLine>& of) {
  std::optional<OwnLine> line = of ? std::optional(OwnLine{*of}) : std::nullopt;
  keys.occasional(key, line);
  if (line && !of) of = *line;
}

void list_keys(auto& keys, Step& of) {
  keys.named("kind", of.kind, kStepKindNames);
  keys.required("launch", of.launch);
  list_line(keys, of.place);
  keys.occasional("function", of.function);
  keys.required("variable", of.variable);
  keys.derived("value", value_of(of));
  keys.occasional("text", of.text);
  keys.occasional("type", of.type);
  keys.occasional("array", of.array);
  keys.required("depth", of.depth);
  keys.occasional("round", of.round);
  keys.occasional("rounds", of.rounds);
}

void list_keys(auto& keys, Followed& of) {
  keys.required("work_item", of.work_item);
  keys.required("values", of.steps);
  keys.occasional("remarks", of.remarks);
}

void list_keys(auto& keys, Author& of) {
  keys.required("launch", of.launch);
  keys.required("element", of.element);
  keys.required("work_item", of.work_item);
  keys.occasional("in_original", of.is_of_original);
  keys.occasional("command", of.command);
}

void list_keys(auto& keys, Parting& of) {
  list_line(keys, of.place);
  keys.required("work_item", of.place.work_item);
  keys.required("certain", of.is_certain);
  keys.required("variable", of.variable);
  keys.required("value", of.value);
  keys.required("expected", of.expected);
  keys.required("message", of.message);
  list_other_line(keys, "upstream", of.upstream);
  keys.occasional("upstream_message", of.upstream_message);
  keys.occasional("remarks", of.remarks);
}

void list_keys(auto& keys, Explanation& of) {
  keys.named("cause", of.cause, kCauseNames);
  keys.required("evidence", of.evidence);
  keys.required("next_step", of.next_step);
  keys.occasional("culprit", of.culprit);
  if (of.parting && of.parting->is_certain) {
    keys.derived("file", of.parting->place.file);
    keys.derived("line", of.parting->place.line);
  }
  keys.occasional("parting", of.parting);
  list_other_line(keys, "hidden_by", of.hidden_by);
}

void list_keys(auto& keys, Resources& of) {
  keys.usual("private_bytes", of.private_bytes);
  keys.usual("local_bytes", of.local_bytes);
  keys.usual("spill_bytes", of.spill_bytes);
  keys.usual("largest_group", of.largest_group);
  keys.usual("preferred_multiple", of.preferred_multiple);
}

void list_keys(auto& keys, Counter& of) {
  keys.required("source", of.source);
  keys.required("name", of.name);
  keys.usual("value", of.value);
  keys.occasional("remark", of.remark);
}

void list_keys(auto& keys, CarryOver& of) {
  keys.required("command", of.command);
  keys.required("remarks", of.remarks);
}

void list_keys(auto& keys, RangeDigest& of) {
  keys.required("argument", of.name);
  keys.required("integers", of.integers);
  keys.required("nonfinite", of.nonfinite);
  keys.required("norm", of.norm);
  keys.required("sums", of.sums);
}

void list_keys(auto& keys, ResultDigest& of) {
  keys.required("inputs", of.inputs);
  keys.required("outputs", of.ranges);
}

void list_keys(auto& keys, TimeRow& of) {
  keys.required("median_ns", of.median_ns);
  keys.required("ci_low_ns", of.ci_low_ns);
  keys.required("ci_high_ns", of.ci_high_ns);
  keys.usual("min_ns", of.min_ns);
  keys.required("samples", of.samples);
  keys.usual("noise", of.noise);
  keys.usual("quiet_to_median", of.quiet_to_median);
  keys.usual("processor_to_median", of.processor_to_median);
  keys.usual("load", of.conditions.load);
  keys.usual("yardstick_ns", of.conditions.yardstick_ns);
  keys.usual("build_ns", of.build_ns);
  keys.occasional("resources", of.resources);
  keys.occasional("counters", of.counters);
}

void list_keys(auto& keys, Ratio& of) {
  keys.derived("verdict", name_of(of.speed()));
  keys.required("ratio", of.value);
  keys.required("ratio_low", of.low);
  keys.required("ratio_high", of.high);
}

void list_keys(auto& keys, ChangeRow& of) {
  list_keys(keys, of.ratio);
  keys.required("flags", of.flags);
}

void list_keys(auto& keys, Rivals& of) {
  keys.occasional("original", of.original);
  keys.occasional("change", of.change);
  keys.occasional("baseline", of.baseline);
  keys.occasional("baseline_time", of.baseline_time);
  keys.occasional("too_slow", of.too_slow);
  keys.occasional("digest", of.digest);
}

void list_keys(auto& keys, ChainPoint& of) {
  keys.required("launch", of.launch);
  keys.required("kernel", of.kernel);
  keys.required("argument", of.argument);
  keys.required("how", of.state);
}

void list_keys(auto& keys, ChainRow& of) {
  keys.required("last_launch", of.last_launch);
  keys.required("lead_in", of.lead_in);
  keys.required("transfers", of.transfers);
  keys.required("waits", of.waits);
  keys.required("read_backs", of.read_backs);
  keys.required("wrong_read_backs", of.wrong_read_backs);
  keys.required("final_ranges", of.finals);
  keys.required("wrong_final_ranges", of.wrong_finals);
  keys.required("inferred_bytes", of.inferred_bytes);
  keys.usual("first_difference", of.first_difference);
  keys.occasional("findings", of.findings);
  keys.usual("captured_ns", of.captured_ns);
  keys.usual("time", of.time);
  keys.occasional("cold", of.cold);
  list_keys(keys, static_cast<Rivals&>(of));
}

// Only a finding's second line is written as a part.
void list_keys(auto& keys, SourceLine& of) {
  keys.required("other_file", of.file);
  keys.required("other_line", of.line);
  keys.required("other_source", of.text);
  keys.required("other_work_item", of.work_item);
}

// Only the second of two calls is written as a part.
void list_keys(auto& keys, CallSite& of) {
  keys.required("other_call", of.call);
  keys.occasional("other_command", of.command);
  keys.occasional("other_caller", of.caller);
  keys.occasional("other_file", of.file);
  keys.occasional("other_line", of.line);
  keys.occasional("other_launch", of.launch);
}

void list_keys(auto& keys, HostCalls& of) {
  keys.required("call", of.own.call);
  keys.occasional("command", of.own.command);
  keys.occasional("caller", of.own.caller);
  keys.occasional("file", of.own.file);
  keys.occasional("line", of.own.line);
  keys.occasional("launch", of.own.launch);
  keys.part("other_call", of.other);
  keys.occasional("cost_ns", of.cost_ns);
  keys.occasional("share", of.share);
}

void list_keys(auto& keys, Finding& of) {
  keys.named("kind", of.kind, kFindingKindNames);
  std::string severity = of.is_fault() ? "fault" : of.allowed_by.empty() ? "advice" : "allowed";
  keys.required("severity", severity);
  if (severity == "advice" && !of.is_advice) of.is_advice = true;
  keys.required("message", of.message);
  keys.required("count", of.count);
  keys.required("process", of.process);
  keys.part("call", of.host);
  if (of.host) {
    keys.occasional("kernel", of.kernel);
  } else {
    keys.required("launch", of.launch);
    keys.required("launches", of.launches);
    keys.required("kernel", of.kernel);
    keys.required("device_index", of.device_index);
    list_line(keys, of.place);
    keys.required("work_item", of.place.work_item);
    keys.part("other_line", of.other);
  }
  keys.occasional("variable", of.variable);
  keys.required("advice", of.advice);
  keys.occasional("allowed_by", of.allowed_by);
}

void list_keys(auto& keys, Unchecked& of) {
  keys.required("kernel", of.kernel);
  keys.required("launch", of.launch);
  keys.required("launches", of.launches);
  keys.required("reason", of.reason);
}

void list_keys(auto& keys, SanitizerRow& of) {
  keys.required("checked", of.checked);
  keys.required("identical", of.identical);
  keys.required("within_rounding", of.within_rounding);
  keys.required("not_checked", of.unchecked);
  keys.occasional("keeps_faults", of.keeps_faults);
  keys.required("kernel_ns", of.kernel_ns);
  keys.occasional("bounds_ns", of.bounds_ns);
  keys.required("passes", of.passes);
  keys.required("shadow_bytes", of.shadow_bytes);
  keys.required("reachable_bytes", of.reachable_bytes);
}

void list_keys(auto& keys, ResultRow& of) {
  list_keys(keys, static_cast<Subject&>(of));
  list_keys(keys, of.verdict);
  keys.occasional("argument_set", of.argument_set);
  keys.occasional("compared_with_baseline", of.compared_with_baseline);
  keys.part("cause", of.explanation);
  keys.occasional("chain", of.chain);
  keys.occasional("sanitizer", of.sanitizer);
  keys.occasional("finding_indices", of.finding_indices);
  keys.occasional("stored_by", of.author);
  keys.part("values", of.followed);
}

void list_keys(auto& keys, BenchmarkRow& of) {
  list_keys(keys, static_cast<Subject&>(of));
  keys.usual("program", of.program);
  list_keys(keys, of.time);
  std::string clock = of.host_clock ? "host" : "device";
  keys.usual("clock", clock);
  if (clock == "host") of.host_clock = true;
  keys.usual("cold", of.cold);
  keys.usual("bytes", of.bytes);
  keys.derived("bytes_per_second", of.bytes_per_second());
  keys.usual("launches", of.launches);
  keys.usual("captured_ns", of.captured_ns);
  keys.usual("captured_mean_ns", of.mean_ns);
  keys.usual("snapshot_ns", of.snapshot_ns);
  keys.usual("weight", of.weight);
  keys.usual("typical", of.typical);
  keys.usual("correct", of.correct);
  list_keys(keys, static_cast<Rivals&>(of));
}

void list_keys(auto& keys, Costs& of) {
  keys.required("operations", of.operations);
  keys.required("flops", of.flops);
  keys.required("global_bytes", of.global_bytes);
  keys.required("local_bytes", of.local_bytes);
  keys.required("share", of.share);
}

void list_keys(auto& keys, LineCost& of) {
  list_line(keys, of.place);
  keys.occasional("indent", of.indent);
  keys.usual("runs", of.runs);
  list_keys(keys, static_cast<Costs&>(of));
  keys.required("functions", of.functions);
  keys.required("advice", of.advice);
}

void list_keys(auto& keys, LoopCost& of) {
  list_line(keys, of.place);
  keys.required("entries", of.entries);
  keys.required("rounds", of.rounds);
  list_keys(keys, static_cast<Costs&>(of));
}

void list_keys(auto& keys, ProfileRow& of) {
  list_keys(keys, static_cast<Subject&>(of));
  keys.required("version", of.version);
  keys.required("launches", of.launches);
  keys.required("time_ns", of.time_ns);
  list_keys(keys, static_cast<Costs&>(of));
  keys.named("limit", of.limit, kLimitNames);
  keys.required("conclusion", of.conclusion);
  keys.required("headroom", of.headroom);
  keys.required("peak_flops_per_second", of.peak_flops_per_second);
  keys.required("peak_bytes_per_second", of.peak_bytes_per_second);
  keys.required("warp_width", of.warp_width);
  keys.required("warp_width_from_device", of.is_width_told);
  keys.required("loops", of.loops);
  keys.required("listing", of.lines);
}

void list_keys(auto& keys, LineRow& of) {
  keys.required("kernel", of.kernel);
  keys.required("version", of.version);
  keys.required("process", of.process);
  keys.required("launch", of.launch);
  keys.required("device_index", of.device_index);
  list_keys(keys, static_cast<LineCost&>(of));
}

void list_keys(auto& keys, Rejection& of) {
  keys.required("cause", of.cause);
  keys.required("count", of.count);
  keys.required("example", of.example);
  keys.required("reason", of.reason);
}

void list_keys(auto& keys, Configuration& of) {
  keys.required("flags", of.flags);
  keys.required("options", of.options);
  keys.usual("global", of.global);
  keys.nullable("local", of.local);
}

void list_keys(auto& keys, TrialRow& of) {
  list_keys(keys, static_cast<Configuration&>(of));
  list_keys(keys, of.verdict);
  keys.required("median_ns", of.median_ns);
  keys.required("samples", of.samples);
  keys.required("dropped", of.dropped);
  keys.occasional("cause", of.cause);
}

void list_keys(auto& keys, TuningRow& of) {
  list_keys(keys, static_cast<Subject&>(of));
  keys.required("trials", of.trials);
  keys.derived("rejected", of.rejections());
  keys.usual("combinations", of.combinations);
  keys.usual("excluded", of.excluded);
  keys.usual("exhaustive", of.is_exhaustive);
  keys.required("winner", of.winner);
  keys.required("conclusion", of.conclusion);
  keys.occasional("whole_chain", of.whole_chain);
}

void list_keys(auto& keys, ShardRow& of) {
  keys.required("index", of.index);
  keys.required("count", of.count);
  keys.required("selection", of.selection);
  keys.required("change", of.change);
  keys.required("source", of.source);
  keys.required("tolerance", of.tolerance);
  keys.occasional("rules", of.rules);
  keys.occasional("reference", of.reference);
}

void list_keys(auto& keys, Gap& of) {
  keys.required("launches", of.launches);
  keys.required("reason", of.reason);
}

void list_keys(auto& keys, SpecimenSize& of) {
  keys.required("lines", of.lines);
  keys.required("code_bytes", of.code_bytes);
  keys.required("data_bytes", of.data_bytes);
  keys.required("work_items", of.work_items);
}

void list_keys(auto& keys, Reduction& of) {
  keys.required("folder", of.folder);
  keys.required("process", of.process);
  keys.required("launch", of.launch);
  keys.required("kernel", of.kernel);
  keys.required("device", of.device);
  keys.required("reference", of.reference);
  keys.required("before", of.before);
  keys.required("after", of.after);
  keys.required("reason", of.failure);
  keys.part("cause", of.explanation);
  keys.required("seconds", of.seconds);
  keys.required("attempts", of.attempts);
  keys.required("interrupted", of.is_interrupted);
  keys.required("remarks", of.remarks);
}

void list_keys(auto& keys, SavedCapture& of) {
  keys.required("folder", of.folder);
  keys.required("launches", of.launches);
  keys.required("device_index", of.device_index);
}

void list_keys(auto& keys, EditedUnit& of) {
  keys.required("program", of.program);
  keys.required("files", of.files);
}

void list_keys(auto& keys, DeviceList& of) { keys.required("devices", of.devices); }

void list_keys(auto& keys, Report& of) {
  keys.required("launches", of.launches);
  keys.required("snapshots", of.snapshots);
  keys.occasional("capture_id", of.capture_id);
  keys.occasional("change", of.change);
  keys.occasional("criteria", of.criteria);
  keys.occasional("shard", of.shard);
  keys.required("devices", of.devices);
  std::vector<ProjectedDevice> projected;
  for (const DeviceRow& device : of.devices) projected.push_back({device, of.projection(device)});
  keys.derived("devices", projected);
  keys.occasional("reference", of.reference);
  keys.usual("findings", of.findings);
  keys.occasional("host_commands", of.host_commands);
  keys.occasional("edits", of.edits);
  keys.occasional("added_options", of.added_options);
  keys.required("results", of.results);
  keys.required("benchmarks", of.benchmarks);
  keys.required("tuning", of.tunings);
  if (!of.profiles.empty()) keys.derived("lines", of.lines_by_cost());
  keys.occasional("profiles", of.profiles);
  keys.usual("coverage", of.totals);
  keys.derived("coverage", of.coverage());
  keys.required("not_snapshotted", of.not_snapshotted);
  keys.required("unchecked", of.unchecked);
  keys.occasional("reduction", of.reduction);
  keys.occasional("carry_over", of.carry_overs);
  keys.occasional("saved", of.saved);
  keys.derived("exit_status", of.exit_status());
}

Json report_json(const Report& report) { return KeyWriter::write(report); }

Json findings_json(const std::vector<Finding>& findings) { return KeyWriter::write(findings); }

Json devices_json(const std::vector<DeviceRow>& devices) { return KeyWriter::write(DeviceList{devices}); }

Report report_in(const Json& document) {
  Report report;
  KeyReader::read(document, report);
  for (const ResultRow& result : report.results) {
    for (const size_t index : result.finding_indices) {
      if (index >= report.findings.size()) fail("launch {} has a finding that is not listed", result.launch);
    }
  }
  return report;
}

Report times_in(const Json& document) {
  Report report;
  KeyReader::read(document.at("benchmarks"), report.benchmarks);
  for (const Json& row : document.value("results", Json::array())) {
    if (row.contains("chain")) KeyReader::read(row, report.results.emplace_back());
  }
  return report;
}

}  // namespace clc::results
