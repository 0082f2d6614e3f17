#include "inspect/export/reproducer/launch_plan.hpp"

#include <algorithm>

#include "common/base/error.hpp"
#include "common/base/text.hpp"

namespace clc::inspect {

std::string comment_text(std::string_view text) {
  constexpr size_t kLongest = 300;
  std::string safe(text.substr(0, kLongest));
  for (char& letter : safe) {
    if (letter < ' ' || letter > '~' || letter == '\\' || letter == '?') letter = '_';
  }
  return text.size() > kLongest ? safe + "..." : safe;
}

LaunchPlan::LaunchPlan(const format::Capture& source, format::LaunchRef reference)
    : capture(source),
      process(*reference.process),
      launch(*reference.launch),
      kernel(process.kernel_of(launch)),
      contents_(process) {
  if (launch.snapshot == nullptr) {
    fail("launch {} has no snapshot: {}", launch.number, printable(process.why_no_snapshot(launch)));
  }
  CaptureTypes types(capture);
  arguments = types.arguments(process, launch);
  caveats_ = types.caveats(process, launch);
  for (size_t index = 0; index < arguments.size(); ++index) add_argument_stretch(index);
  for (size_t region = 0; region < launch.snapshot->inputs.regions.size(); ++region) {
    add_uncovered_stretches(region);
  }
}

const format::Memory& LaunchPlan::region_memory(size_t region) const {
  return process.memory.at(launch.snapshot->inputs.regions[region].memory());
}

void LaunchPlan::add_argument_stretch(size_t index) {
  const TypedArgument& argument = arguments[index];
  if (argument.memory == nullptr || argument.kind == TypedArgument::Kind::kForeign) return;
  const format::Memory& view = *argument.memory;
  const auto place = process.locate(*launch.snapshot, view);
  if (!place || argument.offset > view.size) fail("the snapshot lacks the memory of argument {}", index);
  // What a pointer points to ends where data of another type begins.
  uint64_t end = view.size;
  for (const TypedArgument& other : arguments) {
    const bool follows = other.memory == &view && other.offset > argument.offset;
    if (follows && other.type->name != argument.type->name) end = std::min(end, other.offset);
  }
  stretches.push_back({index, fmt::format("arg{}", index), &process.memory.at(view.allocation),
                       view.offset + argument.offset, end - argument.offset, argument.type, place->first});
}

void LaunchPlan::add_uncovered_stretches(size_t region) {
  const format::Memory& memory = region_memory(region);
  const format::Memory* allocation = &process.memory.at(memory.allocation);
  const uint64_t end = memory.offset + memory.size;
  std::vector<std::pair<uint64_t, uint64_t>> covered{{end, end}};
  for (const Stretch& stretch : stretches) {
    if (stretch.allocation == allocation) covered.emplace_back(stretch.offset, stretch.offset + stretch.size);
  }
  std::ranges::sort(covered);
  uint64_t at = memory.offset;
  for (const auto& [first, last] : covered) {
    if (at < std::min(first, end)) {
      const auto others =
          std::ranges::count_if(stretches, [](const Stretch& each) { return !each.argument; });
      stretches.push_back({std::nullopt, fmt::format("other{}", others), allocation, at,
                           std::min(first, end) - at, untyped_bytes(), region});
    }
    at = std::max(at, last);
  }
}

std::vector<Stretch> LaunchPlan::distinct_stretches() const {
  std::vector<Stretch> distinct;
  for (const Stretch& stretch : stretches) {
    const auto is_same = [&](const Stretch& other) {
      return other.allocation == stretch.allocation && other.offset == stretch.offset &&
             other.size == stretch.size && other.type->name == stretch.type->name;
    };
    if (stretch.size > 0 && std::ranges::none_of(distinct, is_same)) distinct.push_back(stretch);
  }
  return distinct;
}

std::vector<std::byte> LaunchPlan::read(const Stretch& stretch, Moment moment) const {
  const format::Snapshot& snapshot = *launch.snapshot;
  const auto& regions = moment == Moment::kBefore ? snapshot.inputs.regions : snapshot.outputs->regions;
  return contents_.read(regions.at(stretch.region).content(),
                        stretch.offset - region_memory(stretch.region).offset, stretch.size);
}

bool LaunchPlan::changed(const Stretch& stretch) const {
  return text_of(read(stretch, Moment::kBefore)) != text_of(read(stretch, Moment::kAfter));
}

const format::Program& LaunchPlan::runnable_program() const {
  const auto refuse = [&](const std::string& reason) {
    fail("launch {} cannot be run again: {}", launch.number, printable(reason));
  };
  for (const format::Caveat& caveat : caveats_) {
    if (caveat.effect == format::Effect::Skipped) refuse(caveat.reason);
  }
  const format::Program* program = process.program_of(kernel);
  if (program == nullptr) refuse("it is a native kernel");
  for (size_t index = 0; index < arguments.size(); ++index) {
    const TypedArgument::Kind kind = arguments[index].kind;
    if (kind == TypedArgument::Kind::kUnset) refuse(fmt::format("argument {} was not set", index));
    if (kind == TypedArgument::Kind::kForeign) {
      refuse(fmt::format("argument {} is a pipe, a queue or memory that was not captured", index));
    }
  }
  return program->portable();
}

std::string LaunchPlan::why_unverified() const {
  if (!caveats_.empty()) return caveats_.front().reason;
  if (has_outputs()) return "";
  if (const auto omission = process.omissions.find(launch.number); omission != process.omissions.end()) {
    return omission->second;
  }
  return "the captured launch did not complete, so there is no result to compare with";
}

std::vector<std::string> LaunchPlan::description() const {
  const format::Device& device = process.device_of(launch);
  const std::string application =
      process.info.command.empty() ? "" : fs::path(process.info.command[0]).filename().string();
  return {comment_text(fmt::format("Kernel {}: launch {} of {}.", kernel.name, launch.number, application)),
          comment_text(fmt::format("Captured on {} ({}, {}).", device.name, device.platform, device.driver))};
}

std::string LaunchPlan::declaration(size_t argument) const {
  return comment_text(trim(arguments[argument].type_name + " " + arguments[argument].name));
}

}  // namespace clc::inspect
