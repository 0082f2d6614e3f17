#include "common/base/error.hpp"
#include "format/write/capture_folder.hpp"
#include "inspect/commands.hpp"
#include "inspect/model/output.hpp"
#include "inspect/report/report.hpp"

namespace clc::inspect {

int run_report(const ReportOptions& options) {
  if (!options.rules.rules.empty() && options.folders.size() != 2)
    note("--rules has no effect: only a report of two captures compares them");
  std::deque<Capture> captures;
  for (const fs::path& folder : options.folders)
    format::require_outside(options.output, captures.emplace_back(folder).folder());
  const std::string data = json_text(report_data(captures, options.rules), -1);
  write_output(options.output, [&](std::FILE* stream) { fmt::print(stream, "{}", report_page(data)); });
  for (const Capture& capture : captures) {
    const std::string which = captures.size() > 1 ? capture.folder().string() + ": " : "";
    for (const std::string& warning : capture.warnings()) note(which + warning);
  }
  if (options.output != "-") note("wrote " + options.output.string());
  return 0;
}

}  // namespace clc::inspect
