#include "replay/trail/history.hpp"

#include <cstring>

#include "common/base/error.hpp"
#include "common/base/one_of.hpp"
#include "common/values/values.hpp"
#include "probe/runtime/trail.h"

namespace clc::replay {

using probe::Note;
using probe::NoteKind;

class History::Reader {
 public:
  explicit Reader(History& into) : into_(into), latest_(notes_.size(), kNoIndex) {}

  void read() {
    const std::vector<uint32_t>& entries = into_.trail.entries;
    for (size_t at = 0; at < entries.size();) {
      Event event{.note = entries[at++]};
      const Note* const note = event.note < notes_.size() ? &notes_[event.note] : nullptr;
      event.value = at + (note != nullptr && note->has_address() ? 2 : 0);
      if (note == nullptr || event.value + (note->size + 3) / 4 > entries.size())
        fail("the kernel has overwritten the recorded values");
      if (note->has_address()) event.address = entries[at] | uint64_t{entries[at + 1]} << 32;
      at = event.value + (note->size + 3) / 4;
      add(event, *note);
    }
  }

 private:
  struct Stored {
    uint64_t end = 0;
    Index event = 0;
  };

  void add(Event given, const Note& note) {
    const Index own = into_.events.size();
    const uint32_t* const value = into_.trail.entries.data() + given.value;
    while (scope_ != 0 && !is_within(note, into_.scopes[scope_].note)) scope_ = into_.scopes[scope_].parent;
    if (note.kind == NoteKind::kBarrier) barriers_ = value[0];
    if (note.kind == NoteKind::kRound) barriers_ = value[1];
    Event& event = into_.events.emplace_back(given);
    event.scope = scope_;
    event.barriers = barriers_;
    event.first_source = into_.sources_.size();

    add_sources(note.inputs, event.note);
    for (const probe::Inputs& argument : note.arguments) add_sources(argument, event.note);
    if (note.parameter && note.kind != NoteKind::kMemory && !note.function.empty())
      add_argument(*note.parameter);
    if (note.kind == NoteKind::kMemory) place_memory(event);
    if (note.has_address()) event.accessed = position_of(event.address, note.shape.space, note.name);
    if (note.lanes.size() == 1 && note.lanes[0].scalar == Scalar::kPointer)
      event.pointee =
          position_of(scalar_bits(Scalar::kPointer, into_.lane_of(own, 0)), note.pointee_space, "");
    if (note.kind == NoteKind::kLoad) add_stores_read(own);
    if (note.kind == NoteKind::kStore) keep_store(own);
    if (note.kind == NoteKind::kCall) call_ = own;
    if (is_one_of(note.kind, {NoteKind::kCall, NoteKind::kRound}))
      enter(own, note.kind == NoteKind::kRound ? value[0] : 0);
    if (note.variable) variables_[*note.variable] = own;
    latest_[event.note] = own;
  }

  bool is_within(const Note& note, Index outer) const {
    if (notes_[outer].kind == NoteKind::kCall) return notes_[outer].name == note.function;
    std::optional<uint32_t> loop = note.loop;
    while (loop && *loop != outer) loop = notes_[*loop].loop;
    return loop.has_value();
  }

  void enter(Index event, uint32_t round) {
    const Index note = into_.events[event].note;
    const Index own = into_.scopes.size();
    const Index first = round <= 1 ? first_rounds_[note] = own : first_rounds_[note];
    into_.scopes.push_back({scope_, note, into_.scopes[scope_].depth + 1, round, first});
    if (std::exchange(into_.scopes[first].rounds, round) + 1 < round)
      into_.first_gap = std::min(into_.first_gap, event);
    scope_ = own;
  }

  // A note that has not been passed since the last time is in a part that was not evaluated.
  void add_sources(const probe::Inputs& inputs, Index user) {
    for (const probe::Input& input : inputs) {
      const Index source = input.is_variable ? variables_.try_emplace(input.index, kNoIndex).first->second
                                             : latest_.at(input.index);
      const bool is_stale = !input.is_variable && latest_[user] != kNoIndex && source < latest_[user];
      into_.sources_.push_back(is_stale ? kNoIndex : source);
    }
  }

  void add_argument(uint32_t parameter) {
    if (call_ == kNoIndex) return;
    const std::vector<probe::Inputs>& arguments = into_.note_of(call_).arguments;
    size_t at = into_.events[call_].first_source;
    for (uint32_t earlier = 0; earlier < parameter; ++earlier) at += arguments.at(earlier).size();
    for (size_t count = arguments.at(parameter).size(); count > 0; --count)
      into_.sources_.push_back(Index{into_.sources_[at++]});
  }

  uint64_t extent_of(const Note& memory) const {
    return memory.shape.extent == 0 && memory.parameter ? into_.trail.extents.at(*memory.parameter)
                                                        : memory.shape.extent;
  }

  void place_memory(const Event& event) {
    into_.bases_[event.note] = event.address;
    std::erase(placed_, event.note);
    placed_.insert(placed_.begin(), event.note);
    const Note& note = notes_[event.note];
    if (note.pointee_space == CLC_PRIVATE)
      forget_stores(note.shape.space, event.address, event.address + extent_of(note));
  }

  // Variables take turns in the same place, and arguments may overlap.
  Position position_of(uint64_t address, uint32_t space, std::string_view spelling) const {
    Position found{kNoIndex, address};
    for (const Index memory : placed_) {
      const Note& note = notes_[memory];
      const uint64_t offset = address - into_.bases_.at(memory);
      if (note.shape.space != space || offset >= extent_of(note)) continue;
      if (found.memory == kNoIndex || (note.parameter && spelling.starts_with(note.name + "[")))
        found = {memory, offset};
      if (!note.parameter) break;
    }
    return found;
  }

  void add_stores_read(Index load) {
    Event& event = into_.events[load];
    const Note& note = into_.note_of(load);
    const std::map<uint64_t, Stored>& stores = stores_[note.shape.space];
    const bool is_shared = into_.is_shared(event.accessed);
    uint64_t covered = 0;
    for (auto each = first_reaching(stores, event.address);
         each != stores.end() && each->first < event.address + note.shape.extent; ++each) {
      if (is_shared && !has_lasted(each->second.event, load)) continue;
      into_.sources_.push_back(each->second.event);
      covered += std::min(each->second.end, event.address + note.shape.extent) -
                 std::max(each->first, event.address);
    }
    event.is_foreign = is_shared && covered < note.shape.extent;
  }

  // Behind a barrier, another work-item may have replaced it.
  bool has_lasted(Index store, Index load) const {
    const Event& stored = into_.events[store];
    const Event& loaded = into_.events[load];
    const uint32_t size = into_.note_of(load).size;
    if (into_.note_of(store).manner.involves_others) return false;
    return stored.barriers == loaded.barriers ||
           (stored.address == loaded.address && size > 0 && into_.note_of(store).size == size &&
            std::memcmp(into_.lane_of(store, 0), into_.lane_of(load, 0), size) == 0);
  }

  static std::map<uint64_t, Stored>::const_iterator first_reaching(const std::map<uint64_t, Stored>& stores,
                                                                   uint64_t address) {
    const auto after = stores.upper_bound(address);
    return after != stores.begin() && std::prev(after)->second.end > address ? std::prev(after) : after;
  }

  void forget_stores(uint32_t space, uint64_t begin, uint64_t end) {
    std::map<uint64_t, Stored>& stores = stores_[space];
    for (auto each = first_reaching(stores, begin); each != stores.end() && each->first < end;) {
      const auto [start, stored] = *each;
      each = stores.erase(each);
      if (start < begin) stores[start] = {begin, stored.event};
      if (stored.end > end) stores[end] = stored;
    }
  }

  void keep_store(Index store) {
    const uint64_t begin = into_.events[store].address;
    const probe::Shape& shape = into_.note_of(store).shape;
    forget_stores(shape.space, begin, begin + shape.extent);
    stores_[shape.space][begin] = {begin + shape.extent, store};
  }

  History& into_;
  const std::vector<Note>& notes_ = into_.trail.notes;
  std::vector<Index> latest_;  // by note
  std::map<uint32_t, Index> variables_;
  std::map<Index, Index> first_rounds_;
  std::map<uint32_t, std::map<uint64_t, Stored>> stores_;  // by space and address
  std::vector<Index> placed_;                              // notes of memory, the latest first
  Index scope_ = 0;
  Index call_ = kNoIndex;
  uint32_t barriers_ = 0;
};

History::History(Trail taken) : trail(std::move(taken)) { Reader(*this).read(); }

std::span<const Index> History::sources_of(Index event) const {
  const size_t end = event + 1 < events.size() ? events[event + 1].first_source : sources_.size();
  return std::span(sources_).subspan(events[event].first_source, end - events[event].first_source);
}

const std::byte* History::lane_of(Index event, size_t lane) const {
  return reinterpret_cast<const std::byte*>(&trail.entries[events[event].value]) +
         note_of(event).lanes[lane].offset;
}

double History::number_of(Index event, size_t lane) const {
  return scalar_as_double(note_of(event).lanes[lane].scalar, lane_of(event, lane));
}

std::vector<Index> History::stores_to(const Spot& spot) const {
  const bool is_pixel = spot.memory == kNoIndex;
  if (!is_pixel && !bases_.contains(spot.memory)) return {};
  const uint64_t begin = (is_pixel ? 0 : bases_.at(spot.memory)) + spot.offset;
  const uint32_t space = is_pixel ? uint32_t{CLC_IMAGE} : trail.notes[spot.memory].shape.space;
  std::vector<Index> stores;
  for (Index each = 0; each < events.size(); ++each) {
    const Note& note = note_of(each);
    const Event& event = events[each];
    if (note.kind != NoteKind::kStore || note.shape.space != space || event.barriers >= spot.barriers ||
        event.address >= begin + spot.size || event.address + note.shape.extent <= begin)
      continue;
    // A pixel's address does not say of which image.
    if (!is_pixel && !note.manner.involves_others && event.address <= begin &&
        event.address + note.shape.extent >= begin + spot.size)
      stores.clear();
    stores.push_back(each);
  }
  return stores;
}

bool History::is_shared(const Position& position) const {
  return position.memory != kNoIndex &&
         is_one_of<uint32_t>(trail.notes[position.memory].pointee_space, {CLC_GLOBAL, CLC_LOCAL});
}

Spot History::spot_of(Index load) const {
  const Event& event = events[load];
  return {"",          event.accessed.memory, event.accessed.offset, note_of(load).shape.extent,
          trail.group, event.barriers};
}

}  // namespace clc::replay
