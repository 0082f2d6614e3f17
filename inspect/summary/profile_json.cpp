#include "common/base/text.hpp"
#include "common/opencl/cl_names.hpp"
#include "inspect/model/json_rows.hpp"
#include "inspect/model/names.hpp"
#include "inspect/summary/profile.hpp"
#include "results/report_json.hpp"

namespace clc::inspect {
namespace {

Json share_json(uint64_t part, uint64_t whole) {
  return whole == 0 ? Json() : Json(static_cast<double>(part) / whole);
}

Json rank_json(const Process& process) { return process.info.rank < 0 ? Json() : Json(process.info.rank); }

Json process_json(const ProcessRow& row) {
  const Process& process = *row.process;
  Json devices = Json::array();
  for (const auto& [id, device] : process.devices) {
    const auto use = row.activity.devices.find(id);
    const bool timed = use != row.activity.devices.end();
    devices.push_back({{"name", device.name},
                       {"platform", device.platform},
                       {"driver", device.driver},
                       {"fp_config",
                        {{"half", device.half_fp_config},
                         {"single", device.single_fp_config},
                         {"double", device.double_fp_config}}},
                       {"busy_ns", timed ? Json(use->second.busy_ns) : Json()},
                       {"idle_ns", timed ? Json(use->second.idle_ns) : Json()}});
  }
  return {{"process", process.number},
          {"pid", process.info.pid},
          {"rank", rank_json(process)},
          {"host", process.info.host},
          {"command", process.info.command},
          {"door", process.info.door},
          {"ending", name_of(process.ending)},
          {"launches", row.launches},
          {"elapsed_ns", row.activity.elapsed_ns},
          {"wall_ns", row.activity.wall_ns},
          {"capture_ns", row.activity.capture_ns},
          {"peak_memory_bytes", row.peak_memory},
          {"devices", devices}};
}

Json spread_json(const Spread& spread) {
  return {{"processes", spread.processes},
          {"min_ns", spread.min_ns},
          {"mean_ns", spread.mean_ns},
          {"max_ns", spread.max_ns},
          {"slowest_process", spread.slowest->number},
          {"slowest_rank", rank_json(*spread.slowest)}};
}

Json kernel_json(const Profile& profile, std::span<const Process* const> launching, const KernelRow& row) {
  const auto if_timed = [&](double value) { return row.duration.samples > 0 ? Json(value) : Json(); };
  Json entry{{"name", row.name},
             {"display_name", display_name(row.name)},
             {"launches", row.launches},
             {"timed", row.duration.samples},
             {"snapshots", row.snapshots},
             {"device_ns", row.device_ns},
             {"device_share", share_json(row.device_ns, profile.device_ns)},
             {"wall_share", share_json(row.device_ns, profile.wall_ns)},
             {"median_ns", if_timed(row.duration.median)},
             {"min_ns", if_timed(row.duration.minimum)},
             {"max_ns", if_timed(row.duration.maximum)},
             {"noise", if_timed(row.duration.noise)},
             {"queue_wait_ns", if_timed(row.queue_wait_ns)}};
  if (!row.label.empty()) entry["by"] = row.label;
  if (launching.size() > 1) entry["spread"] = spread_json(spread_of(row, launching));
  return entry;
}

Json transfer_json(const std::pair<const format::TransferKind, TransferRow>& entry) {
  const auto& [kind, row] = entry;
  const std::optional<double> bandwidth = bandwidth_of(kind, row);
  return {{"kind", name_of(kind)},
          {"count", row.count},
          {"bytes", row.bytes},
          {"device_ns", row.device_ns},
          {"bytes_per_second", bandwidth ? Json(*bandwidth) : Json()}};
}

Json program_row_json(const ProgramRow& row) {
  const format::Program& program = *row.program;
  Json files = Json::array();
  for (const auto& file : program.build.files) files.push_back(file->file);
  Json binaries = Json::array();
  for (const format::Binary& binary : program.binaries) binaries.push_back(binary.file);
  return {{"id", program.id()},
          {"kind", name_of(program.build.origin)},
          {"options", program.build.options},
          {"status", build_status(program)},
          {"builds", row.builds},
          {"build_ns", row.build_ns},
          {"kernels", row.kernels},
          {"traced_to", program.traced != nullptr ? Json(program.traced->id()) : Json()},
          {"files", files},
          {"binaries", binaries}};
}

Json unreleased_json(const std::pair<const format::ObjectKind, Unreleased>& entry) {
  return {{"kind", name_of(entry.first)}, {"count", entry.second.objects}, {"bytes", entry.second.bytes}};
}

Json phase_json(const PhaseRow& row) {
  return {{"name", row.name},
          {"depth", row.depth},
          {"parent", row.parent == 0 ? Json() : Json(row.parent - 1)},
          {"calls", row.calls},
          {"inclusive_ns", row.inclusive_ns},
          {"exclusive_ns", row.exclusive_ns},
          {"launches", row.launches},
          {"device_ns", row.device_ns}};
}

Json call_json(const CallRow& row) {
  return {{"name", row.name}, {"calls", row.calls}, {"errors", row.errors}, {"total_ns", row.total_ns}};
}

Json call_path_json(const CallPathRow& row) {
  return {
      {"path", row.path}, {"kernel", row.kernel}, {"launches", row.launches}, {"device_ns", row.device_ns}};
}

Json step_json(const Capture& capture, const Step& step) {
  return {{"process", step.process->number},    {"kernel", step.kernel},
          {"launches", step.launches},          {"repeats", step.repeats},
          {"median_ns", step.median_ns},        {"first_launch", step.first_launch},
          {"flags", shell_command(step.flags)}, {"command", capture_command(capture, step)}};
}

Json failed_calls_json(const host::FailedCalls& row) {
  const auto if_any = [](const std::string& text) { return text.empty() ? Json() : Json(text); };
  return {{"process", row.process},
          {"call", row.record->function},
          {"error", error_name(row.record->status)},
          {"kernel", if_any(row.kernel)},
          {"argument", row.record->argument >= 0 ? Json(row.record->argument) : Json()},
          {"reason", if_any(row.reason)},
          {"message", row.text()},
          {"caller", if_any(row.site.caller)},
          {"calls", row.record->calls},
          {"retried", row.record->retried},
          {"fault", row.is_fault()}};
}

Json gap_json(const GapRow& row) {
  constexpr std::array kKinds{"no_snapshot", "inputs_only", "flagged"};
  return {{"kind", kKinds.at(static_cast<size_t>(row.kind))},
          {"launches", row.launches},
          {"first_process", row.first.process->number},
          {"first_launch", row.first.launch->number},
          {"reason", row.reason}};
}

}  // namespace

Json profile_json(const Capture& capture, const Profile& profile, size_t top) {
  const std::vector<const Process*> launching = profile.launching_processes();
  const auto describe_kernel = [&](const KernelRow& row) { return kernel_json(profile, launching, row); };
  std::vector<std::string> warnings = capture.warnings();
  warnings.insert(warnings.end(), profile.doubts.begin(), profile.doubts.end());
  return {{"complete", capture.complete()},
          {"launches", profile.launches},
          {"snapshots", profile.snapshots},
          {"chained", profile.chained},
          {"failed", profile.failed},
          {"unfinished", profile.unfinished},
          {"untimed", profile.untimed},
          {"device_ns", profile.device_ns},
          {"wall_ns", profile.wall_ns},
          {"capture_ns", profile.capture_ns},
          {"window", profile.is_window},
          {"step", profile.step ? step_json(capture, *profile.step) : Json()},
          {"size_bytes", capture.size_on_disk()},
          {"processes", rows_json(profile.processes, SIZE_MAX, process_json)},
          {"kernels", rows_json(profile.kernels, top, describe_kernel)},
          {"transfers", rows_json(profile.transfers, SIZE_MAX, transfer_json)},
          {"programs", rows_json(profile.programs, top, program_row_json)},
          {"unreleased", rows_json(profile.unreleased, SIZE_MAX, unreleased_json)},
          {"phases", rows_json(profile.phases, top, phase_json)},
          {"api_calls", rows_json(profile.calls, top, call_json)},
          {"call_paths", rows_json(profile.call_paths, top, call_path_json)},
          {"gaps", rows_json(profile.gaps, SIZE_MAX, gap_json)},
          {"findings", results::findings_json(profile.host.findings)},
          {"failed_calls", rows_json(profile.host.failed_calls, top, failed_calls_json)},
          {"warnings", warnings}};
}

}  // namespace clc::inspect
