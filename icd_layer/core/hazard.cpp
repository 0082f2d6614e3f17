#include "icd_layer/core/hazard.hpp"

#include "icd_layer/core/gate.hpp"

namespace clc::layer {
namespace {

struct HazardCounts {
  std::atomic<uint32_t> lasting = 0;
  std::atomic<uint32_t> host_code = 0;
};

}  // namespace

Hazard Hazard::lasting() { return Hazard(per_process<HazardCounts>().lasting); }

Hazard Hazard::host_code() {
  std::atomic<uint32_t>& count = per_process<HazardCounts>().host_code;
  const Gate::Pass pass(count);
  return Hazard(count);
}

bool Hazard::any_lasting() { return per_process<HazardCounts>().lasting > 0; }
bool Hazard::any_host_code() { return per_process<HazardCounts>().host_code > 0; }

void DestructorCallbacks::add(std::shared_ptr<Hazard> once_due) {
  const std::lock_guard lock(mutex_);
  callbacks_.push_back(std::move(once_due));
  were_ever_added_ = true;
}

bool DestructorCallbacks::fall_due() {
  std::unique_lock lock(mutex_);
  const auto callbacks = std::exchange(callbacks_, {});
  lock.unlock();
  for (const auto& once_due : callbacks) *once_due = Hazard::host_code();
  return !callbacks.empty();
}

}  // namespace clc::layer
