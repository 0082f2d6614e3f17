#pragma once

#include "replay/engine/engine.hpp"
#include "replay/plan/listener.hpp"

// Which device a user means. Each throws Error if there is none.
namespace clc::replay {

std::span<const Target> usable_devices(const Engine& engine, Listener& listener);
// One, or for "all", all that are listed. Oclgrind is found by its name even if it is not.
std::vector<const Target*> chosen_devices(Engine& engine, const std::string& given, Listener& listener);
const Target& default_device(std::span<const Target> devices, format::LaunchRef launch, Listener& listener);

}  // namespace clc::replay
