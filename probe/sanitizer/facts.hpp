#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <utility>
#include <vector>

namespace clc::probe {

// Regions that one pointer may stand for, by number. They share one layout of their shadows, so that each
// access knows it.
using Family = int;
constexpr Family kNoFamily = -1;

struct Usage {
  bool is_read = false;  // in memory that work-items share, as are the next two
  bool is_written = false;
  bool has_atomics = false;
  bool has_marks = false;
  bool has_escaped = false;  // into memory, or into a number
  uint64_t granule = 16;     // bytes

  bool operator==(const Usage&) const = default;
};

// What is known of a whole kernel. A function is written by what is known so far, and may add to it; all are
// written again until none does. So no analysis of its own must agree with the writing.
class Facts {
 public:
  enum Flag : uint8_t {
    kFollowsUntraced,
    kHasFence,
    kReleases,
    kAcquires,
    kHasSubGroupBarrier,
    kRecordsBranches,

    kUsesAtomics
  };

  // Of what a pointer variable, a function's result or an expression points to.
  Family pointees_of(const void* node) { return family({node, false}); }
  Family memory_of(const void* variable) { return family({variable, true}); }
  Family untraced() { return pointees_of(nullptr); }

  void unite(Family one, Family other);
  bool are_one(Family one, Family other) { return one != kNoFamily && root(one) == root(other); }
  Usage usage(Family family) { return family == kNoFamily ? Usage() : usages_[root(family)]; }
  void note(Family family, const Usage& more);

  // Of a variable that is no memory, or of a function's result.
  bool may_be_undefined(const void* node) const { return undefined_.contains(node); }
  void note_undefined(const void* node) { has_grown_ |= undefined_.insert(node).second; }

  bool has(Flag flag) const { return flags_.contains(flag); }
  void note(Flag flag) { has_grown_ |= flags_.insert(flag).second; }

  // Since the last call.
  bool take_growth() { return std::exchange(has_grown_, false); }

 private:
  Family family(std::pair<const void*, bool> key);
  Family root(Family family);

  std::map<std::pair<const void*, bool>, Family> families_;
  std::vector<Family> parents_;
  std::vector<Usage> usages_;
  std::set<const void*> undefined_;
  std::set<Flag> flags_;
  bool has_grown_ = true;
};

}  // namespace clc::probe
