#include "replay/verify/effects.hpp"

#include "frontend/text/directives.hpp"
#include "frontend/text/options.hpp"
#include "launch/captured_macros.hpp"
#include "launch/change/added_macros.hpp"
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

std::set<std::string> macros_unread_by(const Plan& plan, const std::string& added) {
  const SourceEdit* edit = plan.request.change.new_source ? &plan.request.source : nullptr;
  std::set<std::string> unread = frontend::macros_defined_by(added);
  std::set<std::string> seen;
  for (const Group& group : plan.groups) {
    if (unread.empty()) break;
    if (group.replayable.empty() || !plan.kernels.contains(group.id()) || !seen.insert(group.program).second)
      continue;
    if (const format::Program* program = program_of(group.replayable[0]))
      keep_common(unread, unread_macros(plan.capture, *program, edit, added));
  }
  return unread;
}

bool leaves_as_captured(const Replayer& replayer, LaunchRef launch) try {
  const Request& request = replayer.request;
  const format::Program& program = program_of(launch)->portable();
  if (request.change != Variant{.new_source = true, .edition = request.change.edition} ||
      program.build.origin != format::Origin::Source || !module_in(request.source).empty())
    return false;
  const std::string options = frontend::in_common_spelling(program.build.options, quirks_of(program));
  // The options' macros may name what the kernel uses, too.
  std::string definitions;
  for (const frontend::BuildOption& option : frontend::parse_options(options))
    definitions += option.as_directive();
  const auto code_in = [&](const SourceTree& tree) -> std::optional<std::string> {
    const std::string active =
        frontend::active_text(frontend::flatten(tree), options, program.device->macros);
    std::string code;
    for (const SourceItem& item :
         items_for_kernel(definitions + frontend::without_splices(active), kernel_id(launch).first, options,
                          program.device->macros)) {
      // A name that a macro pastes together may not be followed.
      if (item.is_needed && item.pastes) return std::nullopt;
      if (item.is_needed) code += item.text;
    }
    // These make a kernel of the same text mean something else.
    if (mentions(code, "__LINE__") || mentions(code, "__COUNTER__")) return std::nullopt;
    return code;
  };
  const SourceTree captured = replayer.capture.source_tree(program);
  const std::optional<std::string> code = code_in(captured);
  return code && mentions(*code, kernel_id(launch).first) &&
         code == code_in(tree_of_edit(request.source, captured, options, program.device->macros));
} catch (const Error&) {
  return false;
}

}  // namespace clc::replay
