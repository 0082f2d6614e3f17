#include "launch/reproducer/launch_plan.hpp"

#include <algorithm>

#include "common/base/error.hpp"
#include "common/base/text.hpp"
#include "launch/unwritten/tally.hpp"

namespace clc::reproducer {

std::string comment_text(std::string_view text) {
  constexpr size_t kLongest = 300;
  std::string safe(text.substr(0, kLongest));
  for (char& letter : safe) {
    if (letter < ' ' || letter > '~' || letter == '\\' || letter == '?') letter = '_';
  }
  return text.size() > kLongest ? safe + "..." : safe;
}

LaunchPlan::LaunchPlan(const format::Capture& source, CapturedLaunch captured, const Rules& rules)
    : CapturedLaunch(std::move(captured)), capture(source) {
  if (launch.snapshot == nullptr) {
    fail("launch {} has no snapshot: {}", launch.number, printable(snapshot_gap(process, launch)));
  }
  // The snapshot of a launch that cannot be run may leave out its memory.
  const auto has_memory = [](const TypedArgument& argument) {
    return argument.memory != nullptr && argument.kind != TypedArgument::Kind::kForeign;
  };
  if (ranges.empty() && std::ranges::any_of(arguments, has_memory)) {
    fail("launch {} has no memory to export: {}", launch.number, printable(why_cannot_run()));
  }
  size_t others = 0;
  for (const MemoryRange& range : ranges) {
    stretches.push_back(
        {range, range.argument ? fmt::format("arg{}", *range.argument) : fmt::format("other{}", others++),
         &process.memory.at(range.memory->allocation), rules.standard_for(kernel.name, arguments, range)});
  }
}

std::vector<Stretch> LaunchPlan::distinct_stretches() const {
  std::vector<Stretch> distinct;
  for (const Stretch& stretch : stretches) {
    const auto is_same = [&](const Stretch& other) {
      return other.allocation == stretch.allocation && other.offset == stretch.offset &&
             other.size() == stretch.size() && other.type->name == stretch.type->name;
    };
    if (stretch.size() > 0 && std::ranges::none_of(distinct, is_same)) distinct.push_back(stretch);
  }
  return distinct;
}

const format::Program& LaunchPlan::runnable_program() const {
  if (const std::string obstacle = why_cannot_run(); !obstacle.empty()) {
    fail("launch {} cannot be run again: {}", launch.number, printable(obstacle));
  }
  return program->portable();
}

std::vector<std::string> LaunchPlan::blanks() const {
  unwritten::Tally tally;
  for (const Stretch& stretch : distinct_stretches()) {
    tally.add(stretch.name, stretch.before);
    if (stretch.after) tally.add(stretch.name, *stretch.after);
  }
  return tally.lines();
}

std::vector<std::string> LaunchPlan::description() const {
  const format::Device& device = process.device_of(launch);
  const std::string application =
      process.info.command.empty() ? "" : fs::path(process.info.command[0]).filename().string();
  std::vector<std::string> lines{
      comment_text(fmt::format("Kernel {}: launch {} of {}.", kernel.name, launch.number, application)),
      comment_text(fmt::format("Captured on {} ({}, {}).", device.name, device.platform, device.driver))};
  for (const std::string& line : blanks()) lines.push_back(comment_text("Note: " + line));
  return lines;
}

std::string LaunchPlan::declaration(size_t argument) const {
  return comment_text(trim(arguments[argument].type_name + " " + arguments[argument].name));
}

}  // namespace clc::reproducer
