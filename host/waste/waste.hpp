#pragma once

#include "host/model/subject.hpp"

// Work that an application could leave out.
namespace clc::host {

// The waste of one kind at one place in the application.
struct Waste {
  double cost_ns = 0;
  uint64_t count = 0;
  // It is given the count of all processes. Names take the front end, so most waste is never put into words.
  std::function<Finding(uint64_t count)> describe;
};

// By kind and by a text that is equal for the same place in any process.
using WasteTally = std::map<std::pair<FindingKind, std::string>, Waste>;

void tally_rebuilds(Subject& subject, WasteTally& into);
void tally_needless_waits(Subject& subject, WasteTally& into);
void tally_repeated_uploads(Subject& subject, WasteTally& into);
void tally_reallocations(Subject& subject, WasteTally& into);

inline void add_waste(WasteTally& tally, FindingKind kind, std::string place, Waste waste) {
  const auto [entry, is_new] = tally.try_emplace({kind, std::move(place)}, waste);
  if (is_new) return;
  entry->second.cost_ns += waste.cost_ns;
  entry->second.count += waste.count;
}

// Costliest first, without what costs under 1% of the run.
std::vector<Finding> worthwhile_advice(const WasteTally& tally, double wall_ns);

// Whether the host can read and write it without a command.
bool is_shared_with_host(const format::Memory& allocation);

}  // namespace clc::host
