#include "format/read/process.hpp"

#include <algorithm>
#include <bit>

#include "common/base/fmt.hpp"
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
  if (launch_number < launches.size() && launches[launch_number].number == launch_number)
    return &launches[launch_number];
  const auto found = std::ranges::lower_bound(launches, launch_number, {}, &Launch::number);
  return found != launches.end() && found->number == launch_number ? &*found : nullptr;
}

const Transfer* Process::find_transfer(uint64_t serial) const {
  if (serial < transfers.size() && transfers[serial].serial == serial) return &transfers[serial];
  const auto found = std::ranges::lower_bound(transfers, serial, {}, &Transfer::serial);
  return found != transfers.end() && found->serial == serial ? &*found : nullptr;
}

uint64_t Process::place_after(uint64_t launch_number) const {
  const auto next = std::ranges::upper_bound(launches, launch_number, {}, &Launch::number);
  return next != launches.end() ? next->place : UINT64_MAX;
}

Move Route::move(uint64_t serial) const {
  Move record;
  record.serial = serial;
  if (source) record.source = source->box();
  if (target) record.target = target->box();
  record.pattern.assign(pattern.begin(), pattern.end());
  record.blocking = is_blocking;
  record.held = is_held;
  record.open = is_open;
  return record;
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
  const std::vector<Region>& regions = snapshot.inputs.regions;
  const auto holds_it = [&](const Region& each) {
    const Memory& region = memory.at(each.memory());
    return region.allocation == view.allocation && region.offset <= view.offset &&
           view.offset + view.size <= region.offset + region.size;
  };
  // The layer sorts them by allocation, though the format does not promise it.
  auto found = regions.begin();
  for (size_t step = std::bit_floor(regions.size()); step > 0; step /= 2) {
    if (step <= static_cast<size_t>(regions.end() - found) &&
        memory.at(found[step - 1].memory()).allocation < view.allocation)
      found += step;
  }
  found = std::find_if(found, regions.end(), holds_it);
  if (found == regions.end()) found = std::ranges::find_if(regions, holds_it);
  if (found == regions.end()) return std::nullopt;
  return std::pair(found - regions.begin(), view.offset - memory.at(found->memory()).offset);
}

std::string Process::why_no_snapshot(const Launch& launch) const {
  if (const auto omission = omissions.find(launch.number); omission != omissions.end())
    return omission->second;
  if (launch.choice == Choice::kChosen && !damage.empty()) return "the journal is damaged";
  if (launch.choice == Choice::kChosen && ending == Ending::kRunning) return "it is still being captured";
  return describe(launch.choice);
}

bool Process::has_unseen_writes() const {
  // A notice may be of an extension that writes memory.
  const auto is_of_commands = [](const Notice& notice) {
    return notice.text.ends_with("commands are not recorded");
  };
  return !cuts.empty() || !unrecorded.empty() || !damage.empty() ||
         std::ranges::any_of(notices, is_of_commands);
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

const std::vector<Process::TimedCommand>& Process::timeline() const {
  std::call_once(has_timeline_, [this] {
    for (const Launch& launch : launches) timeline_.push_back({launch.timing.started_ns, 0, &launch});
    for (const Transfer& transfer : transfers)
      timeline_.push_back({transfer.timing.started_ns, 0, nullptr, &transfer});
    std::erase_if(timeline_, [](const TimedCommand& command) { return !command.timing().timed; });
    std::ranges::stable_sort(timeline_, {}, &TimedCommand::started_ns);
    uint64_t latest = 0;
    for (TimedCommand& command : timeline_)
      command.latest_end_ns = latest = std::max(latest, command.timing().ended_ns);
  });
  return timeline_;
}

std::optional<std::string> Process::concurrent_writer(const Launch& launch) const {
  if (launch.snapshot == nullptr || !launch.snapshot->outputs) return std::nullopt;
  const Outputs& outputs = *launch.snapshot->outputs;
  if (outputs.window_end_ns == 0) return std::nullopt;
  const auto is_shared = [&](Id id) {
    return id != 0 && std::ranges::any_of(outputs.regions, [&](const Region& region) {
             return overlap(memory.at(region.memory()), memory.at(id));
           });
  };
  for (auto other =
           std::ranges::upper_bound(timeline(), outputs.window_begin_ns, {}, &TimedCommand::latest_end_ns);
       other != timeline_.end() && other->started_ns < outputs.window_end_ns; ++other) {
    if (other->launch == &launch || other->timing().ended_ns <= outputs.window_begin_ns) continue;
    if (other->transfer != nullptr) {
      if (is_shared(other->transfer->target))
        return "a transfer wrote the same memory while the snapshot was being taken";
      continue;
    }
    for (const Argument& argument : other->launch->arguments()) {
      if (!argument.names_memory() || !is_shared(argument.id)) continue;
      return fmt::format("launch {} ran on the same memory while the snapshot was being taken",
                         other->launch->number);
    }
  }
  return std::nullopt;
}

}  // namespace clc::format
