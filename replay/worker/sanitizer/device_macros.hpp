#pragma once

#include <map>

#include "probe/probe.hpp"
#include "replay/worker/device.hpp"

namespace clc::replay {

// What a device's compiler predefines. No query tells that, so a small kernel does.
class DeviceMacros {
 public:
  explicit DeviceMacros(const Device& device) : device_(device) {}

  // Fills in the unit's macros, and its language version if its options name none. `driver_options` are those
  // of its build. Throws Refusal, or Error if the front end fails.
  void complete(probe::UnitSource& unit, const std::string& driver_options);

 private:
  using Answers = std::map<std::string, std::optional<std::string>>;  // none for a name that is no macro

  void ask(const std::set<std::string>& names, const std::string& options, Answers& answers) const;

  const Device& device_;
  std::map<std::string, Answers> answers_;  // by options
};

}  // namespace clc::replay
