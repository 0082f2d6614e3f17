#include "replay/worker/sanitizer/device_macros.hpp"

#include "common/base/one_of.hpp"
#include "common/base/text.hpp"
#include "frontend/outlines.hpp"
#include "frontend/text/options.hpp"

namespace clc::replay {
namespace {

constexpr const char* kLanguageMacro = "__OPENCL_C_VERSION__";

// The preprocessor's own operators and counters have no value to ask for.
bool can_be_asked(std::string_view name) {
  return (std::isalpha(static_cast<unsigned char>(name[0])) != 0 || name[0] == '_') && !name.ends_with('"') &&
         !name.ends_with('\'') && !name.starts_with("__has_") && !name.starts_with("__is_") &&
         !name.starts_with("__VA_") && !name.starts_with("__FILE") &&
         !is_one_of(name, {"defined", "_Pragma", "__LINE__", "__COUNTER__", "__DATE__", "__TIME__"});
}

// Those that its conditionals test, and that it does not define itself.
std::set<std::string> open_names(const probe::UnitSource& unit) {
  SourceTree files{{.text = unit.text}};
  for (const auto& [name, text] : unit.headers) files.push_back({.text = text});
  std::set<std::string> names;
  std::set<std::string> own = frontend::macros_defined_by(unit.options);
  for (const frontend::Outline& outline : frontend::outlines_of(files)) {
    for (const frontend::Directive& directive : outline.directives) {
      const bool is_test = directive.opens_conditional() || directive.continues_conditional();
      if (directive.name == "define" && directive.macro() != nullptr) own.insert(directive.macro()->text);
      for (size_t index = 2; index < directive.tokens.size(); ++index) {
        const std::string& name = directive.tokens[index].text;
        if (can_be_asked(name) &&
            (is_test || (directive.name == "define" && name.starts_with("__") && name.ends_with("__"))))
          names.insert(name);
      }
    }
  }
  std::erase_if(names, [&](const std::string& name) {
    return own.contains(name) && !name.starts_with("__") && !name.starts_with("cl_");
  });
  return names;
}

}  // namespace

void DeviceMacros::ask(const std::set<std::string>& names, const std::string& options,
                       Answers& answers) const {
  std::string source =
      "#define CLC_QUOTED(text) #text\n#define CLC_VALUE(name) CLC_QUOTED(name)\n__constant char clc_text[] "
      "=\n";
  for (const std::string& name : names)
    source += fmt::format("#ifdef {0}\n\"{0}=\" CLC_VALUE({0}) \"\\n\"\n#endif\n", name);
  source +=
      "\"\";\n__kernel void clc_macros(__global char* to, uint room) {\n"
      "  for (uint at = 0; at < sizeof clc_text && at < room; ++at) to[at] = clc_text[at];\n}\n";

  const char* text = source.c_str();
  const ProgramHandle program(
      create("create a program", clCreateProgramWithSource, device_.context.get(), 1, &text, nullptr));
  check(clBuildProgram(program.get(), 1, &device_.id, options.c_str(), nullptr, nullptr),
        "report its predefined macros");
  const KernelHandle kernel(create("create a kernel", clCreateKernel, program.get(), "clc_macros"));
  const cl_uint room = 256 * names.size();
  std::string told(room + 1, '\0');
  const MemoryHandle buffer(
      create("allocate memory", clCreateBuffer, device_.context.get(), CL_MEM_WRITE_ONLY, room, nullptr));
  cl_mem memory = buffer.get();
  const size_t one = 1;
  check(clSetKernelArg(kernel.get(), 0, sizeof memory, &memory), "report its predefined macros");
  check(clSetKernelArg(kernel.get(), 1, sizeof room, &room), "report its predefined macros");
  check(
      clEnqueueNDRangeKernel(device_.queue.get(), kernel.get(), 1, nullptr, &one, &one, 0, nullptr, nullptr),
      "report its predefined macros");
  check(clEnqueueReadBuffer(device_.queue.get(), memory, CL_TRUE, 0, room, told.data(), 0, nullptr, nullptr),
        "report its predefined macros");

  for (const std::string& name : names) answers[name];
  for (const std::string& line : split(told.substr(0, told.find('\0')), '\n'))
    answers[line.substr(0, line.find('='))] = line.substr(line.find('=') + 1);
}

void DeviceMacros::complete(probe::UnitSource& unit, const std::string& driver_options) {
  std::set<std::string> usual{kLanguageMacro, "__FAST_RELAXED_MATH__", "__EMBEDDED_PROFILE__", "__clang__",
                              "__clang_major__"};
  for (const std::string& macro : device_.info.record.macros) usual.insert(macro.substr(0, macro.find('=')));
  std::set<std::string> names = open_names(unit);
  names.insert(usual.begin(), usual.end());

  Answers& answers = answers_[driver_options];
  std::set<std::string> unknown = names;
  std::erase_if(unknown,
                [&](const std::string& name) { return answers.contains(name) || !can_be_asked(name); });
  if (!unknown.empty()) ask(unknown, driver_options, answers);

  for (const std::string& name : names) {
    const std::optional<std::string>& value = answers[name];
    // Any other value may name what only this driver knows, so the macro stays in the text.
    const bool is_number =
        value && !value->empty() &&
        (std::isdigit(static_cast<unsigned char>(value->front())) != 0 || value->front() == '(');
    if (value && name != kLanguageMacro) unit.macros.push_back(name + "=" + (is_number ? *value : name));
    if (!value && name.starts_with("__clang")) unit.options = "-U" + name + " " + unit.options;
  }
  if (device_.info.record.address_bits == 32) unit.macros.emplace_back("__SIZEOF_POINTER__=4");
  const std::string version = answers[kLanguageMacro].value_or("110");
  unit.options = fmt::format("-cl-std=CL{}.{} {}", version.at(0), version.at(1), unit.options);
}

}  // namespace clc::replay
