#include "inspect/summary/profile.hpp"

#include <algorithm>

#include "common/opencl/cl_names.hpp"
#include "host/model/callers.hpp"
#include "inspect/model/launch_json.hpp"
#include "inspect/model/names.hpp"

namespace clc::inspect {
namespace {

template <typename Key, typename Row>
std::vector<Row> costliest_first(std::map<Key, Row>& rows_by_key, uint64_t Row::*cost) {
  std::vector<Row> rows;
  rows.reserve(rows_by_key.size());
  for (auto& [key, row] : rows_by_key) rows.push_back(std::move(row));
  std::ranges::stable_sort(rows, std::greater(), cost);
  return rows;
}

template <typename Items>
void add_once(Items& items, const std::string& item) {
  if (std::ranges::find(items, item) == items.end()) items.push_back(item);
}

class Profiler {
 public:
  Profiler(const Filter& filter, Breakdown& breakdown) : filter_(filter), kernels_(breakdown) {}

  void add_process(const Process& process) {
    const Clocks clocks(process);
    for (const std::string& doubt : clocks.doubts()) add_once(profile_.doubts, doubt);
    const LaunchWindow window(process, clocks, filter_.launches);
    profile_.is_window |= !window.is_whole();
    ProcessRow row{.process = &process, .activity = activity_of(process, clocks, window)};
    if (!profile_.step && window.is_whole()) profile_.step = find_step(process, clocks);
    for (const MemoryLevel& level : memory_levels(process))
      row.peak_memory = std::max(row.peak_memory, level.bytes);
    if (process.ending == format::Ending::kExited) add_unreleased(process, profile_.unreleased);
    profile_.wall_ns += row.activity.wall_ns;
    profile_.capture_ns += row.activity.capture_ns;

    phases_.begin_process(process);
    for (const Launch& launch : process.launches) {
      if (filter_.launches.contains(launch.number))
        profile_.device_ns += clocks.device_ns(launch).value_or(0);
    }
    for_each_selected(process, filter_, [&](const Launch& launch) {
      ++row.launches;
      add_launch(process, launch, clocks.device_ns(launch));
    });
    profile_.processes.push_back(std::move(row));
    add_transfers(process, clocks, window);
    add_programs(process);
    add_calls(process);
  }

  Profile finish() {
    profile_.kernels = kernels_.finish();
    profile_.phases = phases_.finish();
    profile_.programs = costliest_first(programs_, &ProgramRow::build_ns);
    profile_.calls = costliest_first(calls_, &CallRow::total_ns);
    profile_.call_paths = costliest_first(call_paths_, &CallPathRow::device_ns);
    profile_.gaps = costliest_first(gaps_, &GapRow::launches);
    return std::move(profile_);
  }

 private:
  void add_launch(const Process& process, const Launch& launch, std::optional<uint64_t> device_ns) {
    ++profile_.launches;
    if (launch.snapshot != nullptr) ++profile_.snapshots;
    if (process.links.reaches.contains(launch.place)) ++profile_.chained;
    if (launch.timing.state == format::State::kFailed) ++profile_.failed;
    if (launch.timing.state == format::State::kUnfinished) ++profile_.unfinished;
    if (launch.timing.state == format::State::kComplete && !device_ns) ++profile_.untimed;
    kernels_.add(process, launch, device_ns);
    phases_.add_launch(launch, device_ns.value_or(0));
    if (launch.site->stack != 0) add_call_path(process, launch, device_ns.value_or(0));
    add_gaps(process, launch);
  }

  void add_call_path(const Process& process, const Launch& launch, uint64_t device_ns) {
    CallPathRow*& row = call_path_of_site_[launch.site];
    if (row == nullptr) {
      const CallPathRow fresh{call_path(process, *launch.site), process.kernel_of(launch).name,
                              host::frames_in_libraries(process, launch.site->stack)};
      row = &call_paths_.try_emplace({fresh.path, fresh.kernel}, fresh).first->second;
    }
    ++row->launches;
    row->device_ns += device_ns;
  }

  void add_gaps(const Process& process, const Launch& launch) {
    const auto count = [&](GapRow::Kind kind, const std::string& reason) {
      GapRow& row = gaps_[{kind, launch.choice, reason}];
      if (row.launches++ > 0) return;
      row = {kind, reason.empty() ? snapshot_gap(process, launch) : reason, {&process, &launch}, 1};
    };
    if (launch.choice == format::Choice::kChained) return;
    if (launch.snapshot == nullptr) {
      // A selection flag's reason is worded only once, since there may be millions.
      count(GapRow::Kind::kNoSnapshot,
            launch.choice == format::Choice::kChosen ? snapshot_gap(process, launch) : "");
      return;
    }
    if (!launch.snapshot->outputs) count(GapRow::Kind::kInputsOnly, snapshot_gap(process, launch));
    for (const auto& caveat : launch.snapshot->inputs.caveats) count(GapRow::Kind::kFlagged, caveat->reason);
  }

  void add_transfers(const Process& process, const Clocks& clocks, const LaunchWindow& window) {
    for (const format::Transfer& transfer : process.transfers) {
      if (!window.holds(transfer)) continue;
      TransferRow& row = profile_.transfers[transfer.kind];
      ++row.count;
      row.bytes += transfer.bytes;
      if (const auto ran = clocks.execution(transfer.queue, transfer.timing)) {
        row.timed_bytes += transfer.bytes;
        row.device_ns += ran->length();
      }
    }
  }

  void add_programs(const Process& process) {
    for (const auto& [id, program] : process.programs) {
      ProgramRow& row = programs_[program.key];
      if (row.program == nullptr || !program.result || program.result->status != 0) row.program = &program;
      ++row.builds;
      if (program.result) row.build_ns += program.result->duration_ns;
    }
    for (const auto& [id, kernel] : process.kernels) {
      if (const auto* program = process.program_of(kernel))
        add_once(programs_[program->key].kernels, kernel.name);
    }
  }

  void add_calls(const Process& process) {
    const auto add = [&](Id name_id, uint64_t calls, uint64_t errors, uint64_t duration_ns) {
      const std::string& name = process.names.at(name_id);
      CallRow& row = calls_[name];
      if (row.calls == 0) row.name = name;
      row.calls += calls;
      row.errors += errors;
      row.total_ns += duration_ns;
    };
    for (const format::CallRecord& call : process.calls)
      add(call.name, 1, call.status < 0 ? 1 : 0, call.duration_ns);
    for (const format::CallTotals& sum : process.call_totals)
      add(sum.name, sum.calls, sum.errors, sum.duration_ns);
  }

  const Filter& filter_;
  Profile profile_;
  KernelTally kernels_;
  PhaseTally phases_;
  std::map<std::string, ProgramRow> programs_;
  std::map<std::string, CallRow> calls_;
  std::map<std::pair<std::vector<std::string>, std::string>, CallPathRow> call_paths_;
  std::unordered_map<const format::Site*, CallPathRow*> call_path_of_site_;
  std::map<std::tuple<GapRow::Kind, format::Choice, std::string>, GapRow> gaps_;
};

}  // namespace

std::vector<const Process*> Profile::launching_processes() const {
  std::vector<const Process*> launching;
  for (const ProcessRow& row : processes) {
    if (row.launches > 0) launching.push_back(row.process);
  }
  return launching;
}

Profile make_profile(const Capture& capture, const Filter& filter, const std::vector<std::string>& by,
                     const Rules& rules) {
  Breakdown breakdown(capture, by);
  Profiler profiler(filter, breakdown);
  for (const Process* process : selected_processes(capture, filter)) profiler.add_process(*process);
  Profile profile = profiler.finish();
  // What it finds is of the whole run.
  if (!filter.narrows_launches()) profile.host = host::review(capture, {filter.process, rules});
  return profile;
}

std::optional<double> bandwidth_of(format::TransferKind kind, const TransferRow& row) {
  using enum format::TransferKind;
  if (!is_one_of(kind, {kRead, kWrite, kCopy, kFill}) || row.device_ns == 0) return std::nullopt;
  return 1e9 * row.timed_bytes / row.device_ns;
}

std::string build_status(const format::Program& program) {
  if (!program.result) return "unfinished";
  return program.result->status == 0 ? "ok" : error_name(program.result->status);
}

}  // namespace clc::inspect
