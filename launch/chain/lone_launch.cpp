#include "launch/chain/chain.hpp"

namespace clc {
namespace {

std::string label_of(const MemoryRange& range) {
  if (range.role == MemoryRange::Role::kArgument) return range.name;
  if (range.role == MemoryRange::Role::kBeforePointer) return "the " + range.name;
  return fmt::format("allocation {}", range.memory->allocation);
}

}  // namespace

Chain::Chain(CaptureTypes& types, const format::ContentReader& reader, format::LaunchRef launch,
             bool needs_outputs)
    : process(*launch.process) {
  const CapturedLaunch& captured = launches.emplace_back(types, reader, launch);
  if (const std::string obstacle = captured.why_cannot_run(); !obstacle.empty()) throw CannotChain(obstacle);
  for (const format::Region& region : captured.launch.snapshot->inputs.regions) {
    const format::Memory& view = process.memory.at(region.memory());
    loads.push_back({.kind = ChainStep::Kind::kWrite,
                     .target = {view.allocation, view.offset, view.size},
                     .bytes = {&reader, region.content(), 0, view.size}});
  }
  ChainStep& step = steps.emplace_back(ChainStep{.kind = ChainStep::Kind::kLaunch, .launch = &captured});
  for (const MemoryRange& range : captured.ranges) {
    step.checks.push_back(
        {true, {range.memory->allocation, range.offset, range.size()}, range, &captured, range.name});
    step.checks.back().range.name = label_of(range);
  }
  why_unverifiable = captured.why_unverifiable(needs_outputs);
  doubt = captured.own_doubt().value_or("");
}

}  // namespace clc
