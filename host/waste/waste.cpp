#include "host/waste/waste.hpp"

#include <CL/cl.h>

#include "common/base/text.hpp"

namespace clc::host {
namespace {

constexpr double kLeastShare = 0.01;

Finding with_cost(Finding finding, uint64_t count, double cost_ns, double wall_ns) {
  finding.is_advice = true;
  finding.count = count;
  const double share = std::min(cost_ns / wall_ns, 1.0);
  finding.message += fmt::format(": {}, {:.1f}% of the run", format_duration(cost_ns), 100 * share);
  finding.host.value().cost_ns = cost_ns;
  finding.host.value().share = share;
  return finding;
}

}  // namespace

std::vector<Finding> worthwhile_advice(const WasteTally& tally, double wall_ns) {
  // Many small cases of one kind may add up.
  struct Rest {
    const Waste* costliest = nullptr;
    double cost_ns = 0;
    uint64_t count = 0;
  };
  std::map<FindingKind, Rest> rests;
  std::vector<Finding> advice;
  const auto matters = [&](double cost_ns) { return wall_ns > 0 && cost_ns >= kLeastShare * wall_ns; };
  for (const auto& [key, waste] : tally) {
    if (matters(waste.cost_ns)) {
      advice.push_back(with_cost(waste.describe(waste.count), waste.count, waste.cost_ns, wall_ns));
      continue;
    }
    Rest& rest = rests[key.first];
    if (rest.costliest == nullptr || waste.cost_ns > rest.costliest->cost_ns) rest.costliest = &waste;
    rest.cost_ns += waste.cost_ns;
    rest.count += waste.count;
  }
  for (const auto& [kind, rest] : rests) {
    if (!matters(rest.cost_ns)) continue;
    Finding finding = rest.costliest->describe(rest.costliest->count);
    finding.message +=
        fmt::format(", and {} more of this kind elsewhere", format_count(rest.count - rest.costliest->count));
    advice.push_back(with_cost(std::move(finding), rest.count, rest.cost_ns, wall_ns));
  }
  std::ranges::stable_sort(advice, std::greater(),
                           [](const Finding& each) { return each.host.value().cost_ns; });
  return advice;
}

bool is_shared_with_host(const format::Memory& allocation) {
  if (allocation.kind == format::MemoryKind::Svm)
    return (allocation.flags & CL_MEM_SVM_FINE_GRAIN_BUFFER) != 0;
  return is_one_of(allocation.kind, {format::MemoryKind::UsmHost, format::MemoryKind::UsmShared}) ||
         (allocation.flags & CL_MEM_USE_HOST_PTR) != 0;
}

}  // namespace clc::host
