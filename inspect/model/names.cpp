#include "inspect/model/names.hpp"

#include <algorithm>

#include "common/base/fmt.hpp"
#include "common/base/text.hpp"
#include "host/model/callers.hpp"
#include "launch/rerun.hpp"

namespace clc::inspect {
namespace {

// A newer capture may hold values that this build has no name for.
template <typename Enum>
const char* pick_name(Enum value, std::initializer_list<const char*> names) {
  const auto index = static_cast<size_t>(value);
  return index < names.size() ? names.begin()[index] : "other";
}

}  // namespace

const char* name_of(format::State state) { return pick_name(state, {"unfinished", "complete", "failed"}); }

const char* name_of(format::Origin origin) {
  return pick_name(origin, {"source", "il", "binary", "built-in", "linked"});
}

const char* name_of(format::TransferKind kind) {
  return pick_name(kind, {"read", "write", "copy", "fill", "map", "unmap", "migrate"});
}

const char* name_of(format::ObjectKind kind) {
  return pick_name(kind, {"context", "queue", "memory object", "sampler", "program", "kernel"});
}

const char* name_of(format::Ending ending) {
  return pick_name(ending, {"exited", "running", "died", "stopped"});
}

const char* name_of(format::Effect effect) { return pick_name(effect, {"unverified", "skipped"}); }

std::string label_of(const Process& process) {
  const int rank = process.info.rank;
  return fmt::format("process {}{}", process.number, rank < 0 ? "" : fmt::format(" (rank {})", rank));
}

std::string show_command(const Capture& capture, format::LaunchRef launch) {
  return fmt::format(
      "clinspect show {} {}{}", shell_path(capture.folder()), launch.launch->number,
      capture.processes().size() > 1 ? fmt::format(" --process {}", launch.process->number) : "");
}

std::string command_of(const Capture& capture) { return shell_command(application_of(capture)); }

std::string work_size_of(const format::Site& site) {
  return fmt::format("{} / {}", format_work_size(site.global), format_work_size(site.local));
}

std::vector<std::string> call_path(const Process& process, const format::Site& site) {
  std::vector<std::string> path;
  if (site.stack == 0) return path;
  for (const auto& frame : process.stacks.at(site.stack).frames) path.push_back(host::place_of(*frame));
  std::reverse(path.begin(), path.end());
  return path;
}

std::vector<std::string> phase_path(const Process& process, uint32_t phase) {
  std::vector<std::string> path;
  for (; phase != 0; phase = process.phases.at(phase - 1).parent) {
    path.push_back(process.names.at(process.phases.at(phase - 1).name));
  }
  std::reverse(path.begin(), path.end());
  return path;
}

}  // namespace clc::inspect
