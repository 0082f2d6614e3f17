#pragma once

#include <set>

#include "format/read/capture.hpp"
#include "launch/chain/chain.hpp"

namespace clc::replay {

using format::LaunchRef;

// A kernel's name, and its program's key.
using KernelId = std::pair<std::string, std::string>;
KernelId kernel_id(const format::Process& process, const format::Kernel& kernel);
inline KernelId kernel_id(LaunchRef ref) {
  return kernel_id(*ref.process, ref.process->kernel_of(*ref.launch));
}
// Null for a native kernel.
inline const format::Program* program_of(LaunchRef ref) {
  return ref.process->program_of(ref.process->kernel_of(*ref.launch));
}

// What runs as a whole: one launch from its snapshot, or a chain with all that happens between its launches.
struct Workload : ChainSpan {
  Workload(LaunchRef launch) : ChainSpan{launch.process, launch.launch->number, launch.launch->number} {}
  Workload(const ChainSpan& span, bool is_chain, std::vector<KernelId> changed = {})
      : ChainSpan(span), is_chain(is_chain), changed(std::move(changed)) {}

  LaunchRef front() const { return {process, &first_launch()}; }
  std::vector<LaunchRef> launches() const;
  // The first launch of each kernel.
  std::map<KernelId, LaunchRef> kernels() const;
  KernelId kernel_at(uint64_t launch) const { return kernel_id({process, process->find_launch(launch)}); }
  bool changes(const KernelId& kernel) const {
    return changed.empty() || std::ranges::binary_search(changed, kernel);
  }
  Workload changing(const KernelId& kernel) const { return {*this, is_chain, {kernel}}; }
  // As in Chain's constructors.
  Chain chain(CaptureTypes& types, const format::ContentReader& reader, bool needs_outputs) const;
  // As --launches takes it.
  std::string range() const { return format::describe_runs({{first, last}}); }

  bool is_chain = false;
  std::vector<KernelId> changed;  // the kernels that a variant applies to, sorted; empty for all
};

}  // namespace clc::replay
