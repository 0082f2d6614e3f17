#include "replay/devices.hpp"

#include <CL/cl.h>

#include <algorithm>

#include "common/base/error.hpp"
#include "common/base/text.hpp"
#include "common/opencl/icd_loader.hpp"
#include "replay/console.hpp"

namespace clc::replay {
namespace {

bool contains_text(const std::string& text, const std::string& lower_part) {
  return lowercase(text).find(lower_part) != std::string::npos;
}

// How well a lower-case --device names the target; 0 if not at all. "intel" means Intel's platform sooner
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

Devices::Devices(const WorkerSettings& settings) {
  // A worker for each driver, since some cannot share a process. With none named, the loader finds its own.
  std::vector<std::string> libraries = driver_libraries();
  if (libraries.empty()) libraries.emplace_back();
  for (std::string& library : libraries) workers_.emplace_back(std::move(library), settings).send({});
  for (WorkerProcess& worker : workers_) {
    const Answer answer = worker.await(0);
    if (!answer.reply) {
      note(fmt::format("the driver {} is left out: it {} while listing its devices", worker.driver(),
                       answer.timed_out ? "hung" : "died of " + answer.death));
      continue;
    }
    const std::vector<DeviceInfo>& found = answer.reply->devices;
    for (size_t i = 0; i < found.size(); ++i) targets_.push_back({0, found[i], &worker, i});
  }
  if (targets_.empty()) fail("there is no OpenCL device; install a driver, such as Debian's pocl-opencl-icd");
  std::ranges::stable_sort(targets_, {}, [](const Target& target) {
    return std::pair(target.kind() != "gpu", target.kind() == "simulator");
  });
  for (size_t i = 0; i < targets_.size(); ++i) targets_[i].index = i;
}

const Target& Devices::find(const std::string& spec) const {
  const auto quality = [&](const Target& target) {
    if (spec.find_first_not_of("0123456789") != std::string::npos) return match_quality(target, spec);
    // A number is an index. From three digits on it can only be a model, as in "4090".
    return spec == std::to_string(target.index) ? 5 : spec.size() > 2 ? match_quality(target, spec) : 0;
  };
  const Target& best = *std::ranges::max_element(targets_, {}, quality);
  if (quality(best) == 0) fail("no device matches '{}'; clreplay --list-devices shows them", spec);
  if (std::ranges::count(targets_, quality(best), quality) > 1) {
    note(fmt::format("several devices match '{}'; using device {}, {}", spec, best.index, best.info.name));
  }
  return best;
}

std::vector<const Target*> Devices::select(const std::vector<std::string>& specs) const {
  std::vector<const Target*> chosen;
  const auto choose = [&](const Target& target) {
    if (std::ranges::count(chosen, &target) == 0) chosen.push_back(&target);
  };
  for (const std::string& given : specs) {
    const std::string spec = lowercase(trim(given));
    if (spec == "all") {
      std::ranges::for_each(targets_, choose);
    } else {
      choose(find(spec));
    }
  }
  return chosen;
}

const Target& Devices::nearest_to(const format::Device& captured) const {
  return *std::ranges::max_element(targets_, {}, [&](const Target& target) {
    const bool same = target.info.name == captured.name && target.info.platform == captured.platform;
    return std::pair(same, same && target.info.driver == captured.driver);
  });
}

}  // namespace clc::replay
