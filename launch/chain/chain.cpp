#include "launch/chain/chain.hpp"

#include <set>

#include "common/base/text.hpp"
#include "common/opencl/cl_names.hpp"
#include "launch/chain/chain_memory.hpp"
#include "launch/chain/checks.hpp"
#include "launch/chain/outlines.hpp"

namespace clc {
namespace {

using format::Id;
using format::Route;
using format::TransferKind;
using Step = ChainStep::Kind;
using Known = ChainMemory::Bytes::Kind;

template <typename... Args>
[[noreturn]] void cannot_chain(fmt::format_string<Args...> reason, Args&&... args) {
  throw CannotChain(fmt::format(reason, std::forward<Args>(args)...));
}

class ChainBuilder {
 public:
  ChainBuilder(Chain& chain, CaptureTypes& types, const format::ContentReader& reader, const ChainSpan& span)
      : chain_(chain), types_(types), reader_(reader), span_(span), recorded_(span.recorded()) {}

  void build(bool needs_outputs) {
    if (recorded_ != nullptr && !process_.damage.empty()) cannot_chain("{}", process_.damage.front().what);
    const std::vector<ChainCommand> commands = commands_in_order(span_);
    std::vector<uint64_t> host_ns;  // of each step's command
    uint64_t now = 0;
    for (const ChainCommand& command : commands) {
      if (command.launch != nullptr) {
        now = command.launch->host_ns;
        add_launch(*command.launch);
      } else if (command.holding != nullptr) {
        add_holding(*command.holding);
      } else if (command.transfer == nullptr) {
        add(Step::kWait);
      } else {
        now = command.transfer->host_ns;
        if (!add_transfer(*command.transfer))
          break_ = fmt::format("the chain stops at a transfer after launch {}, whose bytes were not stored",
                               latest_);
      }
      host_ns.resize(chain_.steps.size(), now);
      if (!break_.empty()) break;
    }
    if (!has_begun_) cannot_chain("{}", why_cut_short());
    memory_.add_final_checks(add(Step::kOnlyCheck).checks, !needs_outputs);
    host_ns.push_back(now);
    move_checks_to_releases(chain_, host_ns);
    const bool has_end = span_.reaches_recorded_end();
    if (has_end) chain_.lacks_final_memory = recorded_->problem;
    const bool is_whole =
        recorded_ == nullptr || (has_end && recorded_->problem.empty() && process_.cuts.empty());
    if (!is_whole && std::ranges::any_of(commands, &ChainCommand::is_held))
      chain_.doubt =
          "the application held commands back, perhaps until later ones had run that are not in this chain";
    if (chain_.why_unverifiable.empty() && !has_checks()) {
      chain_.why_unverifiable =
          "nothing was compared: the application read nothing back, and the capture does not hold the memory "
          "at the end of these launches";
      if (const std::string cause = why_cut_short(); !cause.empty()) chain_.why_unverifiable += ": " + cause;
    }
    if (chain_.why_unverifiable.empty()) chain_.unchecked = describe_unchecked();
  }

 private:
  ChainStep& add(Step kind) { return chain_.steps.emplace_back(ChainStep{kind}); }

  bool has_checks() const {
    return std::any_of(chain_.steps.begin() + chain_.lead_in, chain_.steps.end(),
                       [](const ChainStep& step) { return !step.checks.empty(); });
  }

  std::string why_cut_short() const {
    const std::string problem = recorded_ != nullptr ? recorded_->problem : "";
    return break_ + (break_.empty() || problem.empty() ? "" : ": ") + problem;
  }

  std::string describe_unchecked() const {
    std::set<uint64_t> unchecked = unchecked_launches(chain_);
    std::vector<bool> is_run(span_.last - span_.first + 1);
    for (const CapturedLaunch& each : chain_.launches) {
      if (each.launch.number >= span_.first) is_run[each.launch.number - span_.first] = true;
    }
    bool is_cut_short = !break_.empty();
    for (uint64_t number = span_.first; number <= span_.last; ++number) {
      if (!is_run[number - span_.first]) is_cut_short |= unchecked.insert(number).second;
    }
    if (unchecked.empty()) return is_cut_short ? why_cut_short() : "";
    return fmt::format(
        "{} went unchecked, from launch {} on: {}", count_of(unchecked.size(), "launch"), *unchecked.begin(),
        is_cut_short ? why_cut_short()
                     : "nothing of their memory was read back later, or is in the capture at the end");
  }

  Area in_allocation(Area area) const {
    const format::Memory& view = process_.memory.at(area.memory);
    if (!process_.is_known(view))
      cannot_chain(
          "it needs a newer version of clcapture: some memory is of a kind that this one does not know");
    area.memory = view.allocation;
    area.offset += view.offset;
    return area;
  }
  Area whole(Id view) const { return in_allocation({view, 0, process_.memory.at(view).size}); }

  std::string read_back_now() const {
    return chain_.launches.empty() ? "read back before the first launch"
                                   : fmt::format("read back after launch {}", latest_);
  }

  void add_holding(const format::Holding& holding) {
    const Area area = whole(holding.memory);
    if (holding.is_result) {
      memory_.add_checks(area, {&reader_, holding.content, 0, area.size()}, "", add(Step::kOnlyCheck).checks);
      return memory_.set(area, {Known::kStored, holding.content});
    }
    for (const ChainMemory::Patch& patch : memory_.within(area)) {
      if (!patch.value)
        write({area.memory, patch.begin, patch.size()}, holding.content, patch.begin - area.offset,
              chain_.loads);
    }
  }

  void write(const Area& target, Id content, uint64_t offset, std::vector<ChainStep>& into) {
    into.push_back(
        {.kind = Step::kWrite, .target = target, .bytes = {&reader_, content, offset, target.size()}});
    memory_.set(target, {.kind = Known::kStored, .content = content, .offset = offset});
    if (chain_.doubt.empty()) chain_.doubt = into.back().bytes.doubt_of_blanks();
  }

  const CapturedLaunch& keep(const format::Launch& launch, const format::Reach* reach) {
    if (launch.snapshot == nullptr && reach == nullptr)
      cannot_chain("launch {} has no snapshot: {}", launch.number, process_.why_no_snapshot(launch));
    auto [whole_launch, others] =
        launch.snapshot != nullptr ? Outlines::Outlined{&launch} : outlines_.add(launch, *reach);
    const CapturedLaunch& captured = chain_.launches.emplace_back(
        types_, reader_, format::LaunchRef{&process_, whole_launch}, std::move(others));
    if (const std::string obstacle = captured.why_cannot_run(); !obstacle.empty())
      cannot_chain("launch {} cannot run: {}", launch.number, obstacle);
    if (launch.timing.state == format::State::kFailed)
      cannot_chain("launch {} failed in the application, with {}", launch.number,
                   error_name(launch.timing.error));
    for (const MemoryRange& range : captured.ranges) {
      if (!range.memory->variable.empty())
        cannot_chain("launch {} has a program-scope variable that the host accessed, {}", launch.number,
                     range.memory->variable);
    }
    for (const TypedArgument& argument : captured.arguments) {
      if (argument.memory != nullptr && !process_.locate(*whole_launch->snapshot, *argument.memory))
        cannot_chain("the capture lacks memory of launch {}", launch.number);
    }
    return captured;
  }

  // Program-scope variables carry on from launch to launch here, so only a program's first launch needs them
  // right.
  void take_caveats(const CapturedLaunch& captured) {
    const bool is_first = builds_.insert(captured.kernel.build).second;
    const auto& flagged = captured.launch.snapshot->inputs.caveats;
    if (!chain_.why_unverifiable.empty() || captured.caveats.empty() || (!is_first && flagged.empty()))
      return;
    chain_.why_unverifiable =
        fmt::format("launch {}: {}", captured.launch.number, captured.caveats.front().reason);
  }

  void add_launch(const format::Launch& launch) {
    const auto entry = process_.links.reaches.find(launch.place);
    const format::Reach* reach = entry != process_.links.reaches.end() ? &entry->second : nullptr;
    if (launch.snapshot == nullptr && reach != nullptr && reach->open) {
      break_ = fmt::format("launch {} lacks the snapshot that its memory needs: {}", launch.number,
                           process_.why_no_snapshot(launch));
      return;
    }
    const CapturedLaunch& captured = keep(launch, reach);
    take_caveats(captured);
    const format::Snapshot& snapshot = *captured.launch.snapshot;
    if (launch.snapshot != nullptr) {
      for (const format::Region& region : snapshot.inputs.regions)
        catch_up(whole(region.memory()), region.content());
    } else if (!memory_.compute(snapshot)) {
      cannot_chain("the capture lacks memory of launch {}", launch.number);
    }
    if (launch.number >= span_.first && !std::exchange(has_begun_, true))
      chain_.lead_in = chain_.steps.size();
    add(Step::kLaunch).launch = &captured;
    latest_ = launch.number;
    memory_.take_types(captured);
    if (snapshot.outputs) {
      for (const format::Region& region : snapshot.outputs->regions)
        memory_.set(whole(region.memory()),
                    {.kind = Known::kStored, .content = region.content(), .is_result = true});
    } else if (launch.snapshot != nullptr) {
      // Between snapshots, the next one must make up for whatever else happens meanwhile.
      for (const format::Region& region : snapshot.inputs.regions)
        memory_.set(whole(region.memory()), {recorded_ != nullptr ? Known::kComputed : Known::kStale});
    }
    if (chain_.doubt.empty() && recorded_ == nullptr)
      chain_.doubt = process_.concurrent_writer(launch).value_or("");
  }

  // Brings the device to what the capture saw there, and leaves alone what the chain has computed.
  void catch_up(const Area& area, Id content) {
    const uint64_t step = area.run_length();
    for (uint64_t at = 0; at < area.size(); at += step) {
      for (const ChainMemory::Patch& patch : memory_.within({area.memory, area.place_of(at), step})) {
        catch_up(area.memory, patch, {&reader_, content, at + patch.begin - area.place_of(at), patch.size()});
      }
    }
  }

  void catch_up(Id allocation, const ChainMemory::Patch& patch, const StoredBytes& seen) {
    const Area area{allocation, patch.begin, patch.size()};
    if (!patch.value) return write(area, seen.content, seen.offset, chain_.loads);
    if (patch.value->kind == Known::kStale) return write(area, seen.content, seen.offset, chain_.steps);
    if (patch.value->kind == Known::kComputed) return;
    const auto changes = memory_.changes(patch, seen);
    // What changed a result may have read it first.
    if (!changes.empty())
      memory_.add_checks_of_results(area, fmt::format("as the host found it after launch {}", latest_),
                                    add(Step::kOnlyCheck).checks);
    for (const auto& [begin, end] : changes) {
      write({allocation, patch.begin + begin, end - begin}, seen.content, seen.offset + begin, chain_.steps);
      chain_.inferred_writes += end - begin;
    }
  }

  // Without a Move, a transfer's place is known only where it fills its memory.
  Route guess_route(const format::Transfer& transfer) {
    const auto if_whole = [&](Id view) {
      return view != 0 && process_.memory.at(view).size == transfer.bytes
                 ? std::optional(Area{view, 0, transfer.bytes})
                 : std::nullopt;
    };
    if (is_one_of(transfer.kind, {TransferKind::kMigrate, TransferKind::kUnmap})) return {};
    Route route{if_whole(transfer.source), if_whole(transfer.target)};
    route.is_blocking = transfer.target == 0;
    if (transfer.source != 0 && (!route.source || (transfer.target != 0 && !route.target))) {
      memory_.add_checks_of_results(whole(transfer.source), read_back_now(), add(Step::kOnlyCheck).checks);
      if (transfer.target != 0) return {};
    }
    return route;
  }

  // Returns whether the chain can go on.
  bool add_transfer(const format::Transfer& transfer) {
    if (transfer.timing.state == format::State::kFailed)
      cannot_chain("a transfer after launch {} failed in the application, with {}", latest_,
                   error_name(transfer.timing.error));
    const auto entry = process_.links.routes.find(transfer.place);
    const bool has_route = entry != process_.links.routes.end();
    if (recorded_ != nullptr && (!has_route || transfer.kind == TransferKind::kUnknown)) return false;
    const Route route = has_route ? entry->second : guess_route(transfer);
    const Area source = route.source ? in_allocation(*route.source) : Area();
    const Area target = route.target ? in_allocation(*route.target) : Area();
    if (route.is_open && route.source && route.content != 0) catch_up(source, route.content);
    if (!route.pattern.empty()) {
      chain_.steps.push_back({.kind = Step::kFill, .target = target, .pattern = route.pattern});
      memory_.set(target, {.kind = Known::kFilled, .pattern = &entry->second.pattern});
    } else if (route.source && route.target) {
      chain_.steps.push_back({.kind = Step::kCopy, .source = source, .target = target});
      memory_.copy(source, target);
      if (route.content != 0) add_read_checks(target, route.content);
    } else if (route.source) {
      // Of a mapping, only what has changed would cross a bus, and nothing does on a CPU.
      add(transfer.kind == TransferKind::kMap ? Step::kOnlyCheck : Step::kRead).source = source;
      add_read_checks(source, route.content);
    } else if (route.target && route.content != 0) {
      write(target, route.content, 0, chain_.steps);
    } else if (route.target) {
      if (recorded_ != nullptr) return false;
      memory_.set(target, {Known::kStale});
    }
    if (route.is_blocking) add(Step::kWait);
    return true;
  }

  void add_read_checks(const Area& area, Id content) {
    std::vector<ChainCheck>& checks = chain_.steps.back().checks;
    if (content == 0) return memory_.add_checks_of_results(area, read_back_now(), checks);
    memory_.add_checks(area, {&reader_, content, 0, area.size()}, read_back_now(), checks);
    memory_.set(area, {Known::kStored, content});
  }

  Chain& chain_;
  CaptureTypes& types_;
  const format::ContentReader& reader_;
  const ChainSpan& span_;
  const format::RecordedChain* const recorded_;
  const format::Process& process_ = chain_.process;
  ChainMemory memory_{process_, reader_};
  Outlines outlines_{chain_};
  std::string break_;  // why the chain cannot go on
  std::set<Id> builds_;
  uint64_t latest_ = span_.first;  // launch
  bool has_begun_ = false;
};

}  // namespace

Standard ChainCheck::standard(const Rules& rules) const {
  if (typed_by == nullptr) return rules.standard_for("", {}, range);
  return rules.standard_for(typed_by->kernel.name, typed_by->arguments, argument, range.argument, range.type);
}

Chain::Chain(CaptureTypes& types, const format::ContentReader& reader, const ChainSpan& span,
             bool needs_outputs)
    : process(*span.process) {
  ChainBuilder(*this, types, reader, span).build(needs_outputs);
}

}  // namespace clc
