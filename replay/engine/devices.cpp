#include "replay/engine/devices.hpp"

#include <CL/cl.h>

#include <algorithm>

#include "common/base/text.hpp"

namespace clc::replay {
namespace {

bool contains_text(const std::string& text, const std::string& lower_part) {
  return lowercase(text).find(lower_part) != std::string::npos;
}

// How well a lower-case text names the target; 0 if not at all. "intel" means Intel's platform sooner
// than another platform on an Intel CPU.
int match_quality(const Target& target, const std::string& spec) {
  const DeviceInfo& info = target.info;
  if (spec == "cpu" || spec == "gpu") return target.kind() == spec ? 1 : 0;
  if (lowercase(info.name) == spec) return 4;
  if (contains_text(info.platform, spec)) return 3;
  if (contains_text(info.platform_version, spec)) return 2;
  return contains_text(info.name, spec) ? 1 : 0;
}

}  // namespace

std::string Target::kind() const {
  if (info.quirks().is_simulator) return "simulator";
  if ((info.type & CL_DEVICE_TYPE_GPU) != 0) return "gpu";
  if ((info.type & CL_DEVICE_TYPE_CPU) != 0) return "cpu";
  return (info.type & CL_DEVICE_TYPE_ACCELERATOR) != 0 ? "accelerator" : "custom";
}

std::vector<const Target*> devices_named(std::span<const Target> targets, std::string_view name) {
  const std::string spec = lowercase(trim(name));
  const auto quality = [&](const Target& target) {
    if (spec.find_first_not_of("0123456789") != std::string::npos) return match_quality(target, spec);
    // A number is an index. From three digits on it can only be a model, as in "4090".
    return spec == std::to_string(target.index) ? 5 : spec.size() > 2 ? match_quality(target, spec) : 0;
  };
  int best = 1;
  for (const Target& target : targets) best = std::max(best, quality(target));
  std::vector<const Target*> named;
  for (const Target& target : targets) {
    if (quality(target) == best) named.push_back(&target);
  }
  return named;
}

const Target& nearest_device(std::span<const Target> targets, const format::Device& captured) {
  return *std::ranges::max_element(targets, {}, [&](const Target& target) {
    const bool same = target.info.name == captured.name && target.info.platform == captured.platform;
    return std::pair(same, same && target.info.driver == captured.driver);
  });
}

}  // namespace clc::replay
