#include "replay/api/edited_units.hpp"

#include "frontend/text/options.hpp"
#include "launch/change/build_options.hpp"
#include "replay/engine/linked_parts.hpp"

namespace clc::replay {
namespace {

class EditCollector {
 public:
  explicit EditCollector(const Plan& plan) : plan_(plan), types_(plan.capture) {}

  void add(const format::Program& program, const SourceEdit& edit, const std::string& kernel) {
    if (program.build.origin != format::Origin::Linked) {
      if (seen_.insert(program.id()).second) units.push_back({program.id(), files_of(program, edit)});
      return;
    }
    const auto edits = edits_of_parts(types_, program, &edit, kernel);
    for (size_t part = 0; part < edits.size(); ++part) {
      if (const std::optional<SourceEdit>& own = edits[part])
        add(program.inputs[part]->portable(), *own, kernel);
    }
  }

  std::vector<results::EditedUnit> units;

 private:
  SourceTree files_of(const format::Program& program, const SourceEdit& edit) const try {
    if (frontend::is_spirv(edit.text)) return {{edit.path.string(), frontend::disassemble_spirv(edit.text)}};
    const format::Build& build = program.build;
    return tree_of_edit(
        edit, build.origin == format::Origin::Source ? plan_.capture.source_tree(program) : SourceTree(),
        with_added_options(frontend::in_common_spelling(build.options, quirks_of(program)),
                           plan_.request.change.options),
        program.device != nullptr ? program.device->macros : frontend::Macros());
  } catch (const Error&) {
    // Its build will say what is wrong.
    return {{edit.path.string(), frontend::is_spirv(edit.text) ? "" : edit.text}};
  }

  const Plan& plan_;
  CaptureTypes types_;
  std::set<std::string> seen_;
};

}  // namespace

std::vector<results::EditedUnit> edited_units(const Plan& plan) {
  if (!plan.request.change.new_source) return {};
  EditCollector collector(plan);
  std::set<KernelId> pending = plan.kernels;
  for (const auto& process : plan.capture.processes()) {
    for (const auto& [id, kernel] : process->kernels) {
      const format::Program* const program = process->program_of(kernel);
      if (program != nullptr && pending.erase(kernel_id(*process, kernel)) > 0)
        collector.add(program->portable(), plan.request.source, kernel.name);
    }
  }
  return std::move(collector.units);
}

}  // namespace clc::replay
