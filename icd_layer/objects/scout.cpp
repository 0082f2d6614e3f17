#include "icd_layer/objects/scout.hpp"

#include <algorithm>

#include "icd_layer/core/errands.hpp"

namespace clc::layer {

std::shared_ptr<Scout> Scout::send(const Device& device, std::vector<Event> events, Terms terms) {
  auto scout = std::make_shared<Scout>(device, std::move(events), terms);
  run_errand([scout] { scout->go(); });
  return scout;
}

void Scout::go() {
  if (Stage sent = Stage::kSent; !stage_.compare_exchange_strong(sent, Stage::kOut)) return;
  for (const Event& event : events_) {
    cl_ulong end = 0;
    const bool is_asked = terms_.asks_every_status || event.timestamp(CL_PROFILING_COMMAND_END, &end);
    const cl_int status = is_asked ? event.status() : CL_RUNNING;
    if (status < CL_COMPLETE) has_seen_failure = true;
    if (status <= CL_COMPLETE) {
      ended_.push_back(event.get());
      continue;
    }
    // The driver has told of one command's end without waiting for this one's.
    if (!ended_.empty() && !device_.quirks.queries_wait_for_device) *device_.answers_at_once = true;
    if (terms_.is_in_order) break;
  }
  const std::lock_guard lock(mutex_);
  stage_ = Stage::kBack;
  came_back_.notify_all();
}

bool Scout::await() {
  // With other drivers, a scout that is late has most likely had no core.
  const std::chrono::milliseconds patience(device_.quirks.queries_wait_for_device ? 2 : 500);
  const NoCancellation no_cancellation;
  std::unique_lock lock(mutex_);
  return came_back_.wait_until(lock, sent_ + patience, [&] { return is_back(); });
}

bool Scout::recall() {
  Stage sent = Stage::kSent;
  return stage_.compare_exchange_strong(sent, Stage::kBack) || await();
}

cl_uint Scout::references_to(cl_event event) const { return std::ranges::count(events_, event, &Event::get); }

}  // namespace clc::layer
