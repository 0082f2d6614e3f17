#include "common/base/c_literal.hpp"
#include "common/base/text.hpp"
#include "embedded/reproducer_check_c.hpp"
#include "embedded/reproducer_cmakelists_txt_in.hpp"
#include "embedded/reproducer_device_c.hpp"
#include "embedded/reproducer_memory_c.hpp"
#include "embedded/reproducer_support_h.hpp"
#include "launch/reproducer/sequence.hpp"

namespace clc::reproducer {
namespace {

class CLanguage : public Language {
 public:
  std::string null() const override { return "NULL"; }

  std::string constants(const std::string& names, std::string_view, uint64_t) const override { return names; }

  std::string list(std::string_view c_type, const std::vector<std::string>& items) const override {
    return fmt::format("({}[]){{{}}}", c_type, join(items, ", "));
  }

  std::string length(size_t count) const override { return std::to_string(count); }

  std::string number(Scalar scalar, const std::string& digits) const override {
    return fmt::format("sizeof(cl_{0}), &(cl_{0}){{{1}{2}}}", name_of(scalar), digits,
                       scalar == Scalar::kU64 ? "u" : "");
  }

  std::string bytes(ByteView value) const override {
    std::string escaped;
    for (const std::byte byte : value) escaped += fmt::format("\\x{:02x}", static_cast<unsigned>(byte));
    return fmt::format("{}, \"{}\"", value.size(), escaped);
  }

  std::string statement(std::string_view c_type, const std::string& variable,
                        const std::string& expression) const override {
    return variable.empty() ? expression + ";" : fmt::format("{} {} = {};", c_type, variable, expression);
  }

  std::vector<std::string> field_table(const std::string& variable,
                                       const std::vector<std::string>& rows) const override {
    const std::string opening = fmt::format("static const Field {}[] = {{", variable);
    if (rows.size() == 1) return {opening + "{" + rows[0] + "}, {0}};"};
    std::vector<std::string> lines{opening};
    for (const std::string& row : rows) lines.push_back("    {" + row + "},");
    lines.emplace_back("    {0}};");
    return lines;
  }

  std::string comment(const std::string& text) const override { return std::string(trim("// " + text)); }
};

void write_c_files(std::vector<std::string> description, const format::Device& device,
                   const std::string& body, OutputFolder& folder) {
  std::string text = script_heading(std::move(description), CLanguage(), "cc *.c -lOpenCL -lm && ./a.out");
  text += fmt::format(
      "\n#include \"support.h\"\n\n"
      "int main(int argc, char** argv) {{\n"
      "  enter_folder(argv[0], __FILE__);\n"
      "  open_device(argc, argv, {});\n",
      c_string_literal(device.name));
  folder.write("main.c", text + body + "}\n");
  folder.write("support.h", embedded::reproducer_support_h);
  folder.write("device.c", embedded::reproducer_device_c);
  folder.write("memory.c", embedded::reproducer_memory_c);
  folder.write("check.c", embedded::reproducer_check_c);
  folder.write("CMakeLists.txt", embedded::reproducer_cmakelists_txt_in);
}

}  // namespace

void write_c_reproducer(const LaunchPlan& plan, const MeasuredRounding& rounding, OutputFolder& folder) {
  write_c_files(plan.description(), plan.process.device_of(plan.launch),
                write_script(plan, rounding, CLanguage(), folder, "  "), folder);
}

void write_c_reproducer(const format::Capture& capture, const Chain& chain, const Rules& rules,
                        const MeasuredRounding& rounding, OutputFolder& folder) {
  const LaunchPlan first(capture, chain.launches.front(), rules);
  std::vector<std::string> description = first.description();
  description.resize(2);
  for (const std::string& line : blanks_of(chain)) description.push_back(comment_text("Note: " + line));
  description.front() =
      fmt::format("Launches {} in sequence. The host's decisions are as they were captured.",
                  format::describe_runs({{first.launch.number, chain.launches.back().launch.number}}));
  write_c_files(description, first.process.device_of(first.launch),
                write_sequence(capture, chain, rules, rounding, CLanguage(), folder), folder);
}

}  // namespace clc::reproducer
