#include "launch/chain/checks.hpp"

#include <algorithm>

namespace clc {
namespace {

using format::Id;

std::vector<Id> allocations_of(const CapturedLaunch& launch) {
  std::vector<Id> allocations;
  for (const format::Region& region : launch.launch.snapshot->inputs.regions)
    allocations.push_back(launch.process.memory.at(region.memory()).allocation);
  return allocations;
}

// The index of a step, by allocation.
std::map<Id, size_t> last_uses(const Chain& chain) {
  std::map<Id, size_t> uses;
  std::set<const format::Snapshot*> seen;
  for (size_t index = chain.steps.size(); index-- > 0;) {
    const ChainStep& step = chain.steps[index];
    for (const Id id : {step.source.memory, step.target.memory}) uses.try_emplace(id, index);
    if (step.launch == nullptr || !seen.insert(step.launch->launch.snapshot).second) continue;
    for (const Id id : allocations_of(*step.launch)) uses.try_emplace(id, index);
  }
  return uses;
}

}  // namespace

void move_checks_to_releases(Chain& chain, std::span<const uint64_t> host_ns) {
  std::map<Id, size_t> places = last_uses(chain);
  // Commands that were held back run out of order, so a release follows the last that was enqueued before it.
  std::vector<uint64_t> earliest_from(host_ns.begin(), host_ns.end());
  for (size_t index = earliest_from.size(); index-- > 1;)
    earliest_from[index - 1] = std::min(earliest_from[index - 1], earliest_from[index]);
  std::map<Id, size_t> releases;
  for (const format::LifetimeRecord& record : chain.process.lifetimes) {
    if (record.kind != format::ObjectKind::kMemory || !record.released || !places.contains(record.id))
      continue;
    const size_t steps_before =
        std::ranges::upper_bound(earliest_from, record.host_ns) - earliest_from.begin();
    releases[record.id] = std::max(places.at(record.id) + 1, steps_before) - 1;
  }
  for (size_t index = 0; index < chain.steps.size(); ++index) {
    for (ChainCheck& check : std::exchange(chain.steps[index].checks, {})) {
      const auto release = check.is_final ? releases.find(check.area.memory) : releases.end();
      chain.steps[release != releases.end() ? std::min(index, release->second) : index].checks.push_back(
          std::move(check));
    }
  }
}

// Backwards from the checks: a launch may have a part in one if it reaches memory that leads there.
std::set<uint64_t> unchecked_launches(const Chain& chain) {
  std::set<Id> leading;
  std::set<uint64_t> unchecked;
  // Launches that share a snapshot need no second look while `leading` has the same size, or once they lead.
  std::map<const format::Snapshot*, size_t> leads_nowhere;
  std::set<const format::Snapshot*> leads;
  for (size_t index = chain.steps.size(); index-- > chain.lead_in;) {
    const ChainStep& step = chain.steps[index];
    for (const ChainCheck& check : step.checks) leading.insert(check.area.memory);
    if (step.kind == ChainStep::Kind::kCopy && leading.contains(step.target.memory))
      leading.insert(step.source.memory);
    if (step.launch == nullptr || leads.contains(step.launch->launch.snapshot)) continue;
    const format::Launch& launch = step.launch->launch;
    if (std::exchange(leads_nowhere[launch.snapshot], leading.size()) != leading.size()) {
      const std::vector<Id> reached = allocations_of(*step.launch);
      if (std::ranges::any_of(reached, [&](Id id) { return leading.contains(id); })) {
        leading.insert(reached.begin(), reached.end());
        leads.insert(launch.snapshot);
        continue;
      }
    }
    unchecked.insert(launch.number);
  }
  return unchecked;
}

}  // namespace clc
