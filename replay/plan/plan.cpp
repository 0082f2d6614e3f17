#include "replay/plan/plan.hpp"

#include <algorithm>
#include <set>
#include <unordered_set>

#include "common/base/error.hpp"
#include "common/base/text.hpp"
#include "launch/captured_launch.hpp"
#include "launch/change/build_options.hpp"
#include "launch/unapplied_changes.hpp"
#include "replay/plan/kernel_selection.hpp"

namespace clc::replay {
namespace {

class Planner {
 public:
  explicit Planner(Plan& plan) : plan_(plan) {}

  void add_process(const format::Process& process) {
    const Selection& selection = plan_.request.selection;
    const bool is_chosen = selection.process.value_or(process.number) == process.number;
    const std::vector<ChainSpan> spans =
        plan_.is_of_chains && is_chosen ? chain_spans(process, selection.launches) : std::vector<ChainSpan>();
    std::map<format::Id, KernelId> ids;
    for (const auto& [id, kernel] : process.kernels) {
      if (KernelId own = kernel_id(process, kernel); plan_.is_of_chains || plan_.kernels.contains(own))
        ids[id] = std::move(own);
    }
    for (const format::Launch& launch : process.launches) {
      const bool is_selected = is_chosen && selection.launches.contains(launch.number);
      if (!is_selected && launch.snapshot == nullptr) continue;
      const auto id = ids.find(launch.site->kernel);
      if (id == ids.end()) continue;
      if (!is_selected) {
        plan_.unselected[id->second].push_back({&process, &launch});
      } else if (!add_launch({&process, &launch}) && !selection.launches.is_everything() && !spans.empty()) {
        fail("these launches cannot be chained: launch {} has no snapshot: {}", launch.number,
             process.why_no_snapshot(launch));
      }
    }
    for (const ChainSpan& span : spans) add_chain(span);
  }

  // No result can tell of snapshots that were chosen and lost, or of launches missing from the journal.
  void add_losses() {
    std::vector<std::string>& losses = plan_.losses;
    std::ranges::move(unapplied_changes(plan_.capture), std::back_inserter(losses));
    for (const Gap& gap : plan_.gaps) {
      if (!gap.was_chosen) continue;
      losses.push_back(fmt::format("{} chosen for a snapshot, with none stored: {}",
                                   count_of(gap.launches, "launch"), gap.reason));
    }
    for (const auto& process : plan_.capture.processes()) {
      if (plan_.request.selection.process.value_or(process->number) != process->number) continue;
      std::ranges::move(losses_of(plan_.capture, *process), std::back_inserter(losses));
    }
  }

 private:
  // Returns whether it can run.
  bool add_launch(LaunchRef ref) {
    const auto& [process, launch] = ref;
    Group*& group = plan_.group_by_site[launch->site];
    if (group == nullptr) group = &group_of(ref);
    ++plan_.launches;
    ++group->launches;
    plan_.snapshots += launch->snapshot != nullptr ? 1 : 0;
    if (launch->timing.timed) group->captured_ns.push_back(launch->timing.device_ns());
    if (plan_.is_of_chains ? !can_be_chained(*process, *launch) : launch->snapshot == nullptr) {
      add_gap(*process, *launch);
      return false;
    }
    group->replayable.push_back(ref);
    if (!plan_.is_of_chains) plan_.all_tasks.push_back({ref, group});
    return true;
  }

  void add_chain(const ChainSpan& span) {
    plan_.all_tasks.push_back(
        {{span, true, {plan_.kernels.begin(), plan_.kernels.end()}}, &plan_.group_of(span.first_launch())});
    const format::RecordedChain* chain = span.recorded();
    if (span.reaches_recorded_end() && !chain->problem.empty())
      plan_.losses.push_back(fmt::format("the chain up to launch {} lacks its memory at the end: {}",
                                         span.last, chain->problem));
  }

  // Launches that one flag ruled out share the first one's explanation.
  void add_gap(const format::Process& process, const format::Launch& launch) {
    const auto omission = process.omissions.find(launch.number);
    const std::string detail = omission != process.omissions.end() ? omission->second : "";
    const auto [entry, is_new] = gap_by_cause_.try_emplace({launch.choice, detail}, plan_.gaps.size());
    if (is_new)
      plan_.gaps.push_back({process.why_no_snapshot(launch),
                            is_one_of(launch.choice, {format::Choice::kChosen, format::Choice::kChained})});
    ++plan_.gaps[entry->second].launches;
  }

  Group& group_of(LaunchRef ref) {
    const auto [name, key] = kernel_id(ref);
    const format::Site& site = *ref.launch->site;
    Group*& group = by_key_[{name, key, site.global, site.local}];
    if (group == nullptr)
      group = &plan_.groups.emplace_back(Group{plan_.groups.size(), name, key, site.global, site.local});
    return *group;
  }

  Plan& plan_;
  std::map<std::tuple<std::string, std::string, WorkSize, WorkSize>, Group*> by_key_;
  std::map<std::pair<format::Choice, std::string>, size_t> gap_by_cause_;
};

bool runs_chains(const format::Capture& capture, const Request& request) {
  const Selection& selection = request.selection;
  if (selection.process) capture.process(*selection.process);
  const auto has_chain = [](const auto& process) { return !process->links.reaches.empty(); };
  if (selection.grouping == Selection::Grouping::kSingly ||
      (selection.grouping == Selection::Grouping::kAsCaptured &&
       std::ranges::none_of(capture.processes(), has_chain)))
    return false;
  if ((!selection.kernel.empty() || !selection.program.empty()) && !request.changes_launches() &&
      request.find<Tune>() == nullptr && request.find<SaveTo>() == nullptr &&
      request.find<Follow>() == nullptr && request.find<Lines>() == nullptr) {
    fail(
        "a chain runs every kernel, so {} only says which of them are edited, tuned, saved, followed or "
        "counted",
        selection.kernel.empty() ? "--program" : "--kernel");
  }
  return true;
}

std::vector<KernelTotals> totals_of(const format::Capture& capture, const std::deque<Group>& groups,
                                    const std::set<KernelId>& selected) {
  std::map<std::string, std::pair<KernelTotals, std::unordered_set<uint64_t>>> by_name;
  for (const Group& group : groups) by_name[group.kernel].first.kernel = group.kernel;
  std::vector<format::Argument> arguments;
  for (const auto& process : capture.processes()) {
    for (const format::Launch& launch : process->launches) {
      const auto entry = by_name.find(process->kernel_of(launch).name);
      if (entry == by_name.end() || !selected.contains(kernel_id(*process, process->kernel_of(launch))))
        continue;
      auto& [totals, sets] = entry->second;
      format::unpack_arguments(launch.packed_arguments, arguments);
      sets.insert(format::hash_of_values(arguments));
      totals.argument_sets = sets.size();
      ++totals.launches;
      totals.snapshots += launch.snapshot != nullptr ? 1 : 0;
    }
  }
  std::vector<KernelTotals> all;
  all.reserve(by_name.size());
  for (const auto& [name, entry] : by_name) all.push_back(entry.first);
  return all;
}

std::string identity_of(const std::vector<Task>& tasks) {
  uint64_t hash = 0;
  for (const auto& [workload, group] : tasks) {
    const std::array<uint64_t, 2> which{workload.process->info.start_unix_ns,
                                        workload.first + (workload.is_chain ? ~workload.last << 32 : 0)};
    hash = hash64(std::as_bytes(std::span(which)), hash);
  }
  return fmt::format("{:016x}", hash);
}

}  // namespace

std::string Task::title() const {
  return workload.is_chain
             ? "the chain of launches " + workload.range()
             : fmt::format("{} at {}", display_name(group->kernel), format_work_size(group->global));
}

Plan::Plan(const format::Capture& capture, const Request& request, Listener& listener)
    : capture(capture),
      request(request),
      listener(listener),
      is_of_chains(runs_chains(capture, request)),
      kernels(selected_kernels(capture, request, is_of_chains, listener)) {
  Planner planner(*this);
  for (const auto& process : capture.processes()) planner.add_process(*process);
  if (launches == 0)
    fail("no launch is selected; for all of them: clinspect launches {}", shell_path(capture.folder()));
  if (all_tasks.empty()) {
    fail("nothing to {}: no snapshot among {}: {}", is_of_chains ? "chain" : "replay",
         count_of(launches, "launch"), gaps[0].reason);
  }
  const auto is_changed = [&](const Group& group) {
    return !group.replayable.empty() && kernels.contains(group.id());
  };
  if (std::ranges::none_of(groups, is_changed))
    fail("the chained launches have no kernel that the edit applies to");
  if (!is_of_chains && (request.changes_launches() || request.find<Tune>() != nullptr))
    totals = totals_of(capture, groups, kernels);

  identity = identity_of(all_tasks);
  // A shard is a run of neighbours, since those share programs and memory.
  const Shard shard = request.selection.shard.value_or(Shard());
  tasks = {all_tasks.begin() + all_tasks.size() * shard.index / shard.count,
           all_tasks.begin() + all_tasks.size() * (shard.index + 1) / shard.count};
  planner.add_losses();
  if (shard.index > 0) losses.clear();
}

std::vector<std::string> losses_of(const format::Capture& capture, const format::Process& process) {
  std::vector<std::string> losses;
  if (process.ending == format::Ending::kStopped)
    losses.push_back(fmt::format("process {} ran on after its capture had stopped", process.number));
  for (const std::string& line : process.unrecorded_launches())
    losses.push_back(fmt::format("process {}: {}", process.number, line));
  for (const format::Damage& damage : process.damage) {
    losses.push_back(fmt::format("process {} is damaged: {}; for the launches: clinspect check {}",
                                 process.number, damage.what, shell_path(capture.folder())));
  }
  return losses;
}

bool program_mentions(const format::Capture& capture, const format::Program& program,
                      std::initializer_list<std::string_view> names) {
  const format::Program& portable = program.portable();
  const auto holds_one = [&](std::string_view text) {
    return std::ranges::any_of(names, [&](std::string_view name) { return mentions(text, name); });
  };
  if (portable.build.origin == format::Origin::Source) {
    return holds_one(portable.build.options) ||
           std::ranges::any_of(capture.source_tree(portable), holds_one, &SourceFile::text);
  }
  return std::ranges::any_of(portable.inputs,
                             [&](const auto* input) { return program_mentions(capture, *input, names); });
}

}  // namespace clc::replay
