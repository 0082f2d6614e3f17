#include "inspect/summary/kernels.hpp"

#include <algorithm>

#include "common/base/error.hpp"
#include "common/base/text.hpp"
#include "inspect/model/names.hpp"

namespace clc::inspect {

Breakdown::Breakdown(const Capture& capture, const std::vector<std::string>& words)
    : folder_(capture.folder()), types_(capture) {
  const std::map<std::string, bool*> switches{{"size", &size_},     {"build", &build_},
                                              {"device", &device_}, {"process", &process_},
                                              {"rank", &process_},  {"args", &all_values_}};
  for (const std::string& given : words) {
    const std::string word = lowercase(trim(given));
    if (const auto found = switches.find(word); found != switches.end()) {
      *found->second = true;
    } else if (word.starts_with("arg:")) {
      names_.emplace(trim(trim(given).substr(4)), false);
    } else {
      fail("--by takes size, args, arg:NAME, build, device or process, not '{}'", given);
    }
  }
}

void Breakdown::add_arguments(const Process& process, const Launch& launch, std::vector<std::string>& parts) {
  const std::vector<TypedArgument> arguments = types_.arguments(process, launch);
  for (size_t i = 0; i < arguments.size(); ++i) {
    bool wanted = all_values_ && arguments[i].kind == TypedArgument::Kind::kValue;
    for (auto& [name, seen] : names_) {
      if (name == arguments[i].name || name == std::to_string(i)) wanted = seen = true;
    }
    if (wanted) parts.push_back(arguments[i].name + "=" + value_text(arguments[i]));
  }
}

std::string Breakdown::label(const Process& process, const Launch& launch) {
  std::vector<std::string> parts;
  if (process_) parts.push_back(label_of(process));
  if (device_) parts.push_back(process.device_of(launch).name);
  const format::Program* program = process.program_of(process.kernel_of(launch));
  if (build_ && program != nullptr) parts.push_back(program->portable().id());
  if (size_) parts.push_back(work_size_of(*launch.site));
  if (reads_arguments()) add_arguments(process, launch, parts);
  return join(parts, ", ");
}

void Breakdown::require_arguments_seen() const {
  for (const auto& [name, seen] : names_) {
    if (!seen)
      fail("no selected kernel has an argument '{}'; for their arguments: clinspect launches {} --args", name,
           shell_path(folder_));
  }
}

void KernelTally::add(const Process& process, const Launch& launch, std::optional<uint64_t> device_ns) {
  Recent& recent = recent_[launch.site];
  if (recent.group == nullptr ||
      (breakdown_.reads_arguments() && recent.arguments != launch.packed_arguments)) {
    recent = {&groups_[{process.kernel_of(launch).name, breakdown_.label(process, launch)}],
              launch.packed_arguments};
  }
  Group& group = *recent.group;
  ++group.row.launches;
  if (launch.snapshot != nullptr) ++group.row.snapshots;
  group.row.device_ns_by_process[process.number] += device_ns.value_or(0);
  if (!device_ns) return;
  group.row.device_ns += *device_ns;
  group.durations.push_back(*device_ns);
  group.waits.push_back(queue_wait_ns(launch));
}

std::vector<KernelRow> KernelTally::finish() {
  breakdown_.require_arguments_seen();
  std::vector<KernelRow> rows;
  for (auto& [key, group] : groups_) {
    std::tie(group.row.name, group.row.label) = key;
    group.row.duration = estimate_median(std::move(group.durations));
    group.row.queue_wait_ns = estimate_median(std::move(group.waits)).median;
    rows.push_back(std::move(group.row));
  }
  sort_kernels(rows, "total");
  return rows;
}

void sort_kernels(std::vector<KernelRow>& rows, std::string_view key) {
  if (key == "name") {
    std::ranges::stable_sort(rows, {}, [](const KernelRow& row) { return display_name(row.name); });
    return;
  }
  std::ranges::stable_sort(rows, std::greater(), [key](const KernelRow& row) -> double {
    if (key == "launches") return row.launches;
    if (key == "median") return row.duration.median;
    if (key == "max") return row.duration.maximum;
    return key == "wait" ? row.queue_wait_ns : row.device_ns;
  });
}

Spread spread_of(const KernelRow& row, std::span<const Process* const> processes) {
  Spread spread{.processes = row.device_ns_by_process.size(), .min_ns = row.device_ns};
  for (const Process* process : processes) {
    const auto found = row.device_ns_by_process.find(process->number);
    const uint64_t device_ns = found == row.device_ns_by_process.end() ? 0 : found->second;
    spread.min_ns = std::min(spread.min_ns, device_ns);
    if (spread.slowest != nullptr && device_ns <= spread.max_ns) continue;
    spread.max_ns = device_ns;
    spread.slowest = process;
  }
  spread.mean_ns = static_cast<double>(row.device_ns) / processes.size();
  return spread;
}

}  // namespace clc::inspect
