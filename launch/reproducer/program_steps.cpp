#include <algorithm>

#include "common/base/c_literal.hpp"
#include "common/base/error.hpp"
#include "frontend/text/source_files.hpp"
#include "launch/change/passed_options.hpp"
#include "launch/reproducer/script.hpp"

namespace clc::reproducer {
namespace {

constexpr size_t kMaxLinkedPrograms = 1000;

class ProgramSteps {
 public:
  ProgramSteps(Script& script, bool is_only) : script_(script), is_only_(is_only) {}

  // Returns its variable.
  std::string add_program(const format::Program& program) {
    const auto [entry, is_new] = programs_.try_emplace(&program);
    if (!is_new && !entry->second.empty()) return entry->second;
    if (!is_new || programs_.size() > kMaxLinkedPrograms) fail("the program's links do not come to an end");
    std::vector<std::string> inputs;
    for (const format::Program* input : program.inputs) inputs.push_back(add_program(input->portable()));
    const bool is_plain = is_only_ && &program == &plan_.runnable_program();
    const auto is_made = [](const auto& each) { return !each.second.empty(); };
    const std::string variable = is_plain ? "program"
                                          : fmt::format("{}{}", is_only_ ? "part" : "program",
                                                        1 + std::ranges::count_if(programs_, is_made));
    const PassedOptions options = passed_options(program.build.options, quirks_of(program));
    if (!options.unknown.empty()) script_.lines.push_back(language_.comment(comment_text(options.remark())));
    if (program.build.origin == format::Origin::Linked) {
      script_.declare("cl_program", variable, "link_programs",
                      {language_.length(inputs.size()), language_.list("cl_program", inputs),
                       c_string_literal(options.text)});
    } else {
      add_built_program(program, options, variable, is_plain ? "kernel" : variable);
    }
    return entry->second = variable;
  }

 private:
  // Returns whether it has headers.
  bool write_source_files(const format::Program& program, const std::string& macros,
                          const std::string& stem) {
    const frontend::SourceFiles files =
        frontend::lay_out_files(plan_.capture.source_tree(program), {macros, false});
    script_.folder.write(stem + ".cl", files.source);
    for (const auto& [path, text] : files.headers)
      script_.folder.write(fs::path(stem + "_headers") / path, text);
    return !files.headers.empty();
  }

  void add_built_program(const format::Program& program, const PassedOptions& passed,
                         const std::string& variable, const std::string& stem) {
    const format::Build& build = program.build;
    std::string options = c_string_literal(passed.text);
    if (build.origin == format::Origin::BuiltIn || build.files.empty()) {
      fail("launch {} cannot be run again: its kernel is built into the driver", plan_.launch.number);
    } else if (build.origin == format::Origin::Source) {
      if (write_source_files(program, passed.macros, stem))
        options = fmt::format("with_headers({}, {})", c_string_literal(stem + "_headers"), options);
      script_.declare("cl_program", variable, "program_from_source", {c_string_literal(stem + ".cl")});
    } else {
      const bool is_il = build.origin == format::Origin::Il;
      const auto device = std::ranges::find(build.devices, plan_.process.device_of(plan_.launch).id);
      const size_t position = is_il ? 0 : device - build.devices.begin();
      const std::string name = stem + (is_il ? ".spv" : ".bin");
      script_.folder.write(name, plan_.capture.read_program_file(
                                     build.files[position < build.files.size() ? position : 0]->file));
      script_.declare("cl_program", variable, is_il ? "program_from_spirv" : "program_from_binary",
                      {c_string_literal(name)});
    }
    for (const auto& constant : build.specializations) {
      script_.call("specialize", {variable, std::to_string(constant->id),
                                  language_.bytes(std::as_bytes(std::span(constant->value)))});
    }
    if (build.compile_only && build.origin == format::Origin::Binary) return;
    script_.call(build.compile_only ? "compile_program" : "build_program", {variable, options});
  }

  Script& script_;
  const LaunchPlan& plan_ = *script_.plan;
  const Language& language_ = script_.language;
  std::map<const format::Program*, std::string>& programs_ = script_.programs;
  const bool is_only_;
};

}  // namespace

std::string program_variable(Script& script, bool is_only) {
  return ProgramSteps(script, is_only).add_program(script.plan->runnable_program());
}

void add_kernel_steps(Script& script) {
  const std::string program = program_variable(script, true);
  script.declare("cl_kernel", "kernel", "create_kernel",
                 {program, c_string_literal(script.plan->kernel.name)});
}

}  // namespace clc::reproducer
