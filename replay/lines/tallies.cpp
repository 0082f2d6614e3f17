#include "replay/lines/tallies.hpp"

#include "probe/runtime/records.h"

namespace clc::replay {

using probe::Effort;

std::vector<Tally> tallies_of(Replayer& replayer, const Workload& workload, const Variant& variant,
                              bool has_prices) {
  // The kernel with samples is built already, or will be needed.
  const Count job{replayer.request.find<Lines>() != nullptr, has_prices};
  return replayer.gather(workload, variant, job, replayer.target, &Observation::tallies);
}

std::string function_name(const probe::Operation& operation) {
  return operation.name == "/" || operation.name == "%" ? "division" : operation.name;
}

Costs costs_of(const probe::Operation& operation, const OperationTotal& total) {
  const uint64_t operations = operation.effort <= Effort::kFunction ? total.count * operation.lanes : 0;
  return {operations, operations * operation.flops,
          is_one_of<uint32_t>(operation.space, {CLC_GLOBAL, CLC_CONSTANT}) ? total.bytes : 0,
          operation.space == CLC_LOCAL ? total.bytes : 0};
}

std::vector<Counter> counters_in(std::span<const Tally> tallies) {
  constexpr const char* kSource = "probes";
  constexpr std::array kNames{
      "operations",       "float_operations",         "branches",          "barriers",
      "atomics",          "vload_vstore_image_calls", "global_bytes_read", "global_bytes_written",
      "local_bytes_read", "local_bytes_written"};
  std::array<uint64_t, kNames.size()> sums{};
  for (const Tally& tally : tallies) {
    if (!tally.obstacle.empty()) return {{kSource, kNames[0], std::nullopt, tally.obstacle}};
    for (size_t index = 0; index < tally.totals.size(); ++index) {
      const probe::Operation& operation = tally.listing.operations[index];
      const Costs costs = costs_of(operation, tally.totals[index]);
      const auto count_if = [&](bool applies) { return applies ? tally.totals[index].count : 0; };
      const bool is_atomic = operation.effort == Effort::kAtomic;
      const auto read = [&](uint64_t bytes) {
        return is_atomic                                                          ? bytes / 2
               : is_one_of(operation.effort, {Effort::kLoad, Effort::kImageRead}) ? bytes
                                                                                  : 0;
      };
      const std::array own{costs.operations,
                           costs.flops,
                           count_if(operation.effort == Effort::kBranch),
                           count_if(operation.effort == Effort::kBarrier),
                           count_if(is_atomic),
                           count_if(operation.is_by_function && !is_atomic),
                           read(costs.global_bytes),
                           costs.global_bytes - read(costs.global_bytes),
                           read(costs.local_bytes),
                           costs.local_bytes - read(costs.local_bytes)};
      std::ranges::transform(sums, own, sums.begin(), std::plus());
    }
  }
  std::vector<Counter> counters;
  counters.reserve(sums.size());
  for (const uint64_t sum : sums)
    counters.push_back({kSource, kNames.at(counters.size()), static_cast<double>(sum)});
  return counters;
}

std::optional<uint64_t> global_bytes_in(std::span<const Tally> tallies) {
  uint64_t bytes = 0;
  for (const Tally& tally : tallies) {
    if (!tally.obstacle.empty()) return std::nullopt;
    for (size_t index = 0; index < tally.totals.size(); ++index)
      bytes += costs_of(tally.listing.operations[index], tally.totals[index]).global_bytes;
  }
  return bytes;
}

}  // namespace clc::replay
