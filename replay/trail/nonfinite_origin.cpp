#include "replay/trail/nonfinite_origin.hpp"

#include <cmath>
#include <set>

namespace clc::replay {
namespace {

// A number, or all of a value that the trail does not hold.
using Number = std::pair<Index, size_t>;

void add_nonfinite(const History& history, Index event, std::optional<size_t> only,
                   std::vector<Number>& into) {
  const size_t lanes = history.note_of(event).lanes.size();
  if (lanes == 0) into.emplace_back(event, 0);
  for (size_t lane = 0; lane < lanes; ++lane) {
    if (only.value_or(lane) == lane && !std::isfinite(history.number_of(event, lane)))
      into.emplace_back(event, lane);
  }
}

}  // namespace

bool holds_nonfinite(const History& history, Index event) {
  std::vector<Number> numbers;
  if (!history.note_of(event).lanes.empty()) add_nonfinite(history, event, std::nullopt, numbers);
  return !numbers.empty();
}

NonfiniteOrigins nonfinite_origins(const History& history, std::span<const Index> values) {
  std::vector<Number> open;
  for (const Index value : values) add_nonfinite(history, value, std::nullopt, open);
  std::set<Number> seen;
  std::set<Index> operations;
  std::set<Index> foreign_loads;
  while (!open.empty()) {
    const auto [event, lane] = open.back();
    open.pop_back();
    if (!seen.emplace(event, lane).second) continue;
    const probe::Note& note = history.note_of(event);
    const bool is_operation = note.kind == probe::NoteKind::kOperation;
    const size_t before = open.size();
    bool knows_all = true;
    for (const Index source : history.sources_of(event)) {
      knows_all &= source != kNoIndex;
      if (source == kNoIndex) continue;
      // Only an operation is sure to keep its lanes in their places, but a copy of all of them mostly does.
      const bool keeps_lane = note.manner.is_lanewise && !note.lanes.empty() &&
                              history.note_of(source).lanes.size() == note.lanes.size() &&
                              (is_operation || !std::isfinite(history.number_of(source, lane)));
      add_nonfinite(history, source, keeps_lane ? std::optional(lane) : std::nullopt, open);
    }
    if (history.events[event].is_foreign) foreign_loads.insert(event);
    if (is_operation && knows_all && open.size() == before && !note.manner.reads_image &&
        !note.manner.involves_others)
      operations.insert(event);
  }
  return {{operations.begin(), operations.end()}, {foreign_loads.begin(), foreign_loads.end()}};
}

}  // namespace clc::replay
