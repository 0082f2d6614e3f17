#include "probe/values/values.hpp"

#include "common/base/error.hpp"
#include "probe/runtime/text.hpp"
#include "probe/values/noter.hpp"

namespace clc::probe {
namespace {

// Past this, inlining costs more time in the compiler than it saves in the kernel.
constexpr size_t kMostInlinedNotes = 250;

std::string prelude_of(const NotedKernel& kernel) {
  std::string text = fmt::format(
      "#define CLC_NOTES {}\n#define CLC_INLINES_NOTES {:d}\n#define CLC_HAS_GENERIC {:d}\n"
      "#define CLC_LARGEST_OBJECT {}\n{}",
      kernel.notes.size(), kernel.request.runs_long && kernel.notes.size() <= kMostInlinedNotes,
      kernel.has_generic, kLargestObject, trail_runtime());
  for (const std::string& line : kernel.instances) {
    for (const auto& [type, extension] : {std::pair("(double", "cl_khr_fp64"), {"(half", "cl_khr_fp16"}}) {
      if (line.find(type) != std::string::npos)
        text += fmt::format("#ifdef {0}\n#pragma OPENCL EXTENSION {0} : enable\n#endif\n", extension);
    }
    text += line + "\n";
  }
  return text;
}

}  // namespace

Probed add_notes(const Program& program, const Request& request) {
  constexpr size_t kMostNotes = size_t{1} << (32 - CLC_NOTE_SHIFT);
  const Function& entry = program.functions().front();
  NotedKernel kernel{program, request, entry.unit.context->getLangOpts().OpenCLGenericAddressSpace != 0};
  std::vector<ProbedFunction> functions;
  for (const Function& function : program.functions()) functions.push_back(Noter(kernel, function).write());
  if (kernel.notes.size() >= kMostNotes)
    fail("it has {} values to follow, and the limit is {}", kernel.notes.size(), kMostNotes - 1);
  if (!kernel.notes.empty()) functions.front().attributes = against_lock_step(entry.definition);
  return {.units = program.written(prelude_of(kernel), functions),

          .notes = std::move(kernel.notes)};
}

}  // namespace clc::probe
