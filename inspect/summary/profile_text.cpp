#include "inspect/model/names.hpp"
#include "inspect/model/sections.hpp"
#include "inspect/summary/profile.hpp"
#include "launch/crash.hpp"
#include "results/finding_text.hpp"

namespace clc::inspect {
namespace {

using Cells = std::vector<Cell>;

std::string row_title(const KernelRow& row) {
  return shortened(display_name(row.name), 70) + (row.label.empty() ? "" : " [" + row.label + "]");
}

std::string duration_or_dash(uint64_t nanoseconds) {
  return nanoseconds == 0 ? "-" : format_duration(nanoseconds);
}

// For a time that is of the whole run, which a window's wall time is no measure for.
std::string share_of_run(uint64_t nanoseconds, const Profile& profile) {
  return profile.is_window ? "-" : percent(nanoseconds, profile.wall_ns);
}

void print_overview(const Capture& capture, const Profile& profile) {
  const std::string title =
      fmt::format("{}: {}", capture.folder().string(), shortened(command_of(capture), 100));
  fmt::print("{}\n", styled(printable(title), Style::kBold));
  std::string counts = count_of(profile.launches, "launch");
  if (profile.failed > 0) counts += fmt::format(", {} failed", format_count(profile.failed));
  if (profile.unfinished > 0) counts += fmt::format(", {} not seen to end", format_count(profile.unfinished));
  if (profile.untimed > 0) counts += fmt::format(", {} without a device time", format_count(profile.untimed));
  if (profile.chained > 0) counts += fmt::format(", {} in chains", format_count(profile.chained));
  print_line(fmt::format("{}, {}, {} on disk", counts, count_of(profile.snapshots, "snapshot"),
                         format_bytes(capture.size_on_disk())));
  const size_t processes = profile.processes.size();
  print_line(fmt::format("{} {}{}{}; not counting {} of capture overhead",
                         profile.is_window ? "this window's wall time" : "wall time",
                         format_duration(profile.wall_ns),
                         processes > 1 ? " summed over " + count_of(processes, "process") : "",
                         profile.device_ns > 0 ? ", kernels " + format_duration(profile.device_ns) : "",
                         format_duration(profile.capture_ns)));
}

void print_kernels(const Profile& profile, size_t top) {
  print_section("Kernels",
                {"kernel", ">launches", ">total", ">% of device", ">% of wall", ">median", ">min", ">max",
                 ">queue wait"},
                profile.kernels, top, [&](const KernelRow& row) -> Cells {
                  if (row.duration.samples == 0) return {row_title(row), format_count(row.launches), "-"};
                  return {row_title(row),
                          format_count(row.launches),
                          format_duration(row.device_ns),
                          percent(row.device_ns, profile.device_ns),
                          percent(row.device_ns, profile.wall_ns),
                          format_duration(row.duration.median),
                          format_duration(row.duration.minimum),
                          format_duration(row.duration.maximum),
                          format_duration(row.queue_wait_ns)};
                });
}

void print_step(const Capture& capture, const Profile& profile) {
  if (!profile.step) return;
  const Step& step = *profile.step;
  print_heading(profile.processes.size() > 1
                    ? fmt::format("Step (one iteration) of process {}", step.process->number)
                    : "Step (one iteration of the application)");
  print_line(fmt::format("{} starting with {}, repeated {} times{}", count_of(step.launches, "launch"),
                         shortened(display_name(step.kernel), 70), format_count(step.repeats),
                         step.median_ns ? "; " + format_duration(*step.median_ns) + " per step" : ""));
  Words window{"--launches", fmt::format("{}-{}", step.first_launch, step.first_launch + step.launches - 1)};
  add_process_flag(window, capture, *step.process);
  print_line(fmt::format("to look at one: {} {}", summary_command(capture.folder()), shell_command(window)));
  if (const std::string command = capture_command(capture, step); !command.empty())
    print_line("to capture it: " + printable_command(command));
}

void print_spread(const Profile& profile, size_t top) {
  const std::vector<const Process*> launching = profile.launching_processes();
  if (launching.size() < 2 || profile.device_ns == 0) return;
  const std::string unit = launching.back()->info.rank < 0 ? "processes" : "ranks";
  print_section("Spread of device time over " + unit,
                {"kernel", ">" + unit, ">min", ">mean", ">max", ">max/mean", "slowest"}, profile.kernels, top,
                [&](const KernelRow& row) -> Cells {
                  const Spread spread = spread_of(row, launching);
                  return {row_title(row),
                          fmt::format("{} of {}", spread.processes, launching.size()),
                          format_duration(spread.min_ns),
                          format_duration(spread.mean_ns),
                          format_duration(spread.max_ns),
                          spread.max_ns > 0 ? fmt::format("{:.2f}", spread.max_ns / spread.mean_ns) : "-",
                          label_of(*spread.slowest)};
                });
}

void print_attribution(const Profile& profile, size_t top) {
  print_section("Phases",
                {"phase", ">calls", ">inclusive", ">exclusive", ">% of wall", ">launches", ">device time"},
                profile.phases, top, [&](const PhaseRow& row) -> Cells {
                  return {std::string(2 * std::min<size_t>(row.depth, 20), ' ') + shortened(row.name, 60),
                          format_count(row.calls),
                          format_duration(row.inclusive_ns),
                          format_duration(row.exclusive_ns),
                          share_of_run(row.inclusive_ns, profile),
                          format_count(row.launches),
                          duration_or_dash(row.device_ns)};
                });
  print_section(
      "Call paths", {"kernel", ">launches", ">total", ">% of device", "launched from (innermost first)"},
      profile.call_paths, top, [&](const CallPathRow& row) -> Cells {
        const std::vector<std::string> callers(row.path.rbegin() + std::ptrdiff_t(row.library_frames),
                                               row.path.rend());
        return {display_name(row.kernel), format_count(row.launches), duration_or_dash(row.device_ns),
                percent(row.device_ns, profile.device_ns), shortened(join(callers, " < "), 160)};
      });
  print_section("API calls", {"function", ">calls", ">errors", ">total", ">mean", ">% of wall"},
                profile.calls, top, [&](const CallRow& row) -> Cells {
                  return {
                      row.name,
                      format_count(row.calls),
                      {format_count(row.errors), row.errors > 0 ? Style::kBad : Style::kPlain},
                      format_duration(row.total_ns),
                      format_duration(static_cast<double>(row.total_ns) / std::max<uint64_t>(row.calls, 1)),
                      share_of_run(row.total_ns, profile)};
                });
}

void print_transfers(const Profile& profile) {
  print_section("Transfers", {"kind", ">count", ">bytes", ">total", ">% of wall", ">bandwidth"},
                profile.transfers, SIZE_MAX, [&](const auto& entry) -> Cells {
                  const auto& [kind, row] = entry;
                  const std::optional<double> bandwidth = bandwidth_of(kind, row);
                  return {name_of(kind),
                          format_count(row.count),
                          format_bytes(row.bytes),
                          duration_or_dash(row.device_ns),
                          row.device_ns > 0 ? percent(row.device_ns, profile.wall_ns) : "-",
                          bandwidth ? format_bytes(*bandwidth) + "/s" : "-"};
                });
}

void print_builds(const Profile& profile, size_t top) {
  print_section("Builds", {"program", "from", ">builds", ">total", ">% of wall", "kernels", "options"},
                profile.programs, top, [&](const ProgramRow& row) -> Cells {
                  const format::Program& program = *row.program;
                  std::vector<std::string> kernels;
                  for (const std::string& name : row.kernels) kernels.push_back(display_name(name));
                  const std::string status = build_status(program);
                  return {
                      program.id(),
                      name_of(program.build.origin),
                      format_count(row.builds),
                      format_duration(row.build_ns),
                      share_of_run(row.build_ns, profile),
                      status == "ok" ? Cell(shortened(join(kernels, ", "), 40)) : Cell(status, Style::kBad),
                      shortened(std::string(trim(program.build.options)), 40)};
                });
}

void print_processes(const Profile& profile, size_t top) {
  if (profile.processes.size() < 2) return;
  print_section(
      "Processes",
      {">process", ">rank", ">pid", "host", ">launches", ">wall time", ">peak memory", "ending", "command"},
      profile.processes, top, [](const ProcessRow& row) -> Cells {
        const format::ProcessInfo& info = row.process->info;
        return {std::to_string(row.process->number),
                info.rank < 0 ? "-" : std::to_string(info.rank),
                std::to_string(info.pid),
                info.host,
                format_count(row.launches),
                format_duration(row.activity.wall_ns),
                format_bytes(row.peak_memory),
                name_of(row.process->ending),
                shortened(shell_command(info.command), 40)};
      });
}

void print_devices(const Profile& profile) {
  std::map<std::string, DeviceUse> devices;
  for (const ProcessRow& row : profile.processes) {
    for (const auto& [id, use] : row.activity.devices) {
      DeviceUse& sum = devices[row.process->devices.at(id).name];
      sum.busy_ns += use.busy_ns;
      sum.idle_ns += use.idle_ns;
    }
  }
  print_section("Devices", {"device", ">busy", ">idle", ">idle share"}, devices, SIZE_MAX,
                [](const auto& entry) -> Cells {
                  const auto& [name, use] = entry;
                  return {name, format_duration(use.busy_ns), format_duration(use.idle_ns),
                          percent(use.idle_ns, use.busy_ns + use.idle_ns)};
                });
}

void print_memory(const Profile& profile) {
  if (profile.processes.empty()) return;
  print_heading("Memory");
  const uint64_t peak = std::ranges::max(profile.processes, {}, &ProcessRow::peak_memory).peak_memory;
  print_line(fmt::format("peak device memory {}{}", format_bytes(peak),
                         profile.processes.size() > 1 ? " in one process" : ""));
  std::vector<std::string> kinds;
  for (const auto& [kind, left] : profile.unreleased) {
    kinds.push_back(count_of(left.objects, name_of(kind)) +
                    (left.bytes > 0 ? " (" + format_bytes(left.bytes) + ")" : ""));
  }
  if (!kinds.empty()) print_line("never released: " + join(kinds, ", "));
}

void print_findings(const Profile& profile, size_t top) {
  std::vector<host::FailedCalls> harmless = profile.host.failed_calls;
  std::erase_if(harmless, std::mem_fn(&host::FailedCalls::is_fault));
  print_section("Failed calls that are not faults", {">calls", ">retried", "what"}, harmless, top,
                [](const host::FailedCalls& row) -> Cells {
                  return {format_count(row.record->calls),
                          row.record->retried > 0 ? format_count(row.record->retried) : "-", row.text()};
                });
  const std::string text = findings_text(profile.host.findings, profile.processes.size() > 1);
  if (text.empty()) return;
  print_heading("Findings");
  fmt::print("{}", std::string_view(text).substr(1));
}

void print_gaps(const Profile& profile, size_t top) {
  constexpr std::array kKinds{"none", "inputs only", "flagged"};
  print_section(
      "Missing or flagged snapshots", {">launches", ">first", "snapshot", "why"}, profile.gaps, top,
      [&](const GapRow& row) -> Cells {
        std::string first = std::to_string(row.first.launch->number);
        if (profile.processes.size() > 1) first += fmt::format(" of process {}", row.first.process->number);
        return {format_count(row.launches), first, kKinds.at(static_cast<size_t>(row.kind)), row.reason};
      });
}

}  // namespace

void print_profile(const Capture& capture, const Profile& profile, size_t top) {
  print_overview(capture, profile);
  for (const std::string& line : crash_lines(capture, Crash(capture), top)) print_line(line);
  print_kernels(profile, top);
  print_step(capture, profile);
  print_spread(profile, top);
  print_attribution(profile, top);
  print_transfers(profile);
  print_builds(profile, top);
  print_processes(profile, top);
  print_devices(profile);
  print_memory(profile);
  print_gaps(profile, top);
  print_findings(profile, top);
}

}  // namespace clc::inspect
