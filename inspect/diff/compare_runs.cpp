#include <algorithm>

#include "common/base/fmt.hpp"
#include "common/base/text.hpp"
#include "inspect/diff/chain_results.hpp"
#include "inspect/diff/deciding_command.hpp"
#include "inspect/diff/diff.hpp"
#include "inspect/diff/fingerprints.hpp"
#include "inspect/diff/timing.hpp"
#include "inspect/model/names.hpp"

namespace clc::inspect {
namespace {

using Launches = std::vector<const Launch*>;

Launches launches_selected(const Process& process, const Filter& filter) {
  Launches launches;
  for_each_selected(process, filter, [&](const Launch& launch) { launches.push_back(&launch); });
  return launches;
}

void add_unpaired(const Process& process, const Launches& launches, size_t first, size_t end,
                  std::vector<UnpairedRun>& runs) {
  if (first == end) return;
  runs.push_back({process.number, launches[first]->number, launches[end - 1]->number, end - first,
                  process.kernel_of(*launches[first]).name});
}

class RunComparer {
 public:
  RunComparer(const Capture& a, const Capture& b, const Rules& rules)
      : diff_{.a = &a, .b = &b}, rules_(rules), a_types_(a), b_types_(b) {}

  void add_aligned(const Process& a_process, const Launches& a_launches, const Process& b_process,
                   const Launches& b_launches, bool as_given) {
    const Side a(*diff_.a, a_types_, a_process);
    const Side b(*diff_.b, diff_.a == diff_.b ? a_types_ : b_types_, b_process);
    count(a_process, a_launches, /*in_a=*/true);
    count(b_process, b_launches, /*in_a=*/false);
    Walk walk{a, b, PairComparer(a, b, rules_), {.process = a_process.number}};
    walk.chain_spot = {.process = a_process.number, .is_chained = true};
    walk.has_equal_chains = !as_given && have_equal_chain_results(a, b);
    IndexPair next;
    for (const auto& [i, j] : as_given ? std::vector{next} : aligned(a, a_launches, b, b_launches)) {
      add_unpaired(a_process, a_launches, next.first, i, diff_.only_in_a);
      add_unpaired(b_process, b_launches, next.second, j, diff_.only_in_b);
      walk.unpaired += (i - next.first) + (j - next.second);
      add_pair(walk, *a_launches[i], *b_launches[j]);
      next = {i + 1, j + 1};
    }
    add_unpaired(a_process, a_launches, next.first, a_launches.size(), diff_.only_in_a);
    add_unpaired(b_process, b_launches, next.second, b_launches.size(), diff_.only_in_b);
    if (!as_given && walk.chain_spot.launches > 0)
      walk.chain_spot.command = chain_deciding_command(*diff_.a, *diff_.b, rules_);
    for (const BlindSpot& spot : {walk.chain_spot, walk.blind_spot}) {
      if (spot.launches > 0) diff_.blind_spots.push_back(spot);
    }
  }

  void add_alone(const Process& process, const Launches& launches, bool in_a) {
    count(process, launches, in_a);
    add_unpaired(process, launches, 0, launches.size(), in_a ? diff_.only_in_a : diff_.only_in_b);
  }

  Diff finish() {
    std::ranges::set_difference(names_.first, names_.second, std::back_inserter(diff_.kernels_removed));
    std::ranges::set_difference(names_.second, names_.first, std::back_inserter(diff_.kernels_added));
    // Before the changes of the builds are moved away.
    for (auto& [key, group] : groups_) {
      if (group.undecided)
        group.undecided->command = deciding_command(*diff_.a, *diff_.b, group.doubts, rules_);
    }
    for (auto& [keys, change] : builds_) {
      if (change) diff_.builds.push_back(std::move(*change));
    }
    for (auto& [key, setting] : settings_) diff_.settings.push_back(std::move(setting));
    std::ranges::stable_sort(diff_.settings, {}, &SettingChange::first_launch);
    for (auto& [key, group] : groups_) {
      group.row.a_time = estimate_median(std::move(group.a_times));
      group.row.b_time = estimate_median(std::move(group.b_times));
      diff_.kernels.push_back(std::move(group.row));
      if (group.culprit) diff_.culprits.push_back(std::move(*group.culprit));
      if (group.undecided) diff_.undecided.push_back(std::move(*group.undecided));
    }
    diff_.drift = judge_times(diff_.kernels);
    std::ranges::stable_sort(diff_.culprits, std::greater(), &Culprit::error);
    std::ranges::stable_sort(diff_.undecided, {},
                             [](const Undecided& each) { return each.a.launch->number; });
    std::ranges::stable_sort(diff_.kernels, std::greater(), [](const KernelDiff& row) {
      return std::max(row.a_time.median, row.b_time.median) * row.pairs;
    });
    return std::move(diff_);
  }

 private:
  struct Group {
    KernelDiff row;
    const BuildChange* build_change = nullptr;
    std::optional<Culprit> culprit;
    std::optional<Undecided> undecided;
    std::vector<PairsInDoubt> doubts;  // of those, the ones that a replay decides
    std::vector<double> a_times;
    std::vector<double> b_times;
  };

  // The way through one pair of processes.
  struct Walk {
    const Side& a;
    const Side& b;
    PairComparer comparer;
    BlindSpot blind_spot;
    BlindSpot chain_spot;

    uint64_t unpaired = 0;
    bool has_equal_chains = false;
    bool diverged = false;
    bool has_reordered = false;
  };

  static std::vector<IndexPair> aligned(const Side& a, const Launches& a_launches, const Side& b,
                                        const Launches& b_launches) {
    std::set<std::string> shared;
    std::ranges::set_intersection(build_keys(a.process), build_keys(b.process),
                                  std::inserter(shared, shared.end()));
    return align(alignment_keys(a.process, a.reader, a_launches, shared),
                 alignment_keys(b.process, b.reader, b_launches, shared));
  }

  void count(const Process& process, const Launches& launches, bool in_a) {
    const auto mine = [in_a](auto& both) -> auto& { return in_a ? both.first : both.second; };
    ++mine(diff_.processes);
    mine(diff_.launches) += launches.size();
    std::set<const format::Site*> sites;
    for (const Launch* launch : launches) {
      if (!sites.insert(launch->site).second) continue;
      mine(names_).insert(process.kernel_of(*launch).name);
      const format::Device& device = process.device_of(*launch);
      mine(diff_.devices)
          .insert(fmt::format("{} ({} {})", trim(device.name), device.platform, device.driver));
    }
  }

  Group& group_of(const format::Kernel& a, const format::Program* a_program,
                  const format::Program* b_program) {
    Group*& group = group_by_programs_[{&a, b_program}];
    if (group != nullptr) return *group;
    const auto key = [](const format::Program* program) {
      return program != nullptr ? program->portable().key : "";
    };
    group = &groups_[{a.name, key(a_program), key(b_program)}];
    group->row.name = a.name;
    if (a_program == nullptr || b_program == nullptr) return *group;
    group->row.program = a_program->portable().id();
    const auto [place, added] = builds_.try_emplace({key(a_program), key(b_program)});
    std::optional<BuildChange>& change = place->second;
    if (added) change = compare_builds(*diff_.a, *a_program, *diff_.b, *b_program);
    if (change) change->kernels.insert(a.name);
    group->build_change = change ? &*change : nullptr;
    return *group;
  }

  void add_pair(Walk& walk, const Launch& a, const Launch& b) {
    const format::Kernel& kernel = walk.a.process.kernel_of(a);
    Group& group = group_of(kernel, walk.a.process.program_of(kernel),
                            walk.b.process.program_of(walk.b.process.kernel_of(b)));
    if (const auto time = walk.a.clocks.device_ns(a)) group.a_times.push_back(*time);
    if (const auto time = walk.b.clocks.device_ns(b)) group.b_times.push_back(*time);
    PairResult result = walk.comparer.compare_launches(a, b);
    const format::Device& a_device = walk.a.process.device_of(a);
    const format::Device& b_device = walk.b.process.device_of(b);
    group.row.is_unchanged =
        group.build_change == nullptr && a_device.name == b_device.name && a_device.driver == b_device.driver;
    const bool is_chained_in_a = walk.a.process.links.reaches.contains(a.place);
    const bool is_chained_in_b = walk.b.process.links.reaches.contains(b.place);
    const bool has_snapshots = a.snapshot != nullptr && b.snapshot != nullptr;
    result.memory_compared |= !has_snapshots && is_chained_in_a && is_chained_in_b && walk.has_equal_chains;
    tally(group.row, result);
    if (has_snapshots) note_unseen_results({&walk.a.process, &a}, {&walk.b.process, &b}, result);
    note_errors(group, {&walk.a.process, &a}, {&walk.b.process, &b}, result);
    walk.has_reordered |= group.undecided && group.undecided->is_scheduled();
    add_settings(walk.a.process, a, b, result);
    if (walk.diverged) return;
    if (!result.differences.empty()) return diverge(walk, group, a, b, std::move(result));
    if (has_snapshots || result.memory_compared) return;
    const bool can_be_saved =
        (is_chained_in_a || a.snapshot != nullptr) && (is_chained_in_b || b.snapshot != nullptr);
    BlindSpot& spot = can_be_saved ? walk.chain_spot : walk.blind_spot;
    if (spot.launches++ == 0) std::tie(spot.a.first, spot.b.first) = std::pair(a.number, b.number);
    std::tie(spot.a.second, spot.b.second) = std::pair(a.number, b.number);
  }

  void note_unseen_results(format::LaunchRef a, format::LaunchRef b, const PairResult& result) {
    std::set<std::string> reasons;
    for (const auto& [process, launch] : {a, b}) {
      if (!launch->snapshot->outputs)
        reasons.emplace("a launch failed or never finished, or its outputs were not stored");
      // What keeps a kernel without a program from being replayed does not hide its memory.
      const format::Program* const program = process->program_of(process->kernel_of(*launch));
      if (program == nullptr || program->build.origin == format::Origin::BuiltIn || result.is_all_ignored)
        continue;
      for (const auto& caveat : launch->snapshot->inputs.caveats) {
        if (caveat->effect == format::Effect::Skipped) reasons.insert(caveat->reason);
      }
    }
    for (const std::string& reason : reasons) ++diff_.unseen[reason];
  }

  void note_errors(Group& group, format::LaunchRef a, format::LaunchRef b, const PairResult& result) const {
    const PairsInDoubt doubt{a, b, a.launch->number, b.launch->number, group.build_change};
    if (result.adds_error() && (!group.culprit || result.output_error.relative_l2 > group.culprit->error)) {
      const auto error_of = [](const Difference& each) {
        return each.cause == Difference::Cause::kOutputs ? each.comparison->relative_l2 : -1;
      };
      const double inherited = result.input_error.relative_l2;
      group.culprit = {a,
                       b,
                       result.output_error.relative_l2,
                       inherited,
                       std::ranges::max(result.differences, {}, error_of).what,
                       inherited > 0 ? deciding_command(*diff_.a, *diff_.b, {doubt}, rules_) : ""};
    }
    // Behind inputs that surely differ, there is nothing to decide.
    if (result.undecided.empty() ||
        (!result.differences.empty() && result.differences.front().precedes_launch()))
      return;
    if (!group.undecided) group.undecided = {a, b, 0, result.undecided};
    ++group.undecided->pairs;
    if (group.undecided->is_scheduled()) return;
    if (group.doubts.empty() || group.doubts.back().a.process != a.process) group.doubts.push_back(doubt);
    group.doubts.back().last_of_a = a.launch->number;
    group.doubts.back().last_of_b = b.launch->number;
  }

  void tally(KernelDiff& row, const PairResult& result) {
    ++diff_.pairs;
    ++row.pairs;
    if (result.memory_compared) {
      ++diff_.memory_compared;
      ++row.memory_compared;
    }
    if (result.uninitialized_differs) ++diff_.uninitialized;
    if (result.has_unused_inputs) ++diff_.unused_inputs;
    if (result.poison_would_tell && result.differences.empty()) {
      ++diff_.poison_would_tell;
      // The same code on the same device and the same inputs makes the same stores.
      if (!row.is_unchanged || result.has_other_inputs) ++diff_.may_lack_stores;
    }
    diff_.ignored += result.ignored;
    if (!result.differences.empty()) {
      ++(result.differences.front().precedes_launch() ? row.inputs_differ : row.outputs_differ);
    } else if (result.undecided.empty() && (result.inputs_only_close || result.outputs_only_close)) {
      ++diff_.only_close;
    }
  }

  void add_settings(const Process& process, const Launch& a, const Launch& b, const PairResult& result) {
    const auto add = [&](const std::string& what, const std::string& from, const std::string& to) {
      const std::string& kernel = process.kernel_of(a).name;
      SettingChange& change = settings_[{kernel, what}];
      if (change.launches++ == 0) change = {kernel, what, from, to, process.number, a.number, 1};
    };
    const format::Site& x = *a.site;
    const format::Site& y = *b.site;
    if (x.global != y.global) add("global size", format_work_size(x.global), format_work_size(y.global));
    if (x.local != y.local) add("local size", format_work_size(x.local), format_work_size(y.local));
    const auto offset = [](const format::Site& site) {
      const bool none = std::ranges::all_of(site.offset, [](uint64_t step) { return step == 0; });
      return none ? "0" : format_work_size(site.offset);
    };
    if (x.offset != y.offset && offset(x) != offset(y)) add("global offset", offset(x), offset(y));
    for (const Difference& difference : result.differences) {
      if (difference.cause == Difference::Cause::kArguments) add(difference.what, difference.a, difference.b);
    }
  }

  static std::vector<std::string> remarks_on(const Walk& walk, const Group& group, const Launch& a,
                                             const Launch& b, const PairResult& result) {
    std::vector<std::string> remarks;
    const auto remark = [&](bool applies, const std::string& text) {
      if (applies) remarks.push_back(text);
    };
    if (result.differences.front().precedes_launch()) {
      remark(walk.blind_spot.launches + walk.chain_spot.launches > 0,
             "an earlier launch without a snapshot may be the cause");
      remark(walk.unpaired > 0, "an earlier launch that only one run has may be the cause");
      remark(walk.has_reordered,
             "an earlier launch that gave the same elements in another order may be the cause");
      remark(result.poison_would_tell,
             "these bytes may be ones that nothing has defined; capture both runs with --poison to tell");
      return remarks;
    }
    remark(walk.a.process.kernel_of(a).name != walk.b.process.kernel_of(b).name,
           "these are two different kernels");
    remark(group.build_change != nullptr, "the kernel was built from different source or options");
    remark(a.site->global != b.site->global || a.site->local != b.site->local, "the work sizes differ");
    remark(result.inputs_only_close, "the inputs differed within tolerance; --ulp 0 finds where that began");
    remark(result.uninitialized_differs,
           "a buffer held uninitialized bytes that differ, which the kernel may read; capture both runs with "
           "--poison to tell");
    for (const auto& [side, launch] : {std::pair(&walk.a, &a), std::pair(&walk.b, &b)}) {
      if (launch->snapshot == nullptr) continue;
      const char* name = side == &walk.a ? "in A, " : "in B, ";
      if (const auto writer = side->process.concurrent_writer(*launch)) remarks.push_back(name + *writer);
      for (const auto& caveat : side->types.caveats(side->process, *launch))
        remarks.push_back(name + caveat.reason);
    }
    return remarks;
  }

  void diverge(Walk& walk, const Group& group, const Launch& a, const Launch& b, PairResult result) {
    walk.diverged = true;
    const auto when = [&](format::LaunchRef ref) {
      return start_offset_ns(*diff_.a, *ref.process) + ref.launch->host_ns;
    };
    if (diff_.divergence && when(diff_.divergence->a) <= when({&walk.a.process, &a})) return;
    std::vector<std::string> remarks = remarks_on(walk, group, a, b, result);
    const bool is_amplified =
        result.differences.front().cause == Difference::Cause::kOutputs && !result.adds_error();
    diff_.divergence = {{&walk.a.process, &a},
                        {&walk.b.process, &b},
                        std::move(result.differences),
                        std::move(remarks),
                        is_amplified};
  }

  Diff diff_;
  const Rules& rules_;
  CaptureTypes a_types_;
  CaptureTypes b_types_;
  std::pair<std::set<std::string>, std::set<std::string>> names_;
  std::map<std::array<std::string, 3>, Group> groups_;
  std::map<std::pair<const format::Kernel*, const format::Program*>, Group*> group_by_programs_;
  std::map<std::pair<std::string, std::string>, std::optional<BuildChange>> builds_;
  std::map<std::pair<std::string, std::string>, SettingChange> settings_;
};

}  // namespace

std::vector<Rule> Diff::settling_rules() const {
  std::vector<Rule> rules;
  const auto add = [&](const std::vector<Difference>& differences) {
    for (const Difference& difference : differences) {
      if (difference.rule) merge_rule(rules, *difference.rule);
    }
  };
  if (divergence && !divergence->differences.front().precedes_launch()) add(divergence->differences);
  for (const Undecided& each : undecided) {
    if (each.differences.front().is_reordering()) add(each.differences);
  }
  return rules;
}

bool Diff::differs() const {
  return divergence || processes.first != processes.second || !only_in_a.empty() || !only_in_b.empty() ||
         !builds.empty() || !settings.empty() || !kernels_added.empty();
}

Diff::Outcome Diff::outcome() const {
  if (!trouble.empty()) return Outcome::kTrouble;
  return differs() ? Outcome::kDifferent : is_decided() ? Outcome::kSame : Outcome::kUndecided;
}

Diff diff_captures(const Capture& a, const Capture& b, const Filter& filter, const Rules& rules) {
  RunComparer comparer(a, b, rules);
  const std::vector<const Process*> a_processes = selected_processes(a, filter);
  const std::vector<const Process*> b_processes = selected_processes(b, filter);
  for (size_t i = 0; i < std::max(a_processes.size(), b_processes.size()); ++i) {
    const bool in_a = i < a_processes.size();
    const Process& process = in_a ? *a_processes[i] : *b_processes[i];
    if (in_a && i < b_processes.size()) {
      comparer.add_aligned(process, launches_selected(process, filter), *b_processes[i],
                           launches_selected(*b_processes[i], filter), /*as_given=*/false);
    } else {
      comparer.add_alone(process, launches_selected(process, filter), in_a);
    }
  }
  Diff diff = comparer.finish();
  find_trouble(diff, /*needs_whole_runs=*/true);
  return diff;
}

Diff diff_launches(const Capture& a, format::LaunchRef a_launch, const Capture& b, format::LaunchRef b_launch,
                   const Rules& rules) {
  RunComparer comparer(a, b, rules);
  comparer.add_aligned(*a_launch.process, {a_launch.launch}, *b_launch.process, {b_launch.launch},
                       /*as_given=*/true);
  Diff diff = comparer.finish();
  find_trouble(diff, /*needs_whole_runs=*/false);
  return diff;
}

}  // namespace clc::inspect
