#include "replay/engine/oclgrind.hpp"

#include <algorithm>

#include "common/base/fmt.hpp"
#include "common/base/job.hpp"
#include "common/base/text.hpp"

namespace clc::replay {
namespace {

// A report is a headline, then indented lines, the first of which names the kernel.
constexpr std::string_view kReportMark = "\n\tKernel: ";
constexpr std::string_view kPlaceMark = "At line ";
constexpr std::string_view kFatalMark = "OCLGRIND FATAL ERROR";
// Oclgrind lets a division by zero pass. So clang calls a function there, whose bad access it does report.
constexpr const char* kDivisionOptions =
    " -fsanitize=integer-divide-by-zero -fsanitize-recover=integer-divide-by-zero -fsanitize-minimal-runtime";
constexpr const char* kDivisionAddress = "0xd1f0d1f0";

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

Fault fault_in(const std::string& headline) {
  const auto says = [text = lowercase(headline)](const char* words) {
    return text.find(words) != std::string::npos;
  };
  if (headline.ends_with(kDivisionAddress)) return Fault::kDivisionByZero;
  if (says("uninitialized")) return Fault::kUninitialized;
  return says("data race") || says("divergence") || says("wait") ? Fault::kRace : Fault::kBadAccess;
}

}  // namespace

fs::path find_oclgrind() {
  const fs::path program = find_on_path("oclgrind");
  const fs::path prefix = program.empty() ? "/usr" : fs::canonical(program).parent_path().parent_path();
  for (const char* folder : {"lib/oclgrind", "lib", "lib64"}) {
    if (fs::path library = prefix / folder / "liboclgrind-rt-icd.so"; fs::exists(library)) return library;
  }
  return {};
}

std::map<std::string, std::string> oclgrind_variables(const std::optional<Checks>& checks) {
  if (!checks) return {};
  const auto flag = [](bool is_on) { return is_on ? "1" : "0"; };
  const std::string roomy = std::to_string(INT32_MAX);
  // An optimiser would hide the faults that it takes advantage of. The limits would only refuse launches.
  return {{"OCLGRIND_BUILD_OPTIONS",
           "-cl-opt-disable " + checks->compiler_options + (checks->divisions ? kDivisionOptions : "")},
          {"OCLGRIND_DATA_RACES", flag(checks->races)},
          {"OCLGRIND_UNINITIALIZED", flag(checks->uninitialized)},
          {"OCLGRIND_QUICK", "0"},
          {"OCLGRIND_INST_COUNTS", "0"},
          {"OCLGRIND_MAX_ERRORS", "2"},
          {"OCLGRIND_LOG", "/dev/stderr"},
          {"OCLGRIND_MAX_WGSIZE", "65536"},
          {"OCLGRIND_LOCAL_MEM_SIZE", roomy},
          {"OCLGRIND_CONSTANT_MEM_SIZE", roomy},
          {"OCLGRIND_GLOBAL_MEM_SIZE", roomy}};
}

std::string oclgrind_epilogue() {
  if (!environment("OCLGRIND_BUILD_OPTIONS").ends_with(kDivisionOptions)) return "";
  return fmt::format(
      "\n\n__attribute__((__always_inline__, __nodebug__, __weak__))\n"
      "void __ubsan_handle_divrem_overflow_minimal(void) {{ *(volatile __global char*){} = 0; }}\n",
      kDivisionAddress);
}

std::optional<Evidence> oclgrind_diagnosis(std::string_view output, const SourceTree& files) {
  if (const size_t fatal = output.find(kFatalMark); fatal != std::string_view::npos) {
    const std::vector<std::string> lines = split(output.substr(fatal, 1000), '\n');
    return Evidence{Lack{"Oclgrind cannot simulate it: " + lines[lines.size() > 1 ? 1 : 0]}};
  }
  const size_t mark = output.find(kReportMark);
  if (mark == std::string_view::npos || mark == 0) return std::nullopt;
  output.remove_prefix(output.rfind('\n', mark - 1) + 1);
  const std::string_view report = output.substr(0, output.find("\n\n", output.find(kPlaceMark)));
  std::vector<std::string> lines = split(trim(report), '\n');
  const Fault fault = fault_in(lines[0]);
  Diagnosis finding{.fault = fault,
                    .headline = fault == Fault::kDivisionByZero ? "Integer division by zero" : lines[0]};
  if (trim(lines.back()).starts_with(kPlaceMark)) lines.emplace_back();

  for (size_t line = 1; line + 1 < lines.size(); ++line) {
    const std::string_view place = trim(lines[line]);
    if (!place.starts_with(kPlaceMark)) continue;
    lines[line + 1] = "\t  " + source_at(place, lines[line + 1], files);
    const std::string source(trim(lines[line + 1]));
    if (finding.places.empty() || finding.places.back().source != source)
      finding.places.push_back({std::string(place.substr(3, place.size() - 4)), source});
  }
  if (output.find(kReportMark, report.size()) != std::string_view::npos)
    lines.emplace_back("(further reports are left out)");
  return Evidence{finding, join(lines, "\n")};
}

}  // namespace clc::replay
