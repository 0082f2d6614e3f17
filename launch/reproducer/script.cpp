#include "launch/reproducer/script.hpp"

#include "common/base/c_literal.hpp"
#include "common/base/text.hpp"
#include "common/opencl/cl_names.hpp"

namespace clc::reproducer {

void Script::declare(std::string_view c_type, const std::string& variable, std::string_view function,
                     std::vector<std::string> arguments) {
  std::erase(arguments, "");
  lines.push_back(
      language.statement(c_type, variable, fmt::format("{}({})", function, join(arguments, ", "))));
}

void Script::call(std::string_view function, std::vector<std::string> arguments) {
  declare("", "", function, std::move(arguments));
}

void Script::remark(const std::string& text) { lines.back() += "  " + language.comment(text); }

std::string Script::constant(uint32_t value, std::string_view group) const {
  return language.constants(constant_name(value), group, value);
}

std::string Script::data_file(const Stretch& stretch, Moment moment) {
  const auto [file, is_new] =
      data_files.try_emplace({stretch.allocation, stretch.offset, stretch.size(), moment},
                             fmt::format("data/{}.bin", stretch.stem_at(moment)));
  if (is_new) folder.write(file->second, text_of(stretch.read(moment)));
  return c_string_literal(file->second);
}

std::string Script::side_file(std::string_view stem, std::string_view bytes) {
  const auto [file, is_new] = side_files.try_emplace(hash128(bytes_of(bytes)).hex(),
                                                     fmt::format("data/{}{}.bin", stem, side_files.size()));
  if (is_new) folder.write(file->second, bytes);
  return c_string_literal(file->second);
}

void Script::return_verdict(std::string doubt) {
  if (doubt.empty() && rounding.facts.takes_tickets)
    doubt = "the result may depend on the order of an atomic counter";
  call("return verdict", {doubt.empty() ? language.null() : c_string_literal(printable(doubt))});
}

std::string write_script(const LaunchPlan& plan, const MeasuredRounding& rounding, const Language& language,
                         OutputFolder& folder, std::string_view indent) {
  Script script{&plan, rounding, language, folder};
  std::string text;
  for (const auto add_steps : {add_kernel_steps, add_memory_steps, add_launch_steps, add_check_steps}) {
    script.lines.clear();
    add_steps(script);
    if (!script.lines.empty()) text += "\n";
    for (const std::string& line : script.lines) text += fmt::format("{}{}\n", indent, line);
  }
  return text;
}

std::string script_heading(std::vector<std::string> lines, const Language& language,
                           const std::string& command) {
  lines.insert(lines.end(),
               {"", "  " + command + " [DEVICE]", "",
                "DEVICE is a number or part of a name. Exit status: 0 the result is the captured one,",
                "1 it is wrong or OpenCL failed, 2 a file or the device is missing, 3 no verdict."});
  std::string text;
  for (const std::string& line : lines) text += language.comment(line) + "\n";
  return text;
}

}  // namespace clc::reproducer
