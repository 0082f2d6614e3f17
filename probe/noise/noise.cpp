#include "probe/noise/noise.hpp"

#include "frontend/text/options.hpp"
#include "probe/noise/habits.hpp"
#include "probe/noise/mover.hpp"
#include "probe/runtime/text.hpp"

namespace clc::probe {
namespace {

// Past this, inlining costs more time in the compiler than it saves in the kernel.
constexpr uint32_t kMostInlinedSites = 48;

bool inlines(const NoisyKernel& kernel) {
  return kernel.request.runs_long && kernel.sites <= kMostInlinedSites;
}

std::string prelude_of(const NoisyKernel& kernel) {
  std::string text = fmt::format("#define CLC_INLINES_NOISE {:d}\n{}", inlines(kernel), noise_runtime());
  for (const std::string& type : kernel.types) {
    const bool is_double = type.starts_with("double");
    const std::string lane = is_double ? "double" : "float";
    if (is_double) text += "#ifdef cl_khr_fp64\n#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n#endif\n";
    text += fmt::format("CLC_NOISE_{}({}, {}{})\n", lane, type, is_double ? "ulong" : "uint",
                        type.substr(lane.size()));
  }
  return text;
}

}  // namespace

Probed add_noise(const Program& program, const Request& request) {
  const bool flushes = std::ranges::any_of(request.units, [](const UnitSource& unit) {
    return frontend::has_option(unit.options, "-cl-denorms-are-zero");
  });
  NoisyKernel kernel{program, request, {{kDenormalsSource, flushes}}};
  std::vector<ProbedFunction> functions;
  for (const Function& function : program.functions()) functions.push_back(Mover(kernel, function).write());
  if (!inlines(kernel))
    functions.front().attributes = against_lock_step(program.functions().front().definition);
  return {.units = program.written(prelude_of(kernel), functions),
          .sources = kernel.sites > 0 ? kernel.sources : std::vector<NoiseSource>(),
          .habits = habits_of(program)};
}

}  // namespace clc::probe
