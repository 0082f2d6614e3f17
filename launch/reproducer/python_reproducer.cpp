#include <CL/cl.h>

#include <algorithm>

#include "common/base/c_literal.hpp"
#include "common/base/error.hpp"
#include "common/base/text.hpp"
#include "embedded/reproducer_reproduce_py.hpp"
#include "launch/reproducer/script.hpp"

namespace clc::reproducer {
namespace {

class PythonLanguage : public Language {
 public:
  std::string null() const override { return "None"; }

  std::string constants(const std::string& names, std::string_view group, uint64_t value) const override {
    constexpr std::string_view kNamelessInPyOpenCl[] = {"CL_DEPTH", "CL_DEPTH_STENCIL", "CL_ARGB",
                                                        "CL_UNORM_INT24"};
    if (!names.starts_with("CL_") || std::ranges::count(kNamelessInPyOpenCl, names) > 0) {
      return value == 0 ? "0" : fmt::format("{:#x}", value);
    }
    std::vector<std::string> spelled;
    for (const std::string& piece : split(names, '|')) {
      std::string_view name = trim(piece);
      for (const std::string_view prefix : {"CL_", "MEM_", "OBJECT_", "ADDRESS_", "FILTER_"}) {
        if (name.starts_with(prefix)) name.remove_prefix(prefix.size());
      }
      spelled.push_back(fmt::format("cl.{}.{}", group, name));
    }
    return join(spelled, " | ");
  }

  std::string list(std::string_view, const std::vector<std::string>& items) const override {
    return "[" + join(items, ", ") + "]";
  }

  std::string length(size_t) const override { return ""; }

  std::string number(Scalar scalar, const std::string& digits) const override {
    const char* family = is_floating(scalar) ? "float" : is_signed(scalar) ? "int" : "uint";
    return fmt::format("np.{}{}({})", family, 8 * size_of(scalar), digits);
  }

  std::string bytes(ByteView value) const override {
    std::string digits;
    for (const std::byte byte : value) digits += fmt::format("{:02x}", static_cast<unsigned>(byte));
    return fmt::format("bytes.fromhex(\"{}\")", digits);
  }

  std::string statement(std::string_view, const std::string& variable,
                        const std::string& expression) const override {
    return variable.empty() ? expression : variable + " = " + expression;
  }

  std::vector<std::string> field_table(const std::string& variable,
                                       const std::vector<std::string>& rows) const override {
    if (rows.size() == 1) return {variable + " = [Field(" + rows[0] + ")]"};
    std::vector<std::string> lines{variable + " = ["};
    for (const std::string& row : rows) lines.push_back("    Field(" + row + "),");
    lines.emplace_back("]");
    return lines;
  }

  std::string comment(const std::string& text) const override { return std::string(trim("# " + text)); }
};

void refuse_what_pyopencl_lacks(const LaunchPlan& plan) {
  const auto refuse = [&](std::string_view what) {
    fail("launch {} has {}, which PyOpenCL cannot express; use --format c", plan.launch.number, what);
  };
  if (!plan.launch.snapshot->inputs.indirect.empty()) refuse("memory that it reaches through no argument");
  for (const Stretch& stretch : plan.stretches) {
    if (!stretch.argument) continue;
    const format::Memory& view = *plan.arguments[*stretch.argument].memory;
    if (view.image_type == CL_MEM_OBJECT_IMAGE1D || view.image_type == CL_MEM_OBJECT_IMAGE1D_ARRAY) {
      refuse("a 1D image");
    }
    if (view.image_type == CL_MEM_OBJECT_IMAGE2D && &view != stretch.allocation) {
      refuse("a 2D image over other memory");
    }
  }
}

}  // namespace

void write_python_reproducer(const LaunchPlan& plan, const MeasuredRounding& rounding, OutputFolder& folder) {
  plan.runnable_program();
  refuse_what_pyopencl_lacks(plan);
  const PythonLanguage language;
  // Python looks for an encoding in the first two lines, so the application's text comes after them.
  std::string text =
      "#!/usr/bin/env python3\n#\n" + script_heading(plan.description(), language, "python3 reproduce.py");
  constexpr std::string_view kMarker = "# The launch goes here.\n";
  constexpr std::string_view kSupport = embedded::reproducer_reproduce_py;
  constexpr size_t kMarkerOffset = kSupport.find(kMarker);
  text += fmt::format("\n{}\ndef main() -> int:\n    open_device({})\n", kSupport.substr(0, kMarkerOffset),
                      c_string_literal(plan.process.device_of(plan.launch).name));
  text += write_script(plan, rounding, language, folder, "    ");
  text += kSupport.substr(kMarkerOffset + kMarker.size());
  folder.write("reproduce.py", text + "\n\nif __name__ == \"__main__\":\n    sys.exit(main())\n");
}

}  // namespace clc::reproducer
