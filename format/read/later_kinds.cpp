#include "format/read/later_kinds.hpp"

#include <algorithm>

#include "common/base/fmt.hpp"

namespace clc::format {
namespace {

bool has_known_origins(const Program& program) {
  return is_known(program.build.origin) &&
         std::ranges::all_of(program.inputs, [](const Program* input) { return has_known_origins(*input); });
}

const char* unknown_part(const Process& process, const Launch& launch, const Inputs* inputs) {
  if (!is_known(launch.site->call)) return "the call that launched it";
  const Program* program = process.program_of(process.kernel_of(launch));
  if (program != nullptr && !has_known_origins(*program)) return "its program";
  std::vector<Id> reached;
  for (const Argument& argument : launch.arguments()) {
    if (argument.kind == Argument::Kind::kUnknown) return "one of its arguments";
    if (argument.names_memory()) reached.push_back(argument.id);
  }
  if (inputs != nullptr) {
    for (const auto& caveat : inputs->caveats) {
      if (!is_known(caveat->effect)) return "a caveat of its snapshot";
    }
    reached.insert(reached.end(), inputs->indirect.begin(), inputs->indirect.end());
    for (const Region& region : inputs->regions) reached.push_back(region.memory());
  }
  const auto is_unknown = [&](Id id) {
    const auto memory = process.memory.find(id);
    return memory != process.memory.end() && !process.is_known(memory->second);
  };
  return std::ranges::any_of(reached, is_unknown) ? "its memory" : nullptr;
}

}  // namespace

std::optional<std::string> needs_newer_version(const Process& process, const Launch& launch,
                                               const Inputs* inputs) {
  const char* part = unknown_part(process, launch, inputs);
  if (part == nullptr) return std::nullopt;
  return fmt::format("it needs a newer version of clcapture: {} is of a kind that this one does not know",
                     part);
}

}  // namespace clc::format
