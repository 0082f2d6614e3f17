#include "launch/chain/span.hpp"

#include <algorithm>
#include <set>

namespace clc {
namespace {

using format::Launch;
using format::Process;

bool was_held(const Process& process, const Launch& launch) {
  if (const auto reach = process.links.reaches.find(launch.place); reach != process.links.reaches.end())
    return reach->second.held;
  return launch.snapshot != nullptr && launch.snapshot->outputs &&
         launch.snapshot->outputs->window_end_ns != 0;
}

// As they were enqueued, from the place `begin`.
std::vector<ChainCommand> commands_from(uint64_t begin, const ChainSpan& span) {
  const Process& process = *span.process;
  const format::Links& links = process.links;
  uint64_t end = process.place_after(span.last);
  if (const auto later = std::ranges::upper_bound(links.chains, span.first_launch().place, {},
                                                  &format::RecordedChain::begin);
      later != links.chains.end())
    end = std::min(end, later->begin);
  if (span.recorded() != nullptr) end = std::min(end, span.recorded()->end);

  std::vector<ChainCommand> commands;
  const auto for_each_between = [&](const auto& records, auto place_of, auto visit) {
    std::for_each(std::ranges::lower_bound(records, begin, {}, place_of),
                  std::ranges::lower_bound(records, end, {}, place_of), visit);
  };
  for_each_between(process.launches, &Launch::place, [&](const Launch& launch) {
    commands.push_back({.place = launch.place, .launch = &launch, .is_held = was_held(process, launch)});
  });
  for_each_between(process.transfers, &format::Transfer::place, [&](const format::Transfer& transfer) {
    const auto route = links.routes.find(transfer.place);
    commands.push_back({.place = transfer.place,
                        .transfer = &transfer,
                        .is_held = route != links.routes.end() && route->second.is_held});
  });
  for_each_between(links.waits, std::identity(), [&](uint64_t place) { commands.push_back({place}); });
  for (auto each = links.holdings.lower_bound(begin); each != links.holdings.end() && each->first < end;
       ++each)
    commands.push_back({.place = each->first, .holding = &each->second});
  std::ranges::sort(commands, {}, &ChainCommand::place);
  return commands;
}

// Whether they have real times, on one clock. Some drivers' timestamps only count up from 0.
bool have_one_clock(const Process& process, std::span<const ChainCommand> commands) {
  constexpr uint64_t kLeastRealTime = 1000;
  std::set<format::Id> devices;
  for (const ChainCommand& command : commands) {
    const format::Timing* timing = command.timing();
    if (timing == nullptr) continue;
    if (!timing->timed || timing->started_ns < kLeastRealTime) return false;
    devices.insert(
        process.queues.at(command.launch != nullptr ? command.launch->site->queue : command.transfer->queue)
            .device);
  }
  return devices.size() <= 1;
}

// A command can only wait for events that exist, so the order of enqueueing is a valid one, unless the host
// held a command back until a later one had run. The order in which they started always is.
void sort_by_start(const Process& process, std::span<ChainCommand> commands) {
  if (std::ranges::none_of(commands, &ChainCommand::is_held)) return;
  if (!have_one_clock(process, commands)) {
    throw CannotChain(
        "the application held commands back with user events, and no one device's clock shows in which order "
        "they ran");
  }
  std::map<uint64_t, uint64_t> starts;  // by place
  uint64_t latest = 0;
  for (const ChainCommand& command : commands) {
    if (command.timing() != nullptr) latest = command.timing()->started_ns;
    starts[command.place] = command.holding != nullptr ? 0 : latest;
  }
  std::ranges::stable_sort(commands, {},
                           [&](const ChainCommand& command) { return starts.at(command.place); });
}

// How many of the first commands had all ended before any later one was enqueued.
size_t count_settled(const Process& process, std::span<const ChainCommand> commands) {
  size_t settled = 0;
  uint64_t ended_ns = 0;
  for (size_t index = 0; index < commands.size(); ++index) {
    const format::Timing* timing = commands[index].timing();
    if (timing == nullptr) continue;
    if (!timing->timed) return settled;
    if (timing->queued_ns >= ended_ns) settled = index;
    ended_ns = std::max(ended_ns, timing->ended_ns);
  }
  const uint64_t last = commands.back().place;
  const bool has_later = !process.cuts.empty() || process.launches.back().place > last ||
                         (!process.transfers.empty() && process.transfers.back().place > last);
  return has_later ? settled : commands.size();
}

}  // namespace

const format::Timing* ChainCommand::timing() const {
  return launch != nullptr ? &launch->timing : transfer != nullptr ? &transfer->timing : nullptr;
}

bool ChainSpan::reaches_recorded_end() const {
  return recorded() != nullptr && recorded()->end <= process->place_after(last);
}

uint64_t ChainSpan::first_to_run() const {
  if (recorded() == nullptr) return first;
  return std::ranges::lower_bound(process->launches, recorded()->begin, {}, &Launch::place)->number;
}

bool can_be_chained(const Process& process, const Launch& launch) {
  if (process.links.chain_at(launch.place) == nullptr) return launch.snapshot != nullptr;
  return process.links.reaches.contains(launch.place);
}

std::vector<ChainSpan> chain_spans(const Process& process, const NumberSet& selected) {
  std::vector<ChainSpan> spans;
  for (const Launch& launch : process.launches) {
    if (!selected.contains(launch.number) || !can_be_chained(process, launch)) continue;
    if (spans.empty() || spans.back().last + 1 != launch.number ||
        spans.back().recorded() != process.links.chain_at(launch.place))
      spans.push_back({&process, launch.number});
    spans.back().last = launch.number;
  }
  return spans;
}

std::vector<ChainCommand> commands_in_order(const ChainSpan& span) {
  std::vector<ChainCommand> commands =
      commands_from(span.recorded() != nullptr ? span.recorded()->begin : span.first_launch().place, span);
  bool is_settled = false;
  if (span.reaches_recorded_end() && !span.recorded()->problem.empty() &&
      std::ranges::any_of(commands, &ChainCommand::is_held)) {
    const size_t before_held = std::ranges::find_if(commands, &ChainCommand::is_held) - commands.begin();
    const size_t count = std::max(before_held, count_settled(*span.process, commands));
    is_settled = count > 0 && commands[count - 1].place >= span.first_launch().place;
    if (is_settled) commands.resize(count);
  }
  // No command is under way when a result is stored, so none moves past it.
  const auto is_result = [](const ChainCommand& each) {
    return each.holding != nullptr && each.holding->is_result;
  };
  for (auto begin = commands.begin(); begin != commands.end();) {
    const auto end = std::find_if(begin, commands.end(), is_result);
    sort_by_start(*span.process, {begin, end});
    begin = std::find_if_not(end, commands.end(), is_result);
  }
  for (ChainCommand& command : commands) command.is_held &= !is_settled;
  return commands;
}

std::optional<uint64_t> captured_ns(const ChainSpan& span) {
  const std::vector<ChainCommand> commands = commands_from(span.first_launch().place, span);
  if (!have_one_clock(*span.process, commands)) return std::nullopt;
  std::vector<std::pair<uint64_t, uint64_t>> under_way;
  for (const ChainCommand& command : commands) {
    if (const format::Timing* timing = command.timing())
      under_way.emplace_back(timing->queued_ns, timing->ended_ns);
  }
  std::ranges::sort(under_way);
  uint64_t total = 0;
  uint64_t counted_to = 0;
  for (const auto& [begin, end] : under_way) {
    const uint64_t from = std::max(begin, counted_to);
    counted_to = std::max(from, end);
    total += counted_to - from;
  }
  return total;
}

}  // namespace clc
