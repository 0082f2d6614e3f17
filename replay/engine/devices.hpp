#pragma once

#include <span>

#include "common/opencl/quirks.hpp"
#include "format/schema/records.hpp"

namespace clc::replay {

struct DeviceInfo {
  std::string name;

  std::string driver;
  std::string platform;
  std::string platform_version;
  uint64_t type = 0;
  uint64_t max_group_size = 0;
  std::vector<uint64_t> max_item_sizes;
  format::Device record;  // as a capture would have it

  bool is(const format::Device& other) const { return other.name == name && other.driver == driver; }
  Quirks quirks() const { return quirks_of(platform, platform_version); }
};

// A device to replay on.
struct Target {
  size_t index = 0;  // among all of this machine
  DeviceInfo info;
  size_t driver = 0;
  size_t index_in_driver = 0;

  // "cpu", "gpu", "accelerator", "custom" or "simulator".
  std::string kind() const;
};

// The devices that an index, "cpu", "gpu" or part of a name fits best, in order; none if it fits none.
std::vector<const Target*> devices_named(std::span<const Target> targets, std::string_view name);

// The captured device if it is here, or else the first.
const Target& nearest_device(std::span<const Target> targets, const format::Device& captured);

}  // namespace clc::replay
