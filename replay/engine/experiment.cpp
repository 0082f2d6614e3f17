#include "replay/engine/experiment.hpp"

#include <algorithm>

namespace clc::replay {

MedianEstimate paired_ratio(const Series& original, const Series& changed) {
  std::vector<double> ratios(original.samples_ns.size());
  std::ranges::transform(changed.samples_ns, original.samples_ns, ratios.begin(), std::divides());
  return estimate_median(std::move(ratios));
}

KernelId kernel_id(const format::Process& process, const format::Kernel& kernel) {
  const format::Program* program = process.program_of(kernel);
  return {kernel.name, program != nullptr ? program->portable().key : ""};
}

}  // namespace clc::replay
