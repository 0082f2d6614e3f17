#include "replay/verify/effects.hpp"

#include "frontend/text/options.hpp"
#include "launch/change/build_options.hpp"
#include "replay/plan/source_items.hpp"

namespace clc::replay {

bool Effects::shows(const KernelId& kernel) {
  const auto [entry, is_new] = known_.try_emplace(kernel);
  if (!is_new) return entry->second;
  const Plan& plan = survey_.plan;
  const auto shows_in_group = [&](const Group& group) {
    return group.kernel == kernel.first && group.program == kernel.second &&
           std::ranges::any_of(group.replayable, changes_memory);
  };
  return entry->second =
             plan.is_of_chains
                 ? std::ranges::any_of(plan.all_tasks,
                                       [&](const Task& task) { return shows_in(task.workload, kernel); })
                 : std::ranges::any_of(plan.groups, shows_in_group);
}

bool Effects::shows_in(const Workload& chain, const KernelId& kernel) const {
  if (!chain.kernels().contains(kernel)) return false;
  Replayer& replayer = survey_.replayer;
  const Evidence without = replayer
                               .run(chain.changing(kernel), {{.is_left_out = true}},
                                    Verify{.looks_for_chance = false}, replayer.target)
                               .evidence;
  return is_failure(without.status()) || std::ranges::any_of(without.differences, is_wrong);
}

bool leaves_as_captured(const Replayer& replayer, LaunchRef launch) try {
  const Request& request = replayer.request;
  const format::Program& program = program_of(launch)->portable();
  if (request.change != Variant{.new_source = true, .edition = request.change.edition} ||
      program.build.origin != format::Origin::Source || !module_in(request.source).empty())
    return false;
  const std::string options = frontend::in_common_spelling(program.build.options, quirks_of(program));
  const auto code_in = [&](const SourceTree& tree) {
    std::string code;
    for (const SourceItem& item :
         items_for_kernel(frontend::active_text(frontend::flatten(tree), options, program.device->macros),
                          kernel_id(launch).first))
      code += item.is_needed && !item.text.starts_with("#line") ? item.text : "";
    return code;
  };
  const SourceTree captured = replayer.capture.source_tree(program);
  const std::string code = code_in(captured);
  // A name that a macro pastes together is not followed.
  return mentions(code, kernel_id(launch).first) && (code + options).find("##") == std::string::npos &&
         code == code_in(tree_of_edit(request.source, captured, options, program.device->macros));
} catch (const Error&) {
  return false;
}

}  // namespace clc::replay
