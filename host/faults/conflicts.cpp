#include "host/faults/conflicts.hpp"

#include <CL/cl.h>

#include "host/faults/access_history.hpp"

namespace clc::host {
namespace {

constexpr uint64_t kWorkForEachUse = 200;
constexpr uint64_t kLeastWorkAllowed = 100'000'000;

bool overlap(const Stretch& one, const Stretch& other) {
  return one.begin < other.end && other.begin < one.end;
}

class ConflictSearch {
 public:
  ConflictSearch(Subject& subject, const Allocations& wanted, const Footprints& footprints,
                 const std::function<void(const Conflict&)>& tell)
      : subject_(subject), reader_(subject, &wanted, footprints), tell_(tell) {}

  void visit(const Moment& now) {
    const std::vector<Use>& uses = reader_.uses_of(now.call);
    if (uses.empty()) return;
    const format::Transfer* const transfer = subject_.transfer_of(now.call);
    const bool is_map = transfer != nullptr && transfer->kind == format::TransferKind::kMap;
    const bool is_unmap = transfer != nullptr && transfer->kind == format::TransferKind::kUnmap;
    if (is_unmap) close_map(uses.front(), calls_[now.call].map);
    told_.clear();
    for (const Use& use : uses) {
      State& state = states_[use.bytes.allocation];
      if (use.is_undeclared) {
        tell_once({Conflict::Kind::kUndeclared, party_of(now, use), {}, use.bytes, use.is_certain});
        if (!use.is_certain) continue;
      }
      if (!now.is_in_doubt &&
          (is_after_free(state, now, use) || (!is_unmap && !use.frees && is_mapped(state, now, use, is_map))))
        continue;
      if (!now.is_in_doubt) find_unordered(state, now, use);
      if (use.frees) {
        state = {.free = now.call};
      } else {
        (use.writes ? state.writes : state.reads).add(use, {now.stamp, now.call, use.argument, use.launch});
      }
    }
    if (is_map) open_map(now.call, uses);
    allowed_work_ += kWorkForEachUse * uses.size();
    if (work_ > allowed_work_)
      throw TooTangled("too many of its commands use different parts of one allocation at once");
  }

 private:
  struct OpenMap {
    Stretch object;
    Stretch bytes;  // empty for a box with gaps
    bool writes = false;
    CallNumber call = 0;
    uint64_t count = 0;
  };
  using MapKey = std::tuple<uint64_t, uint64_t, uint64_t, uint64_t, bool>;
  struct State {
    AccessHistory reads;
    AccessHistory writes;
    std::map<MapKey, OpenMap> maps;
    CallNumber free = 0;
  };

  static Party party_of(const Moment& now, const Use& use) {
    return {now.call, use.launch, use.argument, use.writes, use.is_certain};
  }

  void tell_once(const Conflict& conflict) {
    if (told_.emplace(conflict.other.call, conflict.bytes.allocation, conflict.is_certain).second)
      tell_(conflict);
  }

  // A command that was enqueued before the free, and held back until after it.
  bool is_after_free(const State& state, const Moment& now, const Use& use) {
    if (state.free == 0) return false;
    if (now.call < state.free)
      tell_once({Conflict::Kind::kFreed,
                 party_of(now, use),
                 {state.free},
                 use.bytes,
                 use.is_certain || use.argument >= 0});
    return true;
  }

  // The specification forbids it for the whole of a memory object, whichever part is mapped.
  bool is_mapped(const State& state, const Moment& now, const Use& use, bool is_map) {
    work_ += is_map ? 0 : state.maps.size();
    for (const auto& [key, map] : state.maps) {
      if (is_map ? !map.writes || !use.writes || !overlap(map.bytes, use.bytes)
                 : (!map.writes && !use.writes) || !overlap(map.object, use.object))
        continue;
      const bool takes_object =
          use.argument >= 0 &&
          !format::is_pointer_memory(subject_.process.memory.at(use.bytes.allocation).kind);
      tell_once({Conflict::Kind::kMapped,
                 party_of(now, use),
                 {.call = map.call, .writes = map.writes},
                 use.bytes,
                 use.is_certain || (map.writes && takes_object)});
      return true;
    }
    return false;
  }

  void open_map(CallNumber call, const std::vector<Use>& uses) {
    const Use& first = uses.front();
    const format::Memory& allocation = subject_.process.memory.at(first.bytes.allocation);
    // The host may use that at any time.
    if (allocation.kind == format::MemoryKind::Svm && (allocation.flags & CL_MEM_SVM_FINE_GRAIN_BUFFER) != 0)
      return;
    const Stretch bytes = uses.size() == 1 && first.is_certain ? first.bytes : Stretch{0, 0, 0};
    const MapKey key{first.object.begin, first.object.end, bytes.begin, bytes.end, first.writes};
    ++states_[allocation.id]
          .maps.try_emplace(key, OpenMap{first.object, bytes, first.writes, call})
          .first->second.count;
    keys_[call] = key;
  }

  void close_map(const Use& use, CallNumber map) {
    const auto key = keys_.extract(map);
    auto& maps = states_[use.bytes.allocation].maps;
    if (const auto open = key ? maps.find(key.mapped()) : maps.end();
        open != maps.end() && --open->second.count == 0)
      maps.erase(open);
  }

  void find_unordered(State& state, const Moment& now, const Use& use) {
    for (AccessHistory* history : {&state.writes, use.writes ? &state.reads : nullptr}) {
      rivals_.clear();
      if (history != nullptr) history->find_rivals(use, now, rivals_, work_);
      std::ranges::sort(rivals_, std::greater(),
                        [](const auto& each) { return std::pair(each.is_certain, each.use.call); });
      for (const AccessHistory::Rival& rival : rivals_) {
        if (now.before.covers(rival.use.stamp)) continue;
        Conflict conflict{Conflict::Kind::kUnordered,
                          party_of(now, use),
                          {rival.use.call, rival.use.launch, rival.use.argument, history == &state.writes,
                           rival.is_certain},
                          rival.bytes,
                          use.is_certain && rival.is_certain};
        if (use.frees) {
          conflict.kind = Conflict::Kind::kFreed;
          conflict.is_certain |= rival.use.argument >= 0;
        }
        if (use.frees || conflict.own.call < conflict.other.call) std::swap(conflict.own, conflict.other);
        tell_once(conflict);
        // As if it were cured, so that one missing event is one finding.
        if (conflict.is_certain) now.before.add(rival.use.stamp);
      }
    }
  }

  Subject& subject_;
  const format::HostCallLog& calls_ = subject_.process.host_calls;
  UseReader reader_;
  const std::function<void(const Conflict&)>& tell_;
  std::unordered_map<format::Id, State> states_;
  std::unordered_map<CallNumber, MapKey> keys_;              // of open maps
  std::set<std::tuple<CallNumber, format::Id, bool>> told_;  // of the command at hand
  std::vector<AccessHistory::Rival> rivals_;
  uint64_t work_ = 0;
  uint64_t allowed_work_ = kLeastWorkAllowed;
};

}  // namespace

void find_conflicts(Subject& subject, const Allocations& wanted, const Footprints& footprints,
                    const std::function<void(const Conflict&)>& tell) {
  if (wanted.empty()) return;
  ConflictSearch search(subject, wanted, footprints, tell);
  walk_in_order(subject.process.host_calls, [&](const Moment& now) { search.visit(now); });
}

}  // namespace clc::host
