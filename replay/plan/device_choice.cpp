#include "replay/plan/device_choice.hpp"

#include "common/base/text.hpp"

namespace clc::replay {

std::span<const Target> usable_devices(const Engine& engine, Listener& listener) {
  for (const std::string& warning : engine.warnings()) listener.note(warning);
  if (engine.devices().empty())
    fail("there is no OpenCL device; install a driver, such as Debian's pocl-opencl-icd");
  return engine.devices();
}

std::vector<const Target*> chosen_devices(Engine& engine, const std::string& given, Listener& listener) {
  const std::span<const Target> devices = engine.devices();
  const std::string spec = lowercase(trim(given));
  std::vector<const Target*> chosen;
  if (spec == "all") {
    for (const Target& device : devices) chosen.push_back(&device);
    return chosen;
  }
  chosen = devices_named(devices, spec);
  if (chosen.empty() && spec == "oclgrind" && engine.checker() != nullptr) return {engine.checker()};
  if (chosen.empty()) fail("no device matches '{}'; clreplay --list-devices shows them", spec);
  if (chosen.size() > 1) {
    listener.note(fmt::format("several devices match '{}'; using device {}, {}", spec, chosen[0]->index,
                              chosen[0]->info.name));
  }
  return {chosen[0]};
}

const Target& default_device(std::span<const Target> devices, format::LaunchRef launch, Listener& listener) {
  const format::Device& captured = launch.process->device_of(*launch.launch);
  const Target& target = nearest_device(devices, captured);
  if (target.info.name != captured.name) {
    listener.note(
        fmt::format("the captured device, {}, is not here; using {}", captured.name, target.info.name));
  }
  return target;
}

}  // namespace clc::replay
