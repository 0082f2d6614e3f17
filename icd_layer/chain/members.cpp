#include "icd_layer/chain/members.hpp"

namespace clc::layer {

void Members::add(const Queue& queue, const std::shared_ptr<Memory>& memory) {
  const std::lock_guard lock(mutex_);
  if (!memory->is_released) in_use_.try_emplace(memory->id, Member{memory, &queue.api, queue.device_handle});
}

void Members::clear() {
  std::unique_lock lock(mutex_);
  const auto released_after_unlocking = std::exchange(in_use_, {});
  lock.unlock();
  take_kept();
}

void Members::keep_context(cl_context context) {
  const std::lock_guard lock(mutex_);
  for (auto& [id, member] : in_use_) {
    if (member.memory->context != context || member.kept_context) continue;
    member.api->clRetainContext(context);
    member.kept_context.reset(context, member.api->clReleaseContext);
  }
}

void Members::keep(Member& member) {
  if (is_open_to_host(*member.memory)) return;
  if (cl_mem handle = member.memory->handle) {
    member.api->clRetainMemObject(handle);
    member.kept_memory.reset(handle, member.api->clReleaseMemObject);
  } else {
    member.kept_memory = pointers().lease(*member.memory);
  }
  if (!member.kept_memory) return;
  kept_bytes_ += std::clamp<uint64_t>(member.memory->record.size, 64 << 10, 256 << 20);
  kept_.push_back(member);
}

bool Members::keep(const Memory& memory) {
  decltype(in_use_)::node_type released_after_unlocking;
  const std::lock_guard lock(mutex_);
  released_after_unlocking = in_use_.extract(memory.id);
  if (!released_after_unlocking) return false;
  keep(released_after_unlocking.mapped());
  return released_after_unlocking.mapped().kept_memory != nullptr;
}

void Members::keep_all() {
  const std::lock_guard lock(mutex_);
  for (auto& [id, member] : in_use_) keep(member);
}

std::vector<Members::Member> Members::take_kept() {
  const std::lock_guard lock(mutex_);
  kept_bytes_ = 0;
  return std::exchange(kept_, {});
}

}  // namespace clc::layer
