#pragma once

#include "inspect/diff/pair_result.hpp"
#include "inspect/diff/side.hpp"

namespace clc::inspect {

// Makes b's pointers a's, where both point to the same place. `offset` is where the bytes stand in memory.
void hide_addresses(const Side& a_side, const Launch& a_launch, const Side& b_side, const Launch& b_launch,
                    uint64_t offset, ByteView a, std::span<std::byte> b);

// Compares the snapshots of two processes' launches. They are to be given in order, since it remembers what
// the allocations held before anything defined them.
class MemoryComparer {
 public:
  MemoryComparer(const Side& a, const Side& b, const Rules& rules) : a_(a), b_(b), rules_(rules) {}

  // The arguments are typed alike. `with_details` asks for heat maps.
  void compare_snapshots(const Launch& a, std::span<const TypedArgument> a_arguments, const Launch& b,
                         std::span<const TypedArgument> b_arguments, bool with_details, PairResult& result);

 private:
  struct Counterparts {
    const MemoryRange& a;
    const MemoryRange& b;
    Standard standard;
    bool may_be_undefined = false;
    bool may_be_the_hosts = false;  // in some part, which the capture does not name

    std::pair<Id, Id> allocations() const { return {a.memory->allocation, b.memory->allocation}; }
  };

  // A region as it was when it was first seen with undefined bytes.
  struct Leftovers {
    uint64_t offset = 0;  // in the allocation
    StoredBytes a;
    StoredBytes b;
  };

  // By allocation, the launches that last did something to it.
  using Marks = std::map<std::pair<Id, Id>, std::pair<const Launch*, const Launch*>>;
  void mark(Marks& marks, const Counterparts& pair) const {
    marks[pair.allocations()] = {a_launch_, b_launch_};
  }
  // A mark lasts until the host writes there.
  bool has_mark(const Marks& marks, const Counterparts& pair) const;

  void compare_inputs(const Counterparts& pair, std::vector<Difference>& found);
  void compare_results(const Counterparts& pair, std::vector<Difference>& found);
  void remember_leftovers(const Counterparts& pair);
  PieceEditor hiding(const Counterparts& pair, const StoredBytes& a_earlier, const StoredBytes& b_earlier,
                     bool& has_hidden) const;
  Difference difference_in(Difference::Cause cause, const Counterparts& pair, const Comparison& found,
                           const RangePair& both) const;
  bool runs_alike() const;

  const Side& a_;
  const Side& b_;
  const Rules& rules_;
  std::map<std::pair<Id, Id>, Leftovers> leftovers_;  // by allocation
  Marks written_;                                     // by a kernel
  Marks scheduled_;  // whose contents follow from the turns that work-items took

  const Launch* a_launch_ = nullptr;
  const Launch* b_launch_ = nullptr;
  std::vector<const Counterparts*> padded_inputs_;  // that differ only in a fourth lane which nothing has set
  std::vector<Difference> suspects_;  // inputs that count only if nothing else explains a result
  bool with_details_ = false;
  PairResult* result_ = nullptr;
};

}  // namespace clc::inspect
