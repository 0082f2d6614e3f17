#pragma once

#include "replay/trail/gaps.hpp"

namespace clc::replay {

// Two histories of one work-item, and where the differences between them begin.
class Divergence {
 public:
  // A value that differs beyond rounding, while none that it was computed from does. Where one side alone has
  // the event, the other's is kNoIndex.
  struct Root {
    std::array<Index, 2> events{kNoIndex, kNoIndex};
    // On each side, a note of each edited statement that it comes through, or that it stands in. Two stand
    // for more.
    std::array<std::vector<Index>, 2> edits;
    Index upstream = kNoIndex;  // of the first side: where a small difference in its sources arose
    bool is_foreign = false;    // it is a load of what another work-item stored
    bool is_slight = false;     // it is within what approximations and their sources account for
  };

  Divergence(const History& first, const History& second);

  // Those that the values of some stores go back to, the earliest first.
  std::vector<Root> roots_of(const std::array<std::vector<Index>, 2>& stores);

  const std::array<const History*, 2> sides;
  const Alignment alignment;

 private:
  // For an event that cannot be compared: what lies behind it.
  struct Behind {
    bool has_gap = false;
    Index slight = kNoIndex;
    std::array<Index, 2> edits{kNoIndex, kNoIndex};
    Index others_edit = kNoIndex;  // a jump of the other side, for lack of which this side ran it
  };

  ValueGap gap_of(size_t side, Index event) const;
  std::vector<Index> causes_of(size_t side, Index event) const;
  bool is_edited(size_t side, Index note) const;
  Behind behind(size_t side, Index event) const;
  // Of the events from `first` on that the other side lacks: the note of an edited branch or jump.
  Index edited_jump(size_t side, Index first) const;
  void look_behind(size_t side);
  Index larger(Index one, Index other) const;
  Index origin_of(Index slight) const;
  std::optional<Root> as_root(std::array<Index, 2> events) const;
  std::vector<Root> search(const std::array<std::vector<Index>, 2>& stores) const;

  std::vector<ValueGap> gaps_;
  std::array<std::vector<Index>, 2> deciders_;              // the branch that took one side alone to an event
  std::array<std::vector<std::array<Index, 2>>, 2> jumps_;  // in its place, the edited one of each side
  std::array<std::vector<Behind>, 2> behind_;
};

}  // namespace clc::replay
