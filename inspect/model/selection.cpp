#include "inspect/model/selection.hpp"

#include <unordered_set>

#include "common/base/error.hpp"
#include "common/base/text.hpp"

namespace clc::inspect {

void note(std::string_view text) {
  std::fflush(stdout);
  fmt::print(stderr, "clinspect: {}\n", printable(text));
}

void note_warnings(const Capture& capture) {
  for (const std::string& warning : capture.warnings()) note(warning);
}

std::vector<const Process*> selected_processes(const Capture& capture, const Filter& filter) {
  if (filter.process) return {&capture.process(*filter.process)};
  std::vector<const Process*> processes;
  for (const auto& process : capture.processes()) processes.push_back(process.get());
  return processes;
}

void for_each_selected(const Process& process, const Filter& filter,
                       const std::function<void(const Launch&)>& visit) {
  std::unordered_set<Id> excluded;
  for (const auto& [id, kernel] : process.kernels) {
    if (!matches_glob(filter.kernel, kernel.name)) excluded.insert(id);
  }
  for (const Launch& launch : process.launches) {
    if (!excluded.contains(launch.site->kernel) && filter.launches.contains(launch.number)) visit(launch);
  }
}

void require_selected_launch(const Capture& capture, const Filter& filter) {
  const std::vector<const Process*> processes = selected_processes(capture, filter);
  if (!filter.narrows_launches()) return;
  bool found = false;
  for (const Process* process : processes) {
    for_each_selected(*process, filter, [&](const Launch&) { found = true; });
  }
  if (!found) {
    fail("no launch matches; for all of them: clinspect launches {}", shell_path(capture.folder()));
  }
}

}  // namespace clc::inspect
