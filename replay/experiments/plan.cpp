#include "replay/experiments/plan.hpp"

#include <algorithm>
#include <set>
#include <unordered_set>

#include "common/base/error.hpp"
#include "common/base/text.hpp"
#include "launch/captured_launch.hpp"
#include "launch/change/build_options.hpp"
#include "replay/experiments/kernel_selection.hpp"

namespace clc::replay {
namespace {

class Planner {
 public:
  explicit Planner(Plan& plan) : plan_(plan) {}

  void add(const format::Process& process, const format::Launch& launch) {
    Group*& group = by_site_[launch.site];
    if (group == nullptr) group = &group_of(process, launch);
    ++plan_.launches;
    ++group->launches;
    if (launch.timing.timed) group->captured_ns.push_back(launch.timing.device_ns());
    if (launch.snapshot == nullptr) return gaps_.add(process, launch);
    group->snapshots.push_back({&process, &launch});
    plan_.tasks.push_back({group->snapshots.back(), group});
  }

 private:
  using Sizes = std::vector<uint64_t>;

  Group& group_of(const format::Process& process, const format::Launch& launch) {
    const format::Kernel& kernel = process.kernel_of(launch);
    const std::string key = kernel_id(process, kernel).second;
    const format::Site& site = *launch.site;
    Group*& group = by_key_[{kernel.name, key, site.global, site.local}];
    if (group == nullptr) {
      group =
          &plan_.groups.emplace_back(Group{plan_.groups.size(), kernel.name, key, site.global, site.local});
    }
    return *group;
  }

  Plan& plan_;
  std::map<const format::Site*, Group*> by_site_;
  std::map<std::tuple<std::string, std::string, Sizes, Sizes>, Group*> by_key_;
  GapTally gaps_{plan_.gaps};
};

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
  for (const auto& [ref, group] : tasks) {
    const std::array<uint64_t, 2> which{ref.process->info.start_unix_ns, ref.launch->number};
    hash = hash64(std::as_bytes(std::span(which)), hash);
  }
  return fmt::format("{:016x}", hash);
}

}  // namespace

void GapTally::add(const format::Process& process, const format::Launch& launch) {
  const auto omission = process.omissions.find(launch.number);
  const std::string detail = omission != process.omissions.end() ? omission->second : "";
  const auto [entry, is_new] = by_cause_.try_emplace({launch.choice, detail}, gaps_.size());
  if (is_new)
    gaps_.push_back({process.why_no_snapshot(launch),
                     is_one_of(launch.choice, {format::Choice::kChosen, format::Choice::kChained})});
  ++gaps_[entry->second].launches;
}

Plan::Plan(const format::Capture& capture, const Settings& settings, Listener& listener)
    : several_processes(capture.processes().size() > 1 && !settings.process) {
  const format::Process* only = settings.process ? &capture.process(*settings.process) : nullptr;
  const std::set<KernelId> kernels = selected_kernels(capture, settings, listener);
  Planner planner(*this);
  for (const auto& process : capture.processes()) {
    std::map<format::Id, KernelId> ids;
    for (const auto& [id, kernel] : process->kernels) {
      if (KernelId own = kernel_id(*process, kernel); kernels.contains(own)) ids[id] = std::move(own);
    }
    for (const format::Launch& launch : process->launches) {
      const bool is_selected =
          (only == nullptr || only == process.get()) && settings.launches.contains(launch.number);
      if (!is_selected && launch.snapshot == nullptr) continue;
      const auto id = ids.find(launch.site->kernel);
      if (id == ids.end()) continue;
      if (is_selected) {
        planner.add(*process, launch);
      } else {
        unselected[id->second].push_back({process.get(), &launch});
      }
    }
  }
  if (launches == 0) fail("no launch is selected; clinspect launches lists them");
  if (tasks.empty())
    fail("nothing to replay: no snapshot among {}: {}", count_of(launches, "launch"), gaps[0].reason);
  if (settings.changes_launches() || settings.tunes()) totals = totals_of(capture, groups, kernels);
  snapshots = tasks.size();
  identity = identity_of(tasks);
  // A shard is a run of neighbours, since those share programs and memory.
  const Shard shard = settings.shard.value_or(Shard());
  tasks = std::vector(tasks.begin() + snapshots * shard.index / shard.count,
                      tasks.begin() + snapshots * (shard.index + 1) / shard.count);
}

void add_losses(const format::Capture& capture, std::span<const Gap> gaps, const Settings& settings,
                std::vector<std::string>& unchecked) {
  if (settings.shard && settings.shard->index > 0) return;
  for (const Gap& gap : gaps) {
    if (!gap.was_chosen) continue;
    unchecked.push_back(fmt::format("{} chosen for a snapshot, with none stored: {}",
                                    count_of(gap.launches, "launch"), gap.reason));
  }
  for (const auto& process : capture.processes()) {
    if (settings.process && *settings.process != process->number) continue;
    if (process->ending == format::Ending::kStopped) {
      unchecked.push_back(fmt::format("process {} ran on after its capture had stopped", process->number));
    }
    for (const std::string& line : process->unrecorded_launches())
      unchecked.push_back(fmt::format("process {}: {}", process->number, line));
    for (const format::Damage& damage : process->damage) {
      unchecked.push_back(fmt::format("process {} is damaged: {}; clinspect check names the launches",
                                      process->number, damage.what));
    }
  }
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

bool has_visible_effect(const Plan& plan, const Group& group) {
  return std::ranges::any_of(plan.groups, [&](const Group& other) {
    return other.has_kernel_of(group) && std::ranges::any_of(other.snapshots, changes_memory);
  });
}

}  // namespace clc::replay
