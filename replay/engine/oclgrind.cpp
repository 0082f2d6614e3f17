#include "replay/engine/oclgrind.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/base/text.hpp"

namespace clc::replay {
namespace {

// A report is a headline, then indented lines, the first of which names the kernel.
constexpr std::string_view kReportMark = "\n\tKernel: ";
constexpr std::string_view kPlaceMark = "At line ";
constexpr std::string_view kFatalMark = "OCLGRIND FATAL ERROR";

std::string_view line_of(std::string_view text, uint64_t number) {
  for (; number > 1 && !text.empty(); --number)
    text.remove_prefix(std::min(text.find('\n'), text.size() - 1) + 1);
  return trim(text.substr(0, text.find('\n')));
}

// The source line for "At line 4 (column 8) of input.cl:". Oclgrind follows #line for the place, but then
// quotes that line of the whole text, which is another or none.
std::string source_at(std::string_view place, std::string_view quoted, const SourceTree& files) {
  if (place.ends_with(" of input.cl:")) return std::string(trim(quoted));
  const uint64_t number = std::strtoull(place.data() + kPlaceMark.size(), nullptr, 10);
  const std::string name(place.substr(place.find(" of ") + 4));
  for (const SourceFile& file : files) {
    // The compiler shortens a path that shares a start with the working folder.
    if (("/" + file.name + ":").ends_with(name.starts_with('/') ? name : "/" + name))
      return std::string(line_of(file.text, number));
  }
  return "(source not available)";
}

}  // namespace

std::optional<Outcome> oclgrind_diagnosis(std::string_view output, const SourceTree& files) {
  if (const size_t fatal = output.find(kFatalMark); fatal != std::string_view::npos) {
    const std::vector<std::string> lines = split(output.substr(fatal, 1000), '\n');
    return Outcome{Status::kSkipped, "Oclgrind cannot simulate it: " + lines[lines.size() > 1 ? 1 : 0]};
  }
  const size_t mark = output.find(kReportMark);
  if (mark == std::string_view::npos || mark == 0) return std::nullopt;
  output.remove_prefix(output.rfind('\n', mark - 1) + 1);
  const std::string_view report = output.substr(0, output.find("\n\n", output.find(kPlaceMark)));
  std::vector<std::string> lines = split(trim(report), '\n');
  std::string reason = "Oclgrind: " + lines[0];
  if (trim(lines.back()).starts_with(kPlaceMark)) lines.emplace_back();
  const auto place =
      std::ranges::find_if(lines, [](const std::string& line) { return trim(line).starts_with(kPlaceMark); });
  if (lines.end() - place >= 2) {
    place[1] = "\t  " + source_at(trim(place[0]), place[1], files);
    reason += fmt::format(", at{} {}", trim(place[0]).substr(2), trim(place[1]));
  }
  if (output.find(kReportMark, report.size()) != std::string_view::npos)
    lines.emplace_back("(further reports are left out)");
  return Outcome{Status::kCrashed, reason, join(lines, "\n")};
}

}  // namespace clc::replay
