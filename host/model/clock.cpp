#include "host/model/clock.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace clc::host {
namespace {

constexpr uint32_t kLeafBits = 6;
constexpr uint32_t kBranchBits = 3;

using Node = std::shared_ptr<const void>;
using Leaf = std::array<uint32_t, 1 << kLeafBits>;
using Branch = std::array<Node, 1 << kBranchBits>;

template <typename Kind>
const Kind& as(const Node& node) {
  return *static_cast<const Kind*>(node.get());
}

uint64_t lanes_under(uint32_t height) { return uint64_t{1} << (kLeafBits + height * kBranchBits); }
size_t child_for(uint32_t lane, uint32_t height) {
  return lane / lanes_under(height - 1) % std::tuple_size_v<Branch>;
}

Node with_stamp(const Node& node, uint32_t height, Stamp stamp) {
  if (height == 0) {
    auto leaf = std::make_shared<Leaf>(node ? as<Leaf>(node) : Leaf());
    (*leaf)[stamp.lane % leaf->size()] = stamp.tick;
    return leaf;
  }
  auto branch = std::make_shared<Branch>(node ? as<Branch>(node) : Branch());
  Node& child = (*branch)[child_for(stamp.lane, height)];
  child = with_stamp(child, height - 1, stamp);
  return branch;
}

// The other's node where that will do, so that equal clocks come to share theirs.
template <typename Kind>
Node shared(Kind made, const Node& own, const Node& other) {
  return made == as<Kind>(other) ? other
         : made == as<Kind>(own) ? own
                                 : std::make_shared<Kind>(std::move(made));
}

Node joined(const Node& own, const Node& other, const Node& known, uint32_t height) {
  if (own == other || !own || !other) return other ? other : own;
  if (other == known) return own;
  if (height == 0) {
    Leaf leaf;
    std::ranges::transform(as<Leaf>(own), as<Leaf>(other), leaf.begin(),
                           [](uint32_t one, uint32_t two) { return std::max(one, two); });
    return shared(leaf, own, other);
  }
  Branch branch;
  for (size_t index = 0; index < branch.size(); ++index) {
    branch[index] = joined(as<Branch>(own)[index], as<Branch>(other)[index],
                           known ? as<Branch>(known)[index] : known, height - 1);
  }
  return shared(std::move(branch), own, other);
}

}  // namespace

uint32_t Clock::tick_in_tree(uint32_t lane) const {
  if (lane >= lanes_under(height_)) return 0;
  const Node* node = &root_;
  for (uint32_t height = height_; height > 0 && *node; --height)
    node = &as<Branch>(*node)[child_for(lane, height)];
  return *node ? as<Leaf>(*node)[lane % std::tuple_size_v<Leaf>] : 0;
}

void Clock::grow() {
  if (root_) root_ = std::make_shared<Branch>(Branch{root_});
  ++height_;
}

void Clock::put_in_tree(Stamp stamp) {
  if (stamp.tick <= tick_in_tree(stamp.lane)) return;
  while (stamp.lane >= lanes_under(height_)) grow();
  root_ = with_stamp(root_, height_, stamp);
}

void Clock::add(Stamp stamp) {
  if (covers(stamp)) return;
  latest_.tick == 0 || latest_.lane == stamp.lane ? void(latest_ = stamp) : put_in_tree(stamp);
}

void Clock::advance(Stamp stamp) {
  if (const Stamp former = std::exchange(latest_, stamp); former.lane != stamp.lane) put_in_tree(former);
}

void Clock::join(const Clock& other, const Clock& known) {
  if (other.root_ && other.root_ != root_) {
    Clock level = other;
    while (level.height_ < height_) level.grow();
    while (height_ < level.height_) grow();
    Clock known_level = known.height_ <= height_ ? known : Clock();
    while (known_level.height_ < height_) known_level.grow();
    root_ = joined(root_, level.root_, known_level.root_, height_);
  }
  add(other.latest_);
}

}  // namespace clc::host
