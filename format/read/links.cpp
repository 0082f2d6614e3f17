#include "format/read/links.hpp"

#include "format/read/definitions.hpp"

namespace clc::format {
namespace {

void require_sense(bool holds) {
  if (!holds) fail("a record of a chain makes no sense");
}

std::optional<Area> checked_area(const Process& process, const schema::Box* box) {
  if (box == nullptr) return std::nullopt;
  const Area area = Area::of(*box);
  const uint64_t size = referent(process.memory, area.memory).size;
  // One dimension at a time, so that nothing can wrap around.
  uint64_t span = area.width;
  require_sense(span > 0 && span <= size);
  for (const auto& [count, pitch] : {std::pair(area.rows, area.row_pitch), {area.slices, area.slice_pitch}}) {
    require_sense(count == 1 || (count > 1 && pitch >= span && count - 1 <= (size - span) / pitch));
    span += (count - 1) * pitch;
  }
  require_sense(area.offset <= size - span);
  return area;
}

void add_pointer_set(Process& process, const schema::PointerSet& stored) {
  PointerSet set;
  stored.UnPackTo(&set);
  if (set.base != 0) referent(process.links.pointer_sets, set.base);
  for (const Id id : set.changes) require_sense(is_pointer_memory(referent(process.memory, id).kind));
  require_sense(std::ranges::adjacent_find(set.changes, std::greater_equal()) == set.changes.end());
  require_sense(set.id != 0 && process.links.pointer_sets.try_emplace(stored.id(), std::move(set)).second);
}

}  // namespace

void add_link(Process& process, const Transfer& transfer, const Move& move) {
  Route route{checked_area(process, move.source.get()),
              checked_area(process, move.target.get()),
              std::string(move.pattern.begin(), move.pattern.end()),
              move.blocking,
              move.held,
              move.open};
  if (route.source && route.target) require_sense(route.source->size() == route.target->size());
  if (!route.pattern.empty()) {
    require_sense(route.target && !route.source && !route.target->has_gaps() &&
                  route.target->size() % route.pattern.size() == 0);
  }
  require_sense(process.links.routes.try_emplace(transfer.place, std::move(route)).second);
}

void add_link(Process& process, const Transfer& transfer, const Cargo& cargo) {
  const auto found = process.links.routes.find(transfer.place);
  require_sense(found != process.links.routes.end());
  Route& route = found->second;
  const std::optional<Area>& area = route.target ? route.target : route.source;
  require_sense(area && area->size() == referent(process.contents, cargo.content).size);
  route.content = cargo.content;
}

void add_link(Process& process, const Launch& launch, Reach reach) {
  for (const Id region : reach.regions) referent(process.memory, region);
  // A set is worked out only for a chain that runs, which then checks the same.
  if (reach.pointers != 0) {
    require_sense(reach.indirect.empty() && process.links.pointer_sets.contains(reach.pointers));
  } else {
    check_reached(process, launch, outline_of(reach));
  }
  require_sense(!process.links.reaches.contains(launch.place));
  process.links.reaches[launch.place] = std::move(reach);
}

bool add_link(Process& process, uint64_t place, const schema::Record& record) {
  Links& links = process.links;
  const bool is_open = links.chain_at(place) != nullptr;
  if (record.body_as_Wait() != nullptr) {
    links.waits.push_back(place);
  } else if (record.body_as_ChainBegin() != nullptr) {
    if (is_open) links.chains.back().end = place;
    links.chains.push_back({place});
  } else if (const auto* end = record.body_as_ChainEnd()) {
    require_sense(is_open);
    links.chains.back().end = place;
    links.chains.back().problem = flatbuffers::GetString(end->problem());
  } else if (const auto* holding = record.body_as_Holding()) {
    require_sense(referent(process.memory, holding->memory()).size ==
                  referent(process.contents, holding->content()).size);
    holding->UnPackTo(&links.holdings[place]);
  } else if (const auto* set = record.body_as_PointerSet()) {
    add_pointer_set(process, *set);
  } else {
    return false;
  }
  return true;
}

Snapshot outline_of(const Reach& reach) {
  Snapshot outline;
  for (const Id region : reach.regions) outline.inputs.regions.emplace_back(region, 0);
  outline.inputs.indirect = reach.indirect;
  for (const auto& caveat : reach.caveats)
    outline.inputs.caveats.push_back(std::make_unique<Caveat>(*caveat));
  return outline;
}

}  // namespace clc::format
