// How a queue finds out which of its commands have ended, and records them.
#include <algorithm>
#include <chrono>
#include <vector>

#include "icd_layer/core/errands.hpp"
#include "icd_layer/objects/queue_lists.hpp"

namespace clc::layer {

size_t Queue::count_pending() const {
  return pending_.size() + (out_of_order_sequels_ ? out_of_order_sequels_->size() : 0);
}

size_t Queue::collect(Search search, Waited waited) {
  if (in_flight_.load(std::memory_order_acquire) == 0 ||
      is_collecting_.exchange(true, std::memory_order_acquire))
    return 0;
  const NoCancellation no_cancellation;
  std::unique_lock lock(mutex_);
  for (Pending& arrival : arrivals_) {
    const bool is_apart = arrival.watch.sequel && !is_in_order();
    if (is_apart && !out_of_order_sequels_) out_of_order_sequels_.emplace();
    (is_apart ? *out_of_order_sequels_ : pending_).push_back(std::move(arrival));
  }
  arrivals_.clear();
  lock.unlock();

  if (scout_ && scout_->is_back()) hear_scout();
  const size_t in_vain = *device.answers_at_once ? record_ended(search) : collect_with_scouts(search, waited);
  if (scout_ && count_pending() == 0 && !InCallback::now() && scout_->recall()) hear_scout();
  if (*device.answers_at_once) note_backlog_examined();
  const bool has_left_sequels = std::exchange(has_left_sequels_, false);

  lock.lock();
  const size_t left = count_pending() + arrivals_.size() + (scout_ ? 1 : 0);
  const bool releases = left == 0 && std::exchange(owes_release_, false);
  if (left == 0) is_overdue_.store(false, std::memory_order_relaxed);
  in_flight_.store(left, std::memory_order_release);
  // An out-of-order queue is searched whole, so the searches must thin out as it grows.
  if (search != Search::kBrief) due_at_.store(left + batch() + in_vain, std::memory_order_relaxed);
  is_collecting_.store(false, std::memory_order_release);
  lock.unlock();
  if (releases) api.clReleaseCommandQueue(handle);
  if (has_left_sequels) run_errand([self = shared_from_this()] { self->harvest(); });
  return in_vain;
}

size_t Queue::collect_with_scouts(Search search, Waited waited) {
  const bool needs_answer = search == Search::kThorough || (!waited.empty() && sequels_ > 0);
  // Of the commands that have no sequel, a brief search looks only at the first.
  const size_t depth = search == Search::kBrief ? waited.size() + kBatch : SIZE_MAX;
  size_t in_vain = vouch_for(waited, depth);
  in_vain += record_ended(search);
  if (count_pending() == 0) return in_vain;
  if (!needs_answer) {
    if (!scout_ && (sequels_ > 0 || (search != Search::kBrief && is_scout_due()))) send_scout(search, depth);
    return in_vain;
  }
  // What an earlier one has to tell is out of date.
  if (scout_ && scout_->recall()) hear_scout();
  if (!scout_) send_scout(search, depth);
  if (scout_->await()) hear_scout();
  return record_ended(search);
}

// Returns how many commands it looked at in vain.
size_t Queue::vouch_for(Waited events, size_t depth) {
  if (events.empty()) return 0;
  std::vector<cl_event> sorted(events.begin(), events.end());
  std::ranges::sort(sorted);
  size_t unfound = sorted.size();
  size_t in_vain = 0;
  const auto look_through = [&](std::deque<Pending>& commands, size_t most) {
    for (auto each = commands.begin(); unfound > 0 && most > 0 && each != commands.end();
         ++each, --most, ++in_vain) {
      if (!std::ranges::binary_search(sorted, each->event.get())) continue;
      --unfound;
      each->is_vouched_for = true;
      if (!is_in_order()) continue;
      ended_before_ = std::max(ended_before_.load(), each->number + 1);
      in_vain = 0;
    }
  };
  if (out_of_order_sequels_) look_through(*out_of_order_sequels_, SIZE_MAX);
  look_through(pending_, depth);
  return in_vain;
}

// Waking a thread for each batch would cost more than all else that a launch does.
bool Queue::is_scout_due() {
  constexpr std::chrono::milliseconds kInterval(1);
  if (count_pending() < batch()) return false;
  const auto now = std::chrono::steady_clock::now();
  if (now < next_scout_) return false;
  next_scout_ = now + kInterval;
  return true;
}

void Queue::send_scout(Search search, size_t depth) {
  std::vector<Event> events;
  scouted_.clear();
  const auto add = [&](const Pending& pending) {
    events.push_back(pending.event.share());
    scouted_.push_back(pending.number);
  };
  if (is_in_order()) {
    // Each answers for those ahead of it.
    const size_t stride = sequels_ > 0 ? 1 : std::max(kBatch, pending_.size() / kBatch);
    for (size_t index = 0; index + 1 < pending_.size(); index += stride) {
      if (index % kBatch == 0 || stride > 1 || pending_[index].watch.sequel) add(pending_[index]);
    }
    add(pending_.back());
  } else {
    std::for_each_n(pending_.begin(), std::min(depth, pending_.size()), add);
    if (out_of_order_sequels_) std::ranges::for_each(*out_of_order_sequels_, add);
  }
  scout_ = Scout::send(device, std::move(events), {is_in_order(), asks_every_status(search)});
  note_backlog_examined();
}

void Queue::hear_scout() {
  const Waited ended = scout_->ended();
  if (!is_in_order()) {
    vouch_for(ended, SIZE_MAX);
  } else if (!ended.empty()) {
    ended_before_ = std::max(ended_before_.load(), scouted_[ended.size() - 1] + 1);
  }
  std::exchange(scout_, nullptr)->release_events();
}

size_t Queue::record_ended(Search search) {
  const size_t in_vain = record_ended(pending_, search);
  if (!out_of_order_sequels_) return in_vain;
  return in_vain + record_ended(*out_of_order_sequels_, std::max(search, Search::kFull));
}

// Returns how many unfinished commands it had to step over.
size_t Queue::record_ended(std::deque<Pending>& commands, Search search) {
  size_t stepped_over = 0;
  TimingLog timings;
  const bool is_in_callback = InCallback::now();
  for (size_t left = commands.size(); left > 0; --left, commands.pop_front()) {
    Pending& pending = commands.front();
    const Watch& watch = pending.watch;
    format::TimingEntry timing{watch.command};
    cl_int status = is_in_callback && InCallback::is_for(pending.event.get())
                        ? CL_RUNNING
                        : status_of(pending, search, timing);
    // Only a wait makes the bytes of a read visible to the host, and a callback must not wait.
    const bool has_ending = watch.sequel && watch.sequel->ending;
    if (status == CL_COMPLETE && has_ending && is_in_callback) {
      has_left_sequels_ = true;
      status = CL_RUNNING;
    }
    // Intel's driver reports a command that it cancelled as complete, and owns up only when it is waited for.
    if (status == CL_COMPLETE && (has_ending || has_cancelled_commands)) status = pending.event.wait();
    if (status > CL_COMPLETE) {
      if (is_in_order() || search == Search::kBrief) break;
      commands.push_back(std::move(pending));
      ++stepped_over;
      continue;
    }
    if (watch.command != Watch::kNotTimed) add_timing(timings, pending.event, status, timing);
    if (!watch.sequel) continue;
    if (has_ending) contain_failure([&] { watch.sequel->ending(pending.event, status); });
    --sequels_;
    --queue_lists().sequels;
  }
  timings.write();
  return stepped_over;
}

// On AMD's GPUs, asking for an unfinished command's status enqueues a marker, and asking for its times does
// not. So one without times usually passes for unfinished. It may instead have failed, or never get any.
bool Queue::asks_every_status(Search search) const {
  return search == Search::kThorough || sequels_ > 0 || lacks_times_ || has_cancelled_commands ||
         has_seen_failure || count_pending() >= suspicious_backlog_;
}

void Queue::note_backlog_examined() {
  if (count_pending() >= suspicious_backlog_) suspicious_backlog_ = 2 * count_pending();
}

// Notes in `timing` when the command ended, if the driver tells.
cl_int Queue::status_of(const Pending& pending, Search search, format::TimingEntry& timing) const {
  const bool is_vouched_for =
      pending.is_vouched_for || pending.number < ended_before_.load(std::memory_order_relaxed);
  const bool may_ask_freely = device.answers_at_once->load(std::memory_order_relaxed);
  if (!is_vouched_for && !may_ask_freely) return CL_RUNNING;
  if (pending.event.timestamp(CL_PROFILING_COMMAND_END, &timing.ended)) {
    // Not every driver withholds the times of a command that is unfinished or has failed.
    const bool is_sure = !may_ask_freely && !has_cancelled_commands && !has_seen_failure;
    return is_sure ? CL_COMPLETE : pending.event.status();
  }
  timing.ended = 0;
  const bool asks = is_vouched_for || pending.watch.command == Watch::kNotTimed || asks_every_status(search);
  return asks ? pending.event.status() : CL_RUNNING;
}

void Queue::add_timing(TimingLog& timings, const Event& event, cl_int status, format::TimingEntry entry) {
  constexpr int64_t kUntimed = format::TimingEntry::kUntimed;
  if (status != CL_COMPLETE) return timings.add({entry.command, status});
  if ((entry.ended == 0 && !event.timestamp(CL_PROFILING_COMMAND_END, &entry.ended)) ||
      !event.timestamp(CL_PROFILING_COMMAND_QUEUED, &entry.queued) ||
      !event.timestamp(CL_PROFILING_COMMAND_SUBMIT, &entry.submitted) ||
      !event.timestamp(CL_PROFILING_COMMAND_START, &entry.started)) {
    lacks_times_ = true;
    return timings.add({entry.command, kUntimed});
  }
  if (!device.quirks.may_time_whole_batches) return timings.add(entry);

  const format::TimingEntry earlier = std::exchange(latest_timing_, entry);
  if (earlier.started != entry.started || earlier.ended != entry.ended) return timings.add(entry);
  // The batch's first is on record already, and a later entry overrules that.
  if (earlier.status != kUntimed) timings.add({earlier.command, kUntimed});
  timings.add({entry.command, latest_timing_.status = kUntimed});
  recorder().notice(
      "the driver gave some commands only the times of their whole batch, so they are untimed; "
      "CLVK_MAX_CMD_BATCH_SIZE=1 and CLVK_MAX_FIRST_CMD_BATCH_SIZE=1 make it time each");
}

}  // namespace clc::layer
