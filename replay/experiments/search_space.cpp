#include "replay/experiments/search_space.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <numeric>

#include "common/base/error.hpp"
#include "common/base/text.hpp"
#include "replay/engine/build_options.hpp"

namespace clc::replay {
namespace {

using Sizes = std::vector<uint64_t>;

constexpr size_t kMostLocalSizes = 64;
constexpr size_t kMostVariants = 4096;
// No GPU runs larger groups, and no CPU gains from them.
constexpr uint64_t kLargestGroup = 1024;
// Smaller groups leave most vector lanes idle.
constexpr uint64_t kSmallestGroup = 8;

uint64_t group_items(const Sizes& size) {
  return std::accumulate(size.begin(), size.end(), uint64_t{1}, std::multiplies());
}

std::string definition(const std::string& name, const std::string& value) {
  return fmt::format(fmt::runtime(value.find(' ') == std::string::npos ? "-D{}={}" : "-D{}=\"{}\""), name,
                     value);
}

std::vector<Variant> with_each_value(const std::vector<Variant>& variants, const TunedMacro& macro) {
  if (variants.size() * macro.values.size() > kMostVariants) {
    fail("the tuning flags give more than {} combinations; tune fewer things at once", kMostVariants);
  }
  std::vector<Variant> product;
  for (const Variant& variant : variants) {
    for (const std::string& value : macro.values) {
      const std::string added = definition(macro.name, value);
      product.push_back(variant);
      product.back().options = replay_options(variant.options, added, false).text;
    }
  }
  return product;
}

}  // namespace

std::vector<Sizes> legal_local_sizes(const Sizes& global, const DeviceInfo& device) {
  const uint64_t largest = std::min(device.max_group_size, kLargestGroup);
  std::vector<Sizes> sizes{{}};
  for (size_t axis = 0; axis < global.size() && axis < device.max_item_sizes.size(); ++axis) {
    for (const Sizes& shorter : std::exchange(sizes, {})) {
      const uint64_t most = std::min(largest / group_items(shorter), device.max_item_sizes[axis]);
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
  drop_if_any_remain([](const Sizes& size) { return group_items(size) < kSmallestGroup; });
  if (sizes.size() > kMostLocalSizes) {
    drop_if_any_remain([](const Sizes& size) { return group_items(size) % kSmallestGroup != 0; });
  }
  if (sizes.size() > kMostLocalSizes) {
    drop_if_any_remain([](const Sizes& size) { return !std::has_single_bit(group_items(size)); });
  }
  std::vector<Sizes> spread(std::min(sizes.size(), kMostLocalSizes));
  for (size_t i = 0; i < spread.size(); ++i) spread[i] = sizes[i * sizes.size() / spread.size()];
  return spread;
}

std::vector<Variant> search_space(const Group& group, const DeviceInfo& device, const Settings& settings) {
  std::vector<Variant> variants{settings.change};
  if (settings.tune_local) {
    if (!group.local.empty()) variants.emplace_back(settings.change).driver_picks_local = true;
    for (const Sizes& size : legal_local_sizes(group.global, device)) {
      if (size != group.local) variants.emplace_back(settings.change).local = size;
    }
  }
  for (const TunedMacro& macro : settings.tuned_macros) variants = with_each_value(variants, macro);
  return variants;
}

std::vector<Variant> with_matching_groups(const Variant& variant, const Group& group,
                                          const Settings& settings) {
  std::vector<Variant> variants;
  if (settings.tune_local || !variant.local.empty() || variant.driver_picks_local) return variants;
  for (const TunedMacro& macro : settings.tuned_macros) {
    for (const std::string& value : macro.values) {
      uint64_t edge = 0;
      std::from_chars(value.data(), value.data() + value.size(), edge);
      if (edge == 0 || !mentions(variant.options, definition(macro.name, value))) continue;
      Variant matched = variant;
      for (const uint64_t extent : group.local) matched.local.push_back(extent > 1 ? edge : 1);
      const auto divides = [](uint64_t part, uint64_t whole) { return whole % part == 0; };
      if (matched.local != group.local && std::ranges::equal(matched.local, group.global, divides)) {
        variants.push_back(matched);
      }
    }
  }
  return variants;
}

}  // namespace clc::replay
