#pragma once

#include "replay/engine/devices.hpp"
#include "replay/plan/plan.hpp"

namespace clc::replay {

// Work-group sizes that divide `global` and fit the device. Of more than 64, the rounder ones are kept.
std::vector<WorkSize> legal_local_sizes(const WorkSize& global, const DeviceInfo& device);

// What tuning may try on one group's launch, each on top of the user's own change.
class SearchSpace {
 public:
  SearchSpace(const Group& group, std::vector<TypedArgument> arguments, const DeviceInfo& device,
              const Request& request);

  // With that share of the work-items along an axis, and a work-group that is no longer than that. None if
  // whole work-groups cannot make it smaller.
  std::optional<Variant> shortened(const Variant& variant, size_t axis, double share) const;
  // The sizes that --tune-local tries, at the global size of `start` or rounded up from it.
  std::vector<Variant> around(const Variant& start) const;
  // If a work-group that follows the macros does not divide the captured global size, that is rounded up.
  Variant with_whole_groups(Variant variant) const;
  // For a variant that failed: with its local arguments as large as they were; and since a macro is often the
  // edge of the work-group too, with the work-group following each of its tuned numbers in turn.
  std::vector<Variant> second_chances(const Variant& variant) const;

 private:
  Variant with_sizes(const WorkSize& global, const WorkSize& local) const;

  const Group& group_;
  const std::vector<TypedArgument> arguments_;
  const DeviceInfo& device_;
  const Request& request_;
  const Tune& tune_ = *request_.find<Tune>();
};

}  // namespace clc::replay
