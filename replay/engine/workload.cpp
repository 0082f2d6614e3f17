#include "replay/engine/workload.hpp"

namespace clc::replay {

KernelId kernel_id(const format::Process& process, const format::Kernel& kernel) {
  const format::Program* program = process.program_of(kernel);
  return {kernel.name, program != nullptr ? program->portable().key : ""};
}

Chain Workload::chain(CaptureTypes& types, const format::ContentReader& reader, bool needs_outputs) const {
  return is_chain ? Chain(types, reader, *this, needs_outputs) : Chain(types, reader, front(), needs_outputs);
}

std::vector<LaunchRef> Workload::launches() const {
  std::vector<LaunchRef> all;
  for (auto launch = std::ranges::lower_bound(process->launches, first, {}, &format::Launch::number);
       launch != process->launches.end() && launch->number <= last; ++launch)
    all.push_back({process, &*launch});
  return all;
}

std::map<KernelId, LaunchRef> Workload::kernels() const {
  std::map<KernelId, LaunchRef> firsts;
  std::set<format::Id> seen;
  for (const LaunchRef each : launches()) {
    if (seen.insert(each.launch->site->kernel).second) firsts.try_emplace(kernel_id(each), each);
  }
  return firsts;
}

}  // namespace clc::replay
