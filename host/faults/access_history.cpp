#include "host/faults/access_history.hpp"

#include <bit>

namespace clc::host {

void PastUses::add(const PastUse& use) {
  if (!uses_.empty() && uses_.back().stamp.lane == use.stamp.lane) uses_.pop_back();
  vouched_ = std::min<size_t>(vouched_, uses_.size());
  uses_.push_back(use);
  if (uses_.size() < prune_at_) return;
  std::unordered_map<uint32_t, uint32_t> latest;
  for (const PastUse& each : uses_) latest[each.stamp.lane] = each.stamp.tick;
  std::erase_if(uses_, [&](const PastUse& each) { return latest[each.stamp.lane] != each.stamp.tick; });
  prune_at_ = 2 * uses_.size() + 8;
  vouched_ = 0;
}

const PastUse* PastUses::find_unordered(const Moment& now) {
  const size_t known = now.before.covers(voucher_) ? vouched_ : 0;
  for (size_t index = uses_.size(); index-- > known;) {
    if (!now.before.covers(uses_[index].stamp)) return &uses_[index];
  }
  // A free has no stamp, and an early voucher serves more commands than a late one.
  if (now.stamp.tick != 0 && uses_.size() - known > 1) {
    vouched_ = uses_.size();
    voucher_ = now.stamp;
  }
  return nullptr;
}

void AccessHistory::add(const Use& use, const PastUse& past) {
  const auto& [allocation, begin, end] = use.bytes;
  by_length_[static_cast<int>(std::bit_width(end - begin))][{begin, end, use.is_certain}].add(past);
  all_.add(past);
}

void AccessHistory::find_rivals(const Use& use, const Moment& now, std::vector<Rival>& into, uint64_t& work) {
  constexpr size_t kMostRivals = 8;
  const auto& [allocation, begin, end] = use.bytes;
  size_t looked_at = 0;
  for (auto& [bits, entries] : by_length_) {
    const uint64_t longest = UINT64_MAX >> (64 - bits);
    for (auto entry = entries.lower_bound({begin - std::min(begin, longest - 1), 0, false});
         entry != entries.end() && std::get<0>(entry->first) < end; ++work) {
      // By now it costs no more to ask whether any use at all is unordered.
      if (++looked_at == all_.size() + 2 && all_.find_unordered(now) == nullptr) return;
      const auto [own_begin, own_end, is_certain] = entry->first;
      const PastUse* const rival = own_end > begin ? entry->second.find_unordered(now) : nullptr;
      if (rival != nullptr) {
        into.push_back(
            {*rival, {allocation, std::max(begin, own_begin), std::min(end, own_end)}, is_certain});
        if (into.size() >= kMostRivals) return;
      }
      // Whatever is unordered with those is so with this write too.
      const bool is_outdated = rival == nullptr && use.writes && now.stamp.tick != 0 &&
                               (use.is_certain || !is_certain) && begin <= own_begin && own_end <= end;
      entry = is_outdated ? entries.erase(entry) : std::next(entry);
    }
  }
}

}  // namespace clc::host
