#include "icd_layer/snapshot/stand_ins.hpp"

namespace clc::layer {

void StandIns::add(cl_event stand_in, Event kernel) {
  auto shared = std::make_shared<const Event>(std::move(kernel));
  const std::lock_guard lock(mutex_);
  entries_[stand_in] = {std::move(shared), 1};
  was_ever_used_ = true;
}

StandIns::Entry StandIns::find(cl_event event) {
  if (!was_ever_used_) return {};
  const std::lock_guard lock(mutex_);
  const auto entry = entries_.find(event);
  return entry != entries_.end() ? entry->second : Entry{};
}

void StandIns::retain(cl_event event) {
  if (!was_ever_used_) return;
  const std::lock_guard lock(mutex_);
  if (const auto entry = entries_.find(event); entry != entries_.end()) ++entry->second.references;
}

void StandIns::release(cl_event event) {
  if (!was_ever_used_) return;
  std::shared_ptr<const Event> released_after_unlocking;
  const std::lock_guard lock(mutex_);
  const auto entry = entries_.find(event);
  if (entry == entries_.end() || --entry->second.references > 0) return;
  released_after_unlocking = std::move(entry->second.kernel);
  entries_.erase(entry);
}

}  // namespace clc::layer
