#include "host/model/order.hpp"

#include <queue>
#include <set>
#include <unordered_map>

namespace clc::host {
namespace {

using format::HostCallKind;
using format::HostCallRecord;

class OrderWalk {
 public:
  OrderWalk(const format::HostCallLog& calls, const std::function<void(const Moment&)>& visit)
      : calls_(calls),
        visit_(visit),
        waiters_(size_t{calls.size()} + 1),
        lane_of_(waiters_.size(), kNoLane) {}

  void run() {
    for (CallNumber number = 1; number <= calls_.size(); ++number) {
      const HostCallRecord& call = calls_[number];
      if ((call.flags & HostCallRecord::kIsBlocking) != 0) ++waiters_[number];
      if (!is_one_of(call.kind, {HostCallKind::kCommand, HostCallKind::kWait})) continue;
      for (const CallNumber waited : calls_.lists(number).waits) ++waiters_[waited];
    }
    for (CallNumber number = 1; number <= calls_.size(); ++number) take(calls_[number]);
  }

 private:
  static constexpr uint32_t kNoLane = UINT32_MAX;

  // A user event that is not set, or a command behind one.
  struct Held {
    Clock before;
    std::vector<CallNumber> awaited;
    size_t missing = 0;
    std::vector<CallNumber> dependants;
  };
  struct QueueState {
    Clock all;                     // its commands that are not held
    Clock last;                    // the clock that `all` took in last
    std::vector<CallNumber> held;  // since the last that follows all others
    uint32_t lane = kNoLane;
    bool is_listed = false;
  };
  struct Lane {
    uint32_t ticks = 0;
    format::Id queue = 0;
  };

  void take(const HostCallRecord& call) {
    switch (call.kind) {
      case HostCallKind::kCommand:
        add_command(call);
        if ((call.flags & HostCallRecord::kIsBlocking) != 0) learn(call.number);
        return;
      case HostCallKind::kUserEvent:
        return void(held_[call.number]);
      case HostCallKind::kSignal:
        for (const CallNumber event : calls_.lists(call.number).waits) release(event);
        return;
      case HostCallKind::kWait:
        return add_wait(call);
      case HostCallKind::kFree: {
        Clock before = host_;
        return visit_({call.number, {}, before});
      }
      default:
        return;
    }
  }

  void add_command(const HostCallRecord& call) {
    QueueState& queue = queues_[call.queue];
    Held own;
    const auto await = [&](CallNumber other) {
      const auto held = held_.find(other);
      if (held == held_.end()) return false;
      held->second.dependants.push_back(call.number);
      own.awaited.push_back(other);
      return true;
    };
    if ((call.flags & HostCallRecord::kAfterQueue) != 0) {
      own.before = queue.all;
      own.before.join(host_, queue.last);
      std::ranges::for_each(std::exchange(queue.held, {}), await);
    } else {
      own.before = host_;
    }
    for (const CallNumber waited : calls_.lists(call.number).waits) {
      await(waited) ? void(--waiters_[waited]) : join_end_of(waited, own.before);
    }
    own.missing = own.awaited.size();
    if (own.missing == 0) return run_command(call, own.before, false);
    queue.held.push_back(call.number);
    held_[call.number] = std::move(own);
  }

  void add_wait(const HostCallRecord& call) {
    for (const CallNumber waited : calls_.lists(call.number).waits) {
      if (call.queue != 0) {
        for (const CallNumber held : queues_[call.queue].held) {
          if (held <= waited) force(held);
        }
      }
      learn(waited);
    }
    if (call.queue != 0) learn_queue(queues_[call.queue]);
    if ((call.flags & HostCallRecord::kAfterEverything) == 0) return;
    std::vector<CallNumber> held;
    for (const auto& [number, each] : held_) held.push_back(number);
    for (const CallNumber number : held) force(number);
    for (QueueState* queue : std::exchange(changed_queues_, {})) {
      queue->is_listed = false;
      learn_queue(*queue);
    }
  }

  void learn(CallNumber command) {
    force(command);
    join_end_of(command, host_);
  }

  void learn_queue(QueueState& queue) {
    std::erase_if(queue.held, [&](CallNumber each) { return !held_.contains(each); });
    host_.join(queue.all);
    queue.all = queue.last = {};
  }

  void join_end_of(CallNumber command, Clock& into) {
    const auto end = ends_.find(command);
    if (end == ends_.end()) return;
    into.join(end->second);
    if (--waiters_[command] == 0) ends_.erase(end);
  }

  // A lane whose last command is complete by then. Another queue's is taken only if that seems done with it.
  uint32_t choose_lane(const HostCallRecord& call, const Clock& before) {
    const auto is_free = [&](uint32_t lane) {
      return lane != kNoLane && lanes_[lane].queue == call.queue && before.covers({lane, lanes_[lane].ticks});
    };
    if (const uint32_t last = queues_[call.queue].lane; is_free(last)) return last;
    for (const CallNumber waited : calls_.lists(call.number).waits) {
      if (is_free(lane_of_[waited])) return lane_of_[waited];
    }
    if (!lanes_.empty()) {
      const uint32_t lane = next_to_reuse_++ % lanes_.size();
      if (const Stamp last{lane, lanes_[lane].ticks}; host_.covers(last) && before.covers(last)) return lane;
    }
    lanes_.emplace_back();
    return lanes_.size() - 1;
  }

  void run_command(const HostCallRecord& call, Clock& clock, bool is_in_doubt) {
    const uint32_t lane = choose_lane(call, clock);
    QueueState& queue = queues_[call.queue];
    queue.lane = lane_of_[call.number] = lane;
    lanes_[lane].queue = call.queue;
    const Stamp stamp{lane, ++lanes_[lane].ticks};
    clock.advance(stamp);
    visit_({call.number, stamp, clock, is_in_doubt});
    queue.all.advance(stamp);
    queue.all.join(clock, queue.last);
    queue.last = clock;
    if (!std::exchange(queue.is_listed, true)) changed_queues_.push_back(&queue);
    if (waiters_[call.number] > 0) ends_[call.number] = clock;
  }

  // Runs a held command or sets a user event, and then all that waited for nothing else.
  void release(CallNumber first, bool is_in_doubt = false) {
    std::priority_queue<CallNumber, std::vector<CallNumber>, std::greater<>> ready;
    for (ready.push(first); !ready.empty();) {
      auto entry = held_.extract(ready.top());
      ready.pop();
      if (!entry) continue;
      Held& own = entry.mapped();
      const HostCallRecord& call = calls_[entry.key()];
      call.kind == HostCallKind::kCommand ? run_command(call, own.before, is_in_doubt)
                                          : void(own.before = host_);
      for (const CallNumber number : own.dependants) {
        const auto dependant = held_.find(number);
        if (dependant == held_.end()) continue;
        dependant->second.before.join(own.before);
        if (--dependant->second.missing == 0) ready.push(number);
      }
    }
  }

  // It has run, whatever it seemed to wait for.
  void force(CallNumber command) {
    if (held_.empty()) return;
    std::set<CallNumber> ahead;
    for (std::vector left{command}; !left.empty();) {
      const auto held = held_.find(left.back());
      left.pop_back();
      if (held != held_.end() && calls_[held->first].kind == HostCallKind::kCommand &&
          ahead.insert(held->first).second)
        std::ranges::copy(held->second.awaited, std::back_inserter(left));
    }
    for (const CallNumber number : ahead) release(number, true);
  }

  const format::HostCallLog& calls_;
  const std::function<void(const Moment&)>& visit_;
  Clock host_;
  std::vector<uint32_t> waiters_;  // that are yet to come, for each call
  std::vector<uint32_t> lane_of_;
  std::unordered_map<CallNumber, Clock> ends_;  // only while it has waiters
  std::unordered_map<CallNumber, Held> held_;
  std::unordered_map<format::Id, QueueState> queues_;
  std::vector<QueueState*> changed_queues_;
  std::vector<Lane> lanes_;
  size_t next_to_reuse_ = 0;
};

}  // namespace

void walk_in_order(const format::HostCallLog& calls, const std::function<void(const Moment&)>& visit) {
  OrderWalk(calls, visit).run();
}

}  // namespace clc::host
