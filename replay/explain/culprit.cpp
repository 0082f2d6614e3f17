#include "replay/explain/culprit.hpp"

namespace clc::replay {
namespace {

// Snapshots are made of so many launches at first, and of four times as many each time after that.
constexpr size_t kFirstWindow = 64;

// A way to run the chain that says what each launch should get and give.
struct Guide {
  const Target* device = nullptr;
  bool has_edit = false;
};

Guide guide_for(Replayer& replayer, const Workload& chain, bool may_simulate) {
  if (replayer.reference != nullptr) return {replayer.reference, true};
  const Target* const home = replayer.captured_device(chain);
  std::vector<const Target*> devices{replayer.request.changes_launches() ? &replayer.target : nullptr, home};
  for (const Target& device : replayer.engine.devices()) {
    if (&device != home && &device != &replayer.target && !device.info.quirks().is_simulator)
      devices.push_back(&device);
  }
  if (may_simulate) devices.push_back(replayer.engine.checker());
  for (const Target* device : devices) {
    if (device != nullptr &&
        replayer.run(chain, {}, Verify{.looks_for_chance = false}, *device).evidence.passed())
      return {device};
  }
  // Held against itself, a launch can still crash or vary.
  return home != nullptr ? Guide{home} : Guide{&replayer.target, true};
}

std::unique_ptr<Culprit> first_to_fail(Replayer& whole, const Workload& chain,
                                       std::span<const LaunchRef> launches,
                                       const std::shared_ptr<const Isolation>& isolation, bool is_edit_in) {
  const format::Capture& capture = isolation ? isolation->capture() : whole.capture;
  const Target* const reference = isolation ? nullptr : whole.reference;
  Replayer replayer(whole.engine, capture, whole.target, whole.request, whole.listener);
  for (const LaunchRef launch : launches) {
    const bool is_changed = !is_edit_in && chain.changes(kernel_id(launch));
    const Evidence evidence =
        replayer.judge(launch, {is_changed ? whole.request.change : Variant()}, reference).evidence;
    if (!is_failure(evidence.status())) continue;
    auto request = std::make_unique<Request>(whole.request);
    if (!is_changed) {
      request->change = {};
      request->source = {};
    }
    const Request& own = *request;
    return std::make_unique<Culprit>(
        Culprit{isolation,
                std::move(request),
                {whole.engine, capture, whole.target, own, whole.listener, reference},
                launch,
                evidence});
  }
  return nullptr;
}

}  // namespace

std::unique_ptr<Culprit> find_culprit(Replayer& replayer, const Workload& chain, const Evidence& failure,
                                      bool may_simulate, size_t most_launches) {
  std::vector<LaunchRef> launches = chain.launches();
  if (const std::optional<uint64_t> fatal = failure.fatal_launch()) {
    std::erase_if(launches, [&](LaunchRef each) { return each.launch->number > *fatal; });
  } else if (failure.chain && failure.chain->first_difference && !failure.disagrees_with_itself &&
             chain.recorded() != nullptr) {
    std::erase_if(launches, [&](LaunchRef each) {
      return each.launch->number < failure.chain->first_difference->launch;
    });
  }
  launches.resize(std::min(launches.size(), most_launches));
  if (chain.recorded() == nullptr) return first_to_fail(replayer, chain, launches, nullptr, false);
  const Guide guide = guide_for(replayer, chain, may_simulate);
  for (size_t begin = 0, size = kFirstWindow; begin < launches.size(); begin += size, size *= 4) {
    std::set<uint64_t> window;
    for (size_t index = begin; index < std::min(begin + size, launches.size()); ++index)
      window.insert(launches[index].launch->number);
    const auto isolation = std::make_shared<const Isolation>(
        replayer, chain, window, guide.has_edit ? replayer.request.change : Variant(), *guide.device);
    if (auto culprit = first_to_fail(replayer, chain, isolation->launches, isolation, guide.has_edit))
      return culprit;
  }
  return nullptr;
}

}  // namespace clc::replay
