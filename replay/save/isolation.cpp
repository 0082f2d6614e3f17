#include "replay/save/isolation.hpp"

#include "replay/save/replayed_capture.hpp"

namespace clc::replay {

Isolation::Isolation(Replayer& replayer, const Workload& chain, const std::set<uint64_t>& launches,
                     const Variant& variant, const Target& device) {
  save_replays(replayer, std::span(&chain, launches.empty() ? 0 : 1), variant, {launches}, device,
               scratch_.path());
  const format::Process& process = capture_.emplace(scratch_.path()).process(chain.process->number);
  for (const format::Launch& launch : process.launches) this->launches.push_back({&process, &launch});
}

std::set<uint64_t> samples_of(const Workload& chain) {
  std::map<const format::Site*, std::array<const format::Launch*, 3>> by_site;
  for (const auto& [process, launch] : chain.launches()) {
    auto& [first, last, longest] =
        by_site.try_emplace(launch->site, std::array{launch, launch, launch}).first->second;
    last = launch;
    if (launch->timing.device_ns() > longest->timing.device_ns()) longest = launch;
  }
  std::set<uint64_t> samples;
  for (const auto& [site, launches] : by_site) {
    if (!chain.changes(kernel_id({chain.process, launches[0]}))) continue;
    for (const format::Launch* launch : launches) samples.insert(launch->number);
  }
  return samples;
}

Samples::Samples(Replayer& whole, const Workload& workload, std::initializer_list<const Target*> devices)
    : whole_(whole) {
  if (!workload.is_chain) {
    launches.push_back(workload.front());
    return;
  }
  const std::set<uint64_t> wanted = samples_of(workload);
  for (const Target* device : devices) {
    if (device == nullptr) continue;
    const Isolation& made = isolation_.emplace(whole, workload, wanted, Variant(), *device);
    if (made.launches.size() < wanted.size()) continue;
    launches = made.launches;
    own_.emplace(whole.engine, made.capture(), whole.target, whole.request, whole.listener);
    return;
  }
}

}  // namespace clc::replay
