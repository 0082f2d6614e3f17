#include "replay/trail/alignment.hpp"

#include <functional>
#include <numeric>
#include <unordered_map>

#include "common/base/common_subsequence.hpp"
#include "common/base/fmt.hpp"
#include "common/base/hash.hpp"

namespace clc::replay {
namespace {

using probe::Note;
using probe::NoteKind;

// From the strictest way to tell that two notes correspond.
enum class Likeness : uint8_t { kStatement, kName, kKind };

uint64_t signature_of(const Note& note, Likeness likeness) {
  std::string name = likeness == Likeness::kKind ? "" : note.name;
  // An access goes by its array, whatever became of its index.
  if (likeness == Likeness::kName && note.has_address()) name = name.substr(0, name.find('['));
  return hash64(bytes_of(fmt::format("{} {} {}", static_cast<int>(note.kind), name,
                                     likeness == Likeness::kStatement ? note.code : 0)));
}

class NotePairer {
 public:
  NotePairer(const std::vector<Note>& first, const std::vector<Note>& second) : notes_{&first, &second} {
    std::array<std::vector<Index>, 2> all;
    for (const size_t side : {0, 1}) {
      partners[side].resize(notes_[side]->size(), kNoIndex);
      all[side].resize(notes_[side]->size());
      std::iota(all[side].begin(), all[side].end(), 0);
    }
    pair_up(all, Likeness::kStatement);
  }

  std::array<std::vector<Index>, 2> partners;

 private:
  void pair_up(const std::array<std::vector<Index>, 2>& open, Likeness likeness) {
    std::array<std::vector<uint64_t>, 2> signatures;
    for (const size_t side : {0, 1}) {
      for (const Index note : open[side])
        signatures[side].push_back(signature_of((*notes_[side])[note], likeness));
    }
    // Only where things were renamed, and nothing else changed.
    if (likeness == Likeness::kKind && signatures[0] != signatures[1]) return;
    std::vector<IndexPair> pairs = common_subsequence(signatures[0], signatures[1]);
    for (const auto& [first, second] : pairs) join(open[0][first], open[1][second]);
    if (likeness == Likeness::kKind) return;
    if (likeness == Likeness::kStatement) pair_moved(open, signatures);
    pairs.emplace_back(open[0].size(), open[1].size());
    IndexPair next;
    for (const IndexPair& pair : pairs) {
      const std::array gap{left_among(0, std::span(open[0]).subspan(next.first, pair.first - next.first)),
                           left_among(1, std::span(open[1]).subspan(next.second, pair.second - next.second))};
      if (!gap[0].empty() && !gap[1].empty())
        pair_up(gap, likeness == Likeness::kStatement ? Likeness::kName : Likeness::kKind);
      next = {pair.first + 1, pair.second + 1};
    }
  }

  // Statements that stand in another order.
  void pair_moved(const std::array<std::vector<Index>, 2>& open,
                  const std::array<std::vector<uint64_t>, 2>& signatures) {
    std::multimap<uint64_t, Index> left;
    for (const Index note : open[1]) {
      if (partners[1][note] == kNoIndex) left.emplace(signatures[1][note], note);
    }
    for (const Index note : open[0]) {
      const auto found = left.lower_bound(signatures[0][note]);
      if (partners[0][note] != kNoIndex || found == left.end() || found->first != signatures[0][note])
        continue;
      join(note, found->second);
      left.erase(found);
    }
  }

  // Within a statement that was edited, nothing says which operation became which.
  std::vector<Index> left_among(size_t side, std::span<const Index> notes) const {
    std::vector<Index> left;
    std::ranges::copy_if(notes, std::back_inserter(left), [&](Index each) {
      const NoteKind kind = (*notes_[side])[each].kind;
      return partners[side][each] == kNoIndex && kind != NoteKind::kOperation && kind != NoteKind::kOperand;
    });
    return left;
  }

  void join(Index first, Index second) {
    partners[0][first] = second;
    partners[1][second] = first;
  }

  const std::array<const std::vector<Note>*, 2> notes_;
};

// Equal for corresponding events. `common` numbers each note alike on both sides.
std::vector<uint64_t> keys_of(const History& history, const std::function<uint64_t(Index)>& common) {
  const auto mixed = [](std::array<uint64_t, 3> parts) { return hash64(std::as_bytes(std::span(parts))); };
  std::vector<uint64_t> scopes{0};
  for (const Scope& scope : std::span(history.scopes).subspan(1))
    scopes.push_back(mixed({scopes[scope.parent], common(scope.note), scope.round}));
  // Only a goto, or the rounds of a loop themselves, pass a note twice in one scope.
  std::unordered_map<uint64_t, uint32_t> times;
  std::vector<uint64_t> keys;
  keys.reserve(history.events.size());
  for (const Event& event : history.events) {
    const uint64_t place = mixed({scopes[event.scope], common(event.note)});
    keys.push_back(place + times[place]++);
  }
  return keys;
}

}  // namespace

Alignment::Alignment(const History& first, const History& second)
    : notes(NotePairer(first.trail.notes, second.trail.notes).partners),
      events{std::vector(first.events.size(), kNoIndex), std::vector(second.events.size(), kNoIndex)} {
  std::unordered_map<uint64_t, Index> by_key;
  for (const uint64_t key : keys_of(first, [](Index note) { return note; }))
    by_key.emplace(key, by_key.size());
  const std::vector<uint64_t> keys = keys_of(
      second, [&](Index note) { return notes[1][note] != kNoIndex ? notes[1][note] : ~uint64_t{note}; });
  for (Index event = 0; event < keys.size(); ++event) {
    if (const auto found = by_key.find(keys[event]); found != by_key.end()) {
      events[1][event] = found->second;
      events[0][found->second] = event;
    }
  }
}

}  // namespace clc::replay
