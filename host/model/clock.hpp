#pragma once

#include <cstdint>
#include <memory>

namespace clc::host {

// A command's place in a lane, which is a run of commands that each follow the one before. Ticks count
// from 1.
struct Stamp {
  uint32_t lane = 0;
  uint32_t tick = 0;
};

// A vector clock: for each lane, the last command that is known to be complete. A queue that runs out of
// order may need a lane for each command, so it is a tree whose copies share what they have in common.
class Clock {
 public:
  bool covers(Stamp stamp) const {
    return (stamp.lane == latest_.lane && stamp.tick <= latest_.tick) ||
           stamp.tick <= tick_in_tree(stamp.lane);
  }
  void add(Stamp stamp);
  // The same, for the lane that is likely to move next.
  void advance(Stamp stamp);
  // `known` is a clock that this one covers already: what `other` shares with it is not looked at.
  void join(const Clock& other, const Clock& known);
  void join(const Clock& other) { join(other, Clock()); }

 private:
  uint32_t tick_in_tree(uint32_t lane) const;
  void put_in_tree(Stamp stamp);
  void grow();

  std::shared_ptr<const void> root_;
  uint32_t height_ = 0;
  Stamp latest_;  // kept out of the tree, so that a queue in order never changes that
};

}  // namespace clc::host
