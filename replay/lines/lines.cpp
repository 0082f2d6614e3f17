#include "replay/lines/lines.hpp"

#include <numeric>

#include "common/base/text.hpp"
#include "replay/engine/source_lines.hpp"
#include "replay/lines/advice.hpp"
#include "replay/lines/limits.hpp"
#include "replay/lines/tallies.hpp"
#include "replay/plan/typical_launch.hpp"

namespace clc::replay {
namespace {

using probe::Effort;

class CostSheet {
 public:
  explicit CostSheet(const Tally& tally) : tally_(tally), times_(estimated_times(tally)) {
    kernel.launches = tally.launches;
    kernel.time_ns = tally.ns;
    kernel.warp_width = tally.widths.warp;
    kernel.is_width_told = tally.widths.is_told;
    for (const probe::ListedLine& line : listing_.lines) add_line(line);
    for (size_t index = 0; index < times_.size(); ++index) add_operation(index);
    add_loops();
    for (size_t sample = 0; sample < listing_.samples.size(); ++sample) add_advice(sample);
    std::ranges::stable_sort(kernel.lines, {}, [&](const LineCost& each) {
      return std::tuple(each.place.file == own_file_, each.place.file, each.place.line);
    });
  }

  KernelCosts kernel;
  std::vector<Finding> advice;

 private:
  void add_line(const probe::ListedLine& listed) {
    LineCost& line = kernel.lines.emplace_back();
    line.place = line_of(listed.place, tally_.files);
    line.indent = listed.indent;
    for (const uint32_t counter : listed.counters)
      line.runs = std::max(line.runs.value_or(0), tally_.counts[counter]);
    if (kernel.lines.size() == 1) own_file_ = line.place.file;
  }

  Costs own_costs(size_t index) const {
    Costs costs = costs_of(listing_.operations[index], tally_.totals[index]);
    costs.share = total_ns_ > 0 ? times_[index] / total_ns_ : 0;
    return costs;
  }

  void add_operation(size_t index) {
    const probe::Operation& operation = listing_.operations[index];
    const OperationTotal& total = tally_.totals[index];
    LineCost& line = kernel.lines[operation.line];
    line.add(own_costs(index));
    kernel.add(own_costs(index));
    // A statement may go on over several lines.
    if (listing_.lines[operation.line].counters.empty())
      line.runs = std::max(line.runs.value_or(0), total.count);
    const bool is_named =
        is_one_of(operation.effort, {Effort::kImageRead, Effort::kImageWrite, Effort::kAtomic}) ||
        (operation.effort == Effort::kFunction && total.is_costly);
    if (is_named && total.count > 0) line.functions[function_name(operation)] += total.count;
  }

  // A function's costs are shared among its calls by their counts.
  Costs costs_with_calls(size_t index) {
    const probe::Operation& operation = listing_.operations[index];
    Costs costs = own_costs(index);
    if (!operation.callee || tally_.totals[index].count == 0) return costs;
    if (!functions_.contains(*operation.callee)) {
      Costs& whole = functions_[*operation.callee];
      for (size_t each = 0; each < times_.size(); ++each) {
        if (listing_.operations[each].function == *operation.callee) whole.add(costs_with_calls(each));
      }
    }
    costs.add(functions_[*operation.callee], static_cast<double>(tally_.totals[index].count) /
                                                 tally_.counts[listing_.functions[*operation.callee]]);
    return costs;
  }

  void add_loops() {
    for (const probe::ListedLoop& loop : listing_.loops)
      kernel.loops.push_back(
          {{}, kernel.lines[loop.line].place, tally_.counts[loop.entries], tally_.counts[loop.rounds]});
    for (size_t index = 0; index < times_.size(); ++index) {
      for (std::optional<uint32_t> loop = listing_.operations[index].loop; loop;
           loop = listing_.loops[*loop].outer)
        kernel.loops[*loop].add(costs_with_calls(index));
    }
  }

  void add_advice(size_t sample) {
    std::optional<Finding> found = advice_at(tally_, sample);
    LineCost& line = kernel.lines[listing_.samples[sample].line];
    if (!found || std::ranges::count(line.advice, name_of(found->kind)) > 0) return;
    line.advice.emplace_back(name_of(found->kind));
    found->place = line.place;
    found->place.work_item = tally_.patterns[sample].work_item;
    found->kernel = tally_.kernel;
    found->launch = tally_.launch;
    advice.push_back(*found);
  }

  const Tally& tally_;
  const probe::Listing& listing_ = tally_.listing;
  const std::vector<double> times_;
  const double total_ns_ = std::reduce(times_.begin(), times_.end());
  std::string own_file_;
  std::map<uint32_t, Costs> functions_;
};

// Each chain; or for each kernel, a typical launch of the size that took the most time.
std::vector<Result*> results_to_count(Survey& survey) {
  std::vector<Result*> chosen = typical_results(survey.results, survey.plan.request);
  const auto time_of = [](const Result* each) {
    return std::reduce(each->task.group->captured_ns.begin(), each->task.group->captured_ns.end());
  };
  if (survey.plan.is_of_chains) return chosen;
  std::ranges::stable_sort(chosen, std::greater(), time_of);
  std::set<KernelId> seen;
  std::erase_if(chosen, [&](const Result* each) { return !seen.insert(each->task.group->id()).second; });
  return chosen;
}

void count_version(Survey& survey, Result& result, const Variant& variant, const std::string& version) {
  Replayer& replayer = survey.replayer;
  const format::Process& process = *result.task.workload.process;
  for (const Tally& tally : tallies_of(replayer, result.task.workload, variant, true)) {
    if (!tally.obstacle.empty()) {
      survey.report.unchecked.push_back(fmt::format("the lines of {}{} were not counted: {}",
                                                    version == "original" ? "the original " : "",
                                                    display_name(tally.kernel), tally.obstacle));
      continue;
    }
    CostSheet sheet(tally);
    sheet.kernel.version = version;
    find_limit(tally, replayer.target.kind() != "gpu", sheet.kernel);
    const format::Launch& launch = *process.find_launch(tally.launch);
    survey.profiles.push_back(
        {{LaunchRef{&process, &launch}, &survey.plan.group_of(launch)}, variant, std::move(sheet.kernel)});
    for (Finding& each : sheet.advice) {
      each.process = process.number;
      each.device_index = replayer.target.index;
      each.allowed_by = replayer.request.rules.allowing(each.kind, each.kernel, each.variable);
      if (variant == replayer.request.change) result.findings.push_back(each);
    }
  }
}

void count_all(Survey& survey) {
  const Request& request = survey.plan.request;
  const std::vector<Result*> chosen = results_to_count(survey);
  for (size_t index = 0; index < chosen.size(); ++index) {
    survey.plan.listener.progress(index, chosen.size(),
                                  "counting the lines of " + chosen[index]->task.title());
    if (request.changes_launches()) count_version(survey, *chosen[index], {}, "original");
    count_version(survey, *chosen[index], request.change,
                  request.changes_launches() ? "changed" : "captured");
  }
}

}  // namespace

Conductor prepare(const Lines& /*study*/, const Plan& /*plan*/) { return {count_all}; }

}  // namespace clc::replay
