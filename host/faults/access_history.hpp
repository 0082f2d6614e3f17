#pragma once

#include "host/model/order.hpp"
#include "host/model/uses.hpp"

namespace clc::host {

struct PastUse {
  Stamp stamp;
  CallNumber call = 0;
  int argument = -1;
  const format::Launch* launch = nullptr;
};

// Uses of the same bytes. A later one stands for all before it in its lane.
class PastUses {
 public:
  void add(const PastUse& use);
  // The latest that is not complete by then, if any.
  const PastUse* find_unordered(const Moment& now);
  size_t size() const { return uses_.size(); }

 private:
  std::vector<PastUse> uses_;
  uint32_t prune_at_ = 8;
  // So many of the first are complete before that command.
  uint32_t vouched_ = 0;
  Stamp voucher_;
};

// All reads of one allocation, or all writes.
class AccessHistory {
 public:
  struct Rival {
    PastUse use;
    Stretch bytes;  // that both use
    bool is_certain = false;
  };

  void add(const Use& use, const PastUse& past);
  // A few of those that overlap and are not complete by then. Adds the entries that it looks at to `work`.
  void find_rivals(const Use& use, const Moment& now, std::vector<Rival>& into, uint64_t& work);

 private:
  using Key = std::tuple<uint64_t, uint64_t, bool>;  // begin, end, is_certain

  // By the bit width of their length, which bounds how far ahead of a stretch those that overlap it begin.
  std::map<int, std::map<Key, PastUses>> by_length_;
  PastUses all_;
};

}  // namespace clc::host
