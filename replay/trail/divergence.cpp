#include "replay/trail/divergence.hpp"

#include "common/base/one_of.hpp"

namespace clc::replay {

using probe::NoteKind;

Divergence::Divergence(const History& first, const History& second)
    : sides{&first, &second}, alignment(first, second) {}

ValueGap Divergence::gap_of(size_t side, Index event) const {
  const Index own = side == 0 ? event : alignment.events[1][event];
  return own == kNoIndex ? ValueGap::kUnknown : gaps_[own];
}

std::vector<Index> Divergence::causes_of(size_t side, Index event) const {
  const std::span<const Index> sources = sides[side]->sources_of(event);
  std::vector<Index> causes(sources.begin(), sources.end());
  causes.push_back(deciders_[side][event]);
  std::erase(causes, kNoIndex);
  return causes;
}

bool Divergence::is_edited(size_t side, Index note) const {
  const Index partner = alignment.notes[side][note];
  const probe::Note& own = sides[side]->trail.notes[note];
  // A parameter has no statement of its own.
  return !own.parameter && (partner == kNoIndex || sides[1 - side]->trail.notes[partner].code != own.code);
}

// Of two events that differ by rounding.
Index Divergence::larger(Index one, Index other) const {
  if (one == kNoIndex || other == kNoIndex) return std::min(one, other);
  const auto size = [&](Index event) {
    return ulps_between(*sides[0], event, *sides[1], alignment.events[0][event]);
  };
  return size(other) > size(one) ? other : one;
}

Divergence::Behind Divergence::behind(size_t side, Index event) const {
  Behind found;
  const std::vector<probe::Note>& notes = sides[side]->trail.notes;
  const auto add_edit = [&](Index note) {
    if (note == kNoIndex) return;
    for (Index& kept : found.edits) {
      if (kept == kNoIndex) kept = note;
      if (notes[kept].statement == notes[note].statement) return;
    }
  };
  // An argument is written in its call.
  const Event& own = sides[side]->events[event];
  const Index written =
      notes[own.note].parameter && own.scope != 0 ? sides[side]->scopes[own.scope].note : own.note;
  if (is_edited(side, written)) {
    add_edit(written);
  } else if (alignment.events[side][event] == kNoIndex) {
    add_edit(jumps_[side][event][side]);
    found.others_edit = jumps_[side][event][1 - side];
  }
  for (const Index cause : causes_of(side, event)) {
    const ValueGap gap = gap_of(side, cause);
    found.has_gap |= gap == ValueGap::kBeyond;
    if (gap == ValueGap::kRounding)
      found.slight = larger(found.slight, side == 0 ? cause : alignment.events[1][cause]);
    if (gap != ValueGap::kUnknown) continue;
    const Behind& further = behind_[side][cause];
    found.has_gap |= further.has_gap;
    found.slight = larger(found.slight, further.slight);
    found.others_edit = std::min(found.others_edit, further.others_edit);
    std::ranges::for_each(further.edits, add_edit);
  }
  return found;
}

Index Divergence::origin_of(Index slight) const {
  for (Index earlier = slight; earlier != kNoIndex; earlier = behind(0, slight).slight) slight = earlier;
  return slight;
}

std::optional<Divergence::Root> Divergence::as_root(std::array<Index, 2> events) const {
  Root root{events};
  std::array<Index, 2> jumps{kNoIndex, kNoIndex};
  for (const size_t side : {0, 1}) {
    if (events[side] == kNoIndex) continue;
    const Behind found = behind(side, events[side]);
    if (found.has_gap) return std::nullopt;
    std::ranges::remove_copy(found.edits, std::back_inserter(root.edits[side]), kNoIndex);
    jumps[1 - side] = found.others_edit;
    root.upstream = larger(root.upstream, found.slight);
    root.is_foreign |= sides[side]->events[events[side]].is_foreign;
  }
  for (const size_t side : {0, 1}) {
    if (root.edits[side].empty() && jumps[side] != kNoIndex) root.edits[side].push_back(jumps[side]);
  }
  root.upstream = origin_of(root.upstream);
  root.is_foreign &= events[0] != kNoIndex && events[1] != kNoIndex &&
                     !sides[0]->note_of(events[0]).manner.involves_others &&
                     !differ_in_place(*sides[0], sides[0]->events[events[0]].accessed, *sides[1],
                                      sides[1]->events[events[1]].accessed, alignment);
  return root;
}

std::vector<Divergence::Root> Divergence::search(const std::array<std::vector<Index>, 2>& stores) const {
  std::vector<Root> roots;
  std::vector<std::pair<size_t, Index>> open;
  for (const size_t side : {0, 1}) {
    for (const Index store : stores[side]) {
      open.emplace_back(side, store);
      // One that has no value to compare may still be all that differs.
      if (gap_of(side, store) != ValueGap::kUnknown ||
          std::min(behind_[side][store].edits[0], behind_[side][store].others_edit) == kNoIndex)
        continue;
      const Index partner = alignment.events[side][store];
      if (const std::optional<Root> root =
              as_root({side == 0 ? store : partner, side == 0 ? partner : store}))
        roots.push_back(*root);
    }
  }
  std::array seen{std::vector<bool>(sides[0]->events.size()), std::vector<bool>(sides[1]->events.size())};
  while (!open.empty()) {
    const auto [side, event] = open.back();
    open.pop_back();
    const ValueGap gap = gap_of(side, event);
    if (seen[side][event] ||
        (gap == ValueGap::kUnknown ? !behind_[side][event].has_gap : gap != ValueGap::kBeyond))
      continue;
    seen[side][event] = true;
    for (const Index cause : causes_of(side, event)) open.emplace_back(side, cause);
    if (gap == ValueGap::kUnknown) continue;
    const Index partner = alignment.events[side][event];
    open.emplace_back(1 - side, partner);
    if (const std::optional<Root> root = side == 0 ? as_root({event, partner}) : std::nullopt)
      roots.push_back(*root);
  }
  std::ranges::sort(roots, {}, &Root::events);
  return roots;
}

Index Divergence::edited_jump(size_t side, Index first) const {
  const std::vector<Event>& events = sides[side]->events;
  for (Index event = first; event < events.size() && alignment.events[side][event] == kNoIndex; ++event) {
    if (is_one_of(sides[side]->note_of(event).kind,
                  {NoteKind::kBranch, NoteKind::kLine, NoteKind::kReturn}) &&
        is_edited(side, events[event].note))
      return events[event].note;
  }
  return kNoIndex;
}

void Divergence::look_behind(size_t side) {
  const size_t count = sides[side]->events.size();
  deciders_[side].assign(count, kNoIndex);
  jumps_[side].assign(count, {kNoIndex, kNoIndex});
  behind_[side].assign(count, {});
  for (Index event = 0; event < count; ++event) {
    const Index before = event > 0 ? alignment.events[side][event - 1] : kNoIndex;
    if (alignment.events[side][event] == kNoIndex && before != kNoIndex) {
      if (sides[side]->note_of(event - 1).kind == NoteKind::kBranch &&
          gap_of(side, event - 1) == ValueGap::kBeyond)
        deciders_[side][event] = event - 1;
      jumps_[side][event][side] = edited_jump(side, event);
      jumps_[side][event][1 - side] = edited_jump(1 - side, before + 1);
    } else if (alignment.events[side][event] == kNoIndex && event > 0) {
      deciders_[side][event] = deciders_[side][event - 1];
      jumps_[side][event] = jumps_[side][event - 1];
    }
    if (gap_of(side, event) == ValueGap::kUnknown) behind_[side][event] = behind(side, event);
  }
}

std::vector<Divergence::Root> Divergence::roots_of(const std::array<std::vector<Index>, 2>& stores) {
  for (const Leniency leniency : {Leniency::kCarried, Leniency::kOwn, Leniency::kNone}) {
    gaps_ = gaps_between(*sides[0], *sides[1], alignment, leniency);
    for (const size_t side : {0, 1}) look_behind(side);
    std::vector<Root> roots = search(stores);
    for (Root& root : roots) root.is_slight = leniency != Leniency::kCarried;
    if (!roots.empty()) return roots;
  }
  return {};
}

}  // namespace clc::replay
