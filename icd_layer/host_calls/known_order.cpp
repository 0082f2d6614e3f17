#include "icd_layer/host_calls/known_order.hpp"

namespace clc::layer {

KnownOrder::Placed KnownOrder::add_command(CallNumber number, const Queue& queue, Fence fence,
                                           std::vector<CommandRef>& waits) {
  QueueState& state = queues_[queue.id];
  state.is_in_order = queue.is_in_order();
  const bool is_after_queue = state.is_in_order || (fence != Fence::kNone && waits.empty());
  if (!is_after_queue && state.barrier.number != 0) waits.push_back(state.barrier);
  std::erase_if(waits, [&](const CommandRef& each) { return is_complete(each); });

  const bool is_behind_user_event =
      (is_after_queue && is_held(state.last)) ||
      std::ranges::any_of(waits, [&](const CommandRef& each) { return each.queue == 0 || is_held(each); });
  state.last = {number, queue.id, is_behind_user_event ? sets_ + 1 : 0};
  if (fence == Fence::kBarrier) state.barrier = state.last;
  if (!state.is_in_order || !waits.empty())
    state.pending.emplace_hint(state.pending.end(), number, Pending{waits, is_after_queue});
  return {state.last, is_after_queue};
}

CommandRef KnownOrder::add_user_event(CallNumber number) {
  unset_.insert(number);
  return {number};
}

void KnownOrder::note_set(const CommandRef& user_event) { sets_ += unset_.erase(user_event.number); }

CommandRef KnownOrder::last_of(Id queue) { return queues_[queue].last; }

bool KnownOrder::is_complete(const CommandRef& command) {
  if (command.queue == 0) return !unset_.contains(command.number);
  const QueueState& state = queues_[command.queue];
  return command.number <= std::max(complete_through_, state.complete_through) ||
         (!state.is_in_order && !state.pending.contains(command.number));
}

void KnownOrder::complete(const CommandRef& command, bool with_queue) {
  std::vector<CommandRef> left{command};
  while (!left.empty()) {
    const CommandRef each = left.back();
    left.pop_back();
    if (each.queue == 0) continue;
    QueueState& state = queues_[each.queue];
    auto& pending = state.pending;
    auto [first, end] = pending.equal_range(each.number);
    if (std::exchange(with_queue, false) || state.is_in_order ||
        (first != end && first->second.is_after_queue)) {
      state.complete_through = std::max(state.complete_through, each.number);
      first = pending.begin();
    }
    for (; first != end; first = pending.erase(first))
      std::ranges::copy(first->second.waits, std::back_inserter(left));
  }
}

void KnownOrder::complete_all(CallNumber through) {
  complete_through_ = through;
  queues_.clear();
}

const CommandRef* KnownOrder::find(cl_event event) const {
  const auto found = events_.find(event);
  return found != events_.end() ? &found->second.command : nullptr;
}

void KnownOrder::retain(cl_event event) {
  if (const auto found = events_.find(event); found != events_.end()) ++found->second.references;
}

void KnownOrder::release(cl_event event) {
  if (const auto found = events_.find(event); found != events_.end() && --found->second.references == 0)
    events_.erase(found);
}

}  // namespace clc::layer
