#pragma once

#include "replay/plan/replayer.hpp"

namespace clc::replay {

// One for each kernel. If the worker dies, there is one, which says so.
std::vector<Tally> tallies_of(Replayer& replayer, const Workload& workload, const Variant& variant,
                              bool has_prices);

// Their sums, or else why there are none.
std::vector<Counter> counters_in(std::span<const Tally> tallies);

// None unless all were counted.
std::optional<uint64_t> global_bytes_in(std::span<const Tally> tallies);

std::string function_name(const probe::Operation& operation);

// Of one operation, without its share.
Costs costs_of(const probe::Operation& operation, const OperationTotal& total);

}  // namespace clc::replay
