#include <algorithm>

#include "common/base/text.hpp"
#include "frontend/text/options.hpp"
#include "replay/plan/minimize.hpp"
#include "replay/plan/source_items.hpp"
#include "replay/reduce/steps.hpp"

namespace clc::replay {
namespace {

// Puts its macros, its headers and what was linked into it in one text. False if a part is no source.
bool add_source(const format::Program& program, Specimen& into) {
  if (program.build.origin == format::Origin::Linked)
    return std::ranges::all_of(program.inputs,
                               [&](const auto* input) { return add_source(input->portable(), into); });
  if (program.build.origin != format::Origin::Source) return false;
  const Quirks driver = quirks_of(program);
  std::vector<std::string> options;
  for (const frontend::BuildOption& option :
       frontend::parse_options(frontend::without_include_options(program.build.options, driver), driver)) {
    into.code += option.as_directive();
    if (option.as_directive().empty()) options.push_back(option.typed);
  }
  into.options = join(options, " ");
  into.code += frontend::flatten(into.capture->source_tree(program)) + "\n";
  std::ranges::replace(into.code, '\0', ' ');
  return true;
}

bool attempt_code(Shrinker& shrinker, std::string code) {
  Specimen changed = shrinker.specimen();
  changed.code = std::move(code);
  return changed.code == shrinker.specimen().code || shrinker.attempt(std::move(changed));
}

void strip_source(Shrinker& shrinker, const std::string& kernel, const frontend::Macros& macros) {
  const std::string active =
      frontend::active_text(shrinker.specimen().code, shrinker.specimen().options, macros);
  const std::vector<SourceItem> items = items_for_kernel(active, kernel, shrinker.specimen().options, macros);
  const auto attempt_with = [&](const std::vector<size_t>& spared) {
    std::string code;
    for (size_t index = 0; index < items.size(); ++index) {
      if (items[index].is_needed || std::ranges::binary_search(spared, index)) code += items[index].text;
    }
    return attempt_code(shrinker, code);
  };
  std::vector<size_t> unused;
  for (size_t index = 0; index < items.size(); ++index) {
    if (!items[index].is_needed) unused.push_back(index);
  }
  if (!attempt_with({}) && attempt_with(unused)) minimized(unused, attempt_with);
}

}  // namespace

void strip_unused_code(Shrinker& shrinker) {
  const auto& [process, launch] = shrinker.specimen().origin;
  const format::Kernel& kernel = process->kernel_of(*launch);
  const frontend::Macros& macros = process->device_of(*launch).macros;
  const format::Program& program = process->program_of(kernel)->portable();
  Specimen whole = shrinker.specimen();
  try {
    if (program.build.origin == format::Origin::Il) {
      whole.options = program.build.options;
      whole.code =
          spirv_for_kernel(whole.capture->read_program_file(program.build.files.at(0)->file), kernel.name);
      shrinker.attempt(std::move(whole));
    } else if (!whole.code.empty() || (add_source(program, whole) && shrinker.attempt(whole))) {
      strip_source(shrinker, kernel.name, macros);
    }
  } catch (const Error& error) {
    shrinker.remarks.insert(fmt::format("its unused code could not be removed: {}", error.what()));
  }
}

}  // namespace clc::replay
