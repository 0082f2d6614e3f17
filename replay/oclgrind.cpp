#include "replay/oclgrind.hpp"

#include <fmt/core.h>

#include "common/text.hpp"

namespace clc::replay {
namespace {

// A report is a headline, then indented lines, the first of which names the kernel.
constexpr std::string_view kReportMark = "\n\tKernel: ";
constexpr std::string_view kFatalMark = "OCLGRIND FATAL ERROR";

// "At line 4 (column 8) of input.cl:" and the source line after it, as one line.
std::string place_in(const std::vector<std::string>& lines) {
  for (size_t i = 0; i + 1 < lines.size(); ++i) {
    const std::string_view line = trim(lines[i]);
    if (line.starts_with("At line ")) return fmt::format(", at{} {}", line.substr(2), trim(lines[i + 1]));
  }
  return "";
}

}  // namespace

std::optional<Outcome> oclgrind_diagnosis(std::string_view output) {
  if (const size_t fatal = output.find(kFatalMark); fatal != std::string_view::npos) {
    const std::vector<std::string> lines = split(output.substr(fatal, 1000), '\n');
    return Outcome{Status::kSkipped, "Oclgrind cannot simulate it: " + lines[lines.size() > 1 ? 1 : 0]};
  }
  const size_t mark = output.find(kReportMark);
  if (mark == std::string_view::npos || mark == 0) return std::nullopt;
  output.remove_prefix(output.rfind('\n', mark - 1) + 1);
  const std::string_view report = output.substr(0, output.find("\n\n", output.find("At line ")));
  const std::vector<std::string> lines = split(report, '\n');
  const bool has_more = output.find(kReportMark, report.size()) != std::string_view::npos;
  return Outcome{Status::kCrashed, fmt::format("Oclgrind: {}{}", lines[0], place_in(lines)),
                 fmt::format("{}\n{}", trim(report), has_more ? "(further reports are left out)\n" : "")};
}

}  // namespace clc::replay
