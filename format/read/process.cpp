#include "format/read/process.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/base/text.hpp"

namespace clc::format {
namespace {

bool overlap(const Memory& a, const Memory& b) {
  return a.allocation == b.allocation && a.offset < b.offset + b.size && b.offset < a.offset + a.size;
}

}  // namespace

void merge_runs(LaunchRuns& runs) {
  std::ranges::sort(runs);
  LaunchRuns merged;
  for (const auto& run : runs) {
    if (!merged.empty() && run.first <= merged.back().second + 1) {
      merged.back().second = std::max(merged.back().second, run.second);
    } else {
      merged.push_back(run);
    }
  }
  runs = std::move(merged);
}

std::string describe_runs(const LaunchRuns& runs) {
  std::string text;
  for (const auto& [first, last] : runs) {
    text += fmt::format("{}{}", text.empty() ? "" : ", ", first);
    if (last != first) text += fmt::format("-{}", last);
  }
  return text;
}

const Launch* Process::find_launch(uint64_t launch_number) const {
  const auto found = std::ranges::lower_bound(launches, launch_number, {}, &Launch::number);
  return found != launches.end() && found->number == launch_number ? &*found : nullptr;
}

uint64_t Process::place_after(uint64_t launch_number) const {
  const auto next = std::ranges::upper_bound(launches, launch_number, {}, &Launch::number);
  return next != launches.end() ? next->place : UINT64_MAX;
}

const RecordedChain* Links::chain_at(uint64_t place) const {
  const auto later = std::ranges::upper_bound(chains, place, {}, &RecordedChain::begin);
  return later != chains.begin() && place < std::prev(later)->end ? &*std::prev(later) : nullptr;
}

const Program* Process::program_of(const Kernel& kernel) const {
  return kernel.build != 0 ? &programs.at(kernel.build) : nullptr;
}

std::optional<std::pair<size_t, uint64_t>> Process::locate(const Snapshot& snapshot,
                                                           const Memory& view) const {
  for (size_t index = 0; index < snapshot.inputs.regions.size(); ++index) {
    const Memory& region = memory.at(snapshot.inputs.regions[index].memory());
    if (region.allocation == view.allocation && region.offset <= view.offset &&
        view.offset + view.size <= region.offset + region.size) {
      return std::pair(index, view.offset - region.offset);
    }
  }
  return std::nullopt;
}

std::string Process::why_no_snapshot(const Launch& launch) const {
  if (const auto omission = omissions.find(launch.number); omission != omissions.end())
    return omission->second;
  if (launch.choice == Choice::kChosen && !damage.empty()) return "the journal is damaged";
  if (launch.choice == Choice::kChosen && ending == Ending::kRunning) return "it is still being captured";
  return describe(launch.choice);
}

std::vector<std::string> Process::unrecorded_launches() const {
  std::vector<std::string> lines;
  lines.reserve(unrecorded.size());
  for (const auto& [cause, count] : unrecorded) {
    lines.push_back(count == 0 ? "launches may be missing: " + cause
                               : fmt::format("{} not recorded: {}", count_of(count, "launch"), cause));
  }
  return lines;
}

std::optional<std::string> Process::concurrent_writer(const Launch& launch) const {
  if (launch.snapshot == nullptr || !launch.snapshot->outputs) return std::nullopt;
  const Outputs& outputs = *launch.snapshot->outputs;
  const auto ran_meanwhile = [&](const Timing& timing) {
    return timing.timed && timing.started_ns < outputs.window_end_ns &&
           timing.ended_ns > outputs.window_begin_ns;
  };
  const auto is_shared = [&](Id id) {
    return id != 0 && std::ranges::any_of(outputs.regions, [&](const Region& region) {
             return overlap(memory.at(region.memory()), memory.at(id));
           });
  };
  for (const Transfer& transfer : transfers) {
    if (ran_meanwhile(transfer.timing) && is_shared(transfer.target)) {
      return "a transfer wrote the same memory while the snapshot was being taken";
    }
  }
  for (const Launch& other : launches) {
    if (&other == &launch || !ran_meanwhile(other.timing)) continue;
    for (const Argument& argument : other.arguments()) {
      if (!argument.names_memory() || !is_shared(argument.id)) continue;
      return fmt::format("launch {} ran on the same memory while the snapshot was being taken", other.number);
    }
  }
  return std::nullopt;
}

}  // namespace clc::format
