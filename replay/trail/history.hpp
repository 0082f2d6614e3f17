#pragma once

#include <algorithm>
#include <map>
#include <span>

#include "replay/engine/trail.hpp"

namespace clc::replay {

// Of an event, a note or a scope.
using Index = uint32_t;
constexpr Index kNoIndex = UINT32_MAX;

// A byte of an array, a struct or an argument's memory.
struct Position {
  Index memory = kNoIndex;  // its note
  uint64_t offset = 0;      // without one, the address
};

// One time that a work-item passed a note.
struct Event {
  Index note = 0;
  Index scope = 0;
  uint32_t barriers = 0;  // that it had passed
  uint32_t value = 0;     // its place in the trail's entries
  uint32_t first_source = 0;
  bool is_foreign = false;  // a load of shared memory, which has no store of its own to go by
  uint64_t address = 0;
  Position accessed;
  Position pointee;  // where its value is a pointer
};

// A call, or a round of a loop.
struct Scope {
  Index parent = 0;
  Index note = kNoIndex;
  uint32_t depth = 0;
  uint32_t round = 0;
  Index first = 0;      // the scope of the loop's first round
  uint32_t rounds = 0;  // of the loop, in that first scope
};

// A trail, read: what one work-item did, and what each value came from.
class History {
 public:
  // Throws Error if the entries do not fit the notes.
  explicit History(Trail taken);

  const probe::Note& note_of(Index event) const { return trail.notes[events[event].note]; }
  // One for each of the note's inputs, or kNoIndex; and then for a load, the stores that it reads.
  std::span<const Index> sources_of(Index event) const;
  const std::byte* lane_of(Index event, size_t lane) const;
  double number_of(Index event, size_t lane) const;
  // Those that decide what the bytes hold.
  std::vector<Index> stores_to(const Spot& spot) const;
  // Whether other work-items can reach it.
  bool is_shared(const Position& position) const;
  // What a load of shared memory reads, with the stores that can have put it there.
  Spot spot_of(Index load) const;

  Trail trail;
  std::vector<Event> events;
  std::vector<Scope> scopes{1};
  Index first_gap = kNoIndex;  // the first event after rounds that the trail had no room for

 private:
  class Reader;

  std::vector<Index> sources_;
  std::map<Index, uint64_t> bases_;  // of memory, by its note
};

}  // namespace clc::replay
