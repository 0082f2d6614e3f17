#include "replay/tune/search_space.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>

#include "common/base/error.hpp"
#include "common/base/text.hpp"
#include "launch/change/build_options.hpp"
#include "replay/tune/configurations.hpp"

namespace clc::replay {
namespace {

constexpr size_t kMostLocalSizes = 64;

// No GPU runs larger groups, and no CPU gains from them.
constexpr uint64_t kLargestGroup = 1024;
// Smaller groups leave most vector lanes idle.
constexpr uint64_t kSmallestGroup = 8;

// Powers of two, of 32 to 256 items, for which the global size grows by a quarter at most.
std::vector<WorkSize> usual_sizes_that_do_not_divide(const WorkSize& global, const DeviceInfo& device) {
  std::vector<WorkSize> sizes = legal_local_sizes(WorkSize(global.size(), 256), device);
  std::erase_if(sizes, [&](const WorkSize& local) {
    return items_in(local) < 32 || items_in(local) > 256 || divides(local, global) ||
           4 * items_in(rounded_up(global, local)) > 5 * items_in(global);
  });
  return sizes;
}

}  // namespace

std::vector<WorkSize> legal_local_sizes(const WorkSize& global, const DeviceInfo& device) {
  const uint64_t largest = std::min(device.max_group_size, kLargestGroup);
  std::vector<WorkSize> sizes{{}};
  for (size_t axis = 0; axis < global.size() && axis < device.max_item_sizes.size(); ++axis) {
    for (const WorkSize& shorter : std::exchange(sizes, {})) {
      const uint64_t most = std::min(largest / items_in(shorter), device.max_item_sizes[axis]);
      for (uint64_t extent = 1; extent <= most; ++extent) {
        if (global[axis] % extent != 0) continue;
        sizes.push_back(shorter);
        sizes.back().push_back(extent);
      }
    }
  }
  const auto drop_if_any_remain = [&](auto unwanted) {
    if (!std::ranges::all_of(sizes, unwanted)) std::erase_if(sizes, unwanted);
  };
  drop_if_any_remain([](const WorkSize& size) { return items_in(size) < kSmallestGroup; });
  if (sizes.size() > kMostLocalSizes) {
    drop_if_any_remain([](const WorkSize& size) { return items_in(size) % kSmallestGroup != 0; });
  }
  if (sizes.size() > kMostLocalSizes) {
    drop_if_any_remain([](const WorkSize& size) { return !std::has_single_bit(items_in(size)); });
  }
  std::vector<WorkSize> spread(std::min(sizes.size(), kMostLocalSizes));
  for (size_t i = 0; i < spread.size(); ++i) spread[i] = sizes[i * sizes.size() / spread.size()];
  return spread;
}

SearchSpace::SearchSpace(const Group& group, std::vector<TypedArgument> arguments, const DeviceInfo& device,
                         const Request& request)
    : group_(group), arguments_(std::move(arguments)), device_(device), request_(request) {}

Variant SearchSpace::with_sizes(const WorkSize& global, const WorkSize& local) const {
  Variant variant = request_.change;
  if (global != group_.global) variant.global = global;
  if (local != group_.local) variant.local = local;
  for (const ArgumentEdit& edit : shrunk_local_arguments(arguments_, group_.local, local)) {
    const auto is_the_users = [&](const ArgumentEdit& own) {
      return own.find_in(arguments_) == edit.find_in(arguments_);
    };
    if (std::ranges::none_of(request_.change.arguments, is_the_users)) variant.arguments.push_back(edit);
  }
  return variant;
}

std::optional<Variant> SearchSpace::shortened(const Variant& variant, size_t axis, double share) const {
  const WorkSize& before = variant.global.empty() ? group_.global : variant.global;
  WorkSize global = before;
  WorkSize local = variant.local.empty() ? group_.local : variant.local;
  global[axis] = std::ceil(global[axis] * share);
  if (!local.empty()) local[axis] = std::min(local[axis], global[axis]);
  global = rounded_up(global, local);
  if (items_in(global) >= items_in(before)) return std::nullopt;
  return with_sizes(global, local);
}

std::vector<Variant> SearchSpace::around(const Variant& start) const {
  std::vector<Variant> variants{start};
  if (tune_.local) {
    const WorkSize& global = start.global.empty() ? group_.global : start.global;
    if (!group_.local.empty()) variants.emplace_back(with_sizes(global, {})).driver_picks_local = true;
    for (const WorkSize& local : legal_local_sizes(global, device_)) {
      if (local != (start.local.empty() ? group_.local : start.local))
        variants.push_back(with_sizes(global, local));
    }
    if (request_.change.global.empty() && tune_.global_size.empty()) {
      for (const WorkSize& local : usual_sizes_that_do_not_divide(global, device_))
        variants.push_back(with_sizes(rounded_up(global, local), local));
    }
  }

  return variants;
}

Variant SearchSpace::with_whole_groups(Variant variant) const {
  const WorkSize& global = variant.global.empty() ? group_.global : variant.global;
  if (!tune_.local_size.empty() && request_.change.global.empty() && tune_.global_size.empty() &&
      variant.local.size() == global.size() && !divides(variant.local, global))
    variant.global = rounded_up(global, variant.local);
  return variant;
}

std::vector<Variant> SearchSpace::second_chances(const Variant& variant) const {
  std::vector<Variant> variants;
  if (variant.arguments != request_.change.arguments && tune_.arguments.empty())
    variants.emplace_back(variant).arguments = request_.change.arguments;
  if (tune_.local || !tune_.global_size.empty() || !variant.local.empty() || variant.driver_picks_local)
    return variants;
  for (const Tune::Macro& macro : tune_.macros) {
    for (const std::string& value : macro.values) {
      uint64_t edge = 0;
      std::from_chars(value.data(), value.data() + value.size(), edge);
      if (edge == 0 || !mentions(variant.options, definition(macro.name, value))) continue;
      Variant matched = variant;
      for (const uint64_t extent : group_.local) matched.local.push_back(extent > 1 ? edge : 1);
      if (matched.local == group_.local) continue;
      if (matched.global.empty() && !divides(matched.local, group_.global))
        matched.global = rounded_up(group_.global, matched.local);
      variants.push_back(matched);
    }
  }
  return variants;
}

}  // namespace clc::replay
