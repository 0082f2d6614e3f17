#include "replay/worker/layout.hpp"

#include <map>
#include <set>

namespace clc::replay {
namespace {

// The first and the last step that use something.
struct Uses {
  void add(const Uses& more) { *this = {std::min(first, more.first), std::max(last, more.last)}; }
  size_t first = SIZE_MAX;
  size_t last = 0;
};

// By allocation, beginning and end.
std::map<std::tuple<format::Id, uint64_t, uint64_t>, Uses> stretches_used(const Chain& chain) {
  std::map<std::tuple<format::Id, uint64_t, uint64_t>, Uses> used;
  const auto use = [&](const Area& area, const Uses& when) {
    if (area.memory == 0) return;
    const format::Memory& allocation = chain.process.memory.at(area.memory);
    const bool is_image = allocation.kind == format::MemoryKind::Image;
    used[{area.memory, is_image ? 0 : area.offset, is_image ? allocation.size : area.end()}].add(when);
  };
  for (const ChainStep& load : chain.loads) use(load.target, {});
  std::map<const format::Snapshot*, Uses> snapshots;  // launches with the same reach share one
  for (size_t index = 0; index < chain.steps.size(); ++index) {
    const ChainStep& step = chain.steps[index];
    use(step.source, {index, index});
    use(step.target, {index, index});
    for (const ChainCheck& check : step.checks) use(check.area, {index, index});
    if (step.launch != nullptr) snapshots[step.launch->launch.snapshot].add({index, index});
  }
  for (const auto& [snapshot, when] : snapshots) {
    for (const format::Region& region : snapshot->inputs.regions) use(area_of(chain.process, region), when);
  }
  return used;
}

}  // namespace

Layout::Layout(const Chain& chain) {
  for (const auto& [stretch, when] : stretches_used(chain)) {
    const auto [id, begin, end] = stretch;
    const format::Memory* allocation = &chain.process.memory.at(id);
    // Pointers can be counted on from one buffer over SVM into the next.
    const uint64_t reach = format::is_pointer_memory(allocation->kind) ? 1 : 0;
    if (blocks.empty() || blocks.back().allocation != allocation ||
        (blocks.back().end + reach <= begin && begin < end))
      blocks.push_back({allocation, begin});
    Block& block = blocks.back();
    block.end = std::max(block.end, end);
    block.first_use = std::min(block.first_use, when.first);
    block.last_use = std::max(block.last_use, when.last);
  }
  std::set<std::pair<const format::Memory*, uint64_t>> seen;
  for (const CapturedLaunch& launch : chain.launches) {
    for (const MemoryRange& range : launch.ranges) {
      if (range.argument && seen.emplace(range.memory, range.offset).second)
        blocks.at(block_of(area_of(range))).views.push_back(view_of(range));
    }
  }
}

size_t Layout::block_of(const Area& area) const {
  const auto place = [](const Block& block) { return std::pair(block.allocation->id, block.begin); };
  return std::ranges::upper_bound(blocks, std::pair(area.memory, area.offset), {}, place) - blocks.begin() -
         1;
}

std::vector<std::pair<size_t, size_t>> lifetimes(const Chain& chain, const Layout& layout) {
  std::map<uint64_t, size_t> launch_steps{{0, 0}, {UINT64_MAX, SIZE_MAX}};  // by the host's time
  for (size_t index = 0; index < chain.steps.size(); ++index) {
    if (const CapturedLaunch* launch = chain.steps[index].launch)
      launch_steps.emplace(launch->launch.host_ns, index);
  }
  std::map<format::Id, size_t> created;
  std::map<format::Id, size_t> released;
  for (const format::LifetimeRecord& record : chain.process.lifetimes) {
    const auto next = launch_steps.upper_bound(std::min(record.host_ns, UINT64_MAX - 1));
    (record.released ? released : created)[record.id] = (record.released ? next : std::prev(next))->second;
  }
  std::vector<std::pair<size_t, size_t>> lives;
  for (const Block& block : layout.blocks) {
    auto& [first, last] = lives.emplace_back(block.first_use, block.last_use);
    if (!format::is_pointer_memory(block.allocation->kind)) continue;
    first = std::min(first, created[block.allocation->id]);
    last = std::max(last, released.try_emplace(block.allocation->id, SIZE_MAX).first->second);
  }
  return lives;
}

}  // namespace clc::replay
