#include "common/base/error.hpp"
#include "common/base/output.hpp"
#include "common/base/text.hpp"
#include "format/write/capture_folder.hpp"
#include "inspect/commands.hpp"
#include "inspect/report/report.hpp"
#include "launch/unwritten/search.hpp"

namespace clc::inspect {
namespace {

std::deque<ReportedRun> open_runs(const ReportOptions& options) {
  std::deque<ReportedRun> runs;
  for (const fs::path& input : options.inputs) {
    if (fs::is_directory(input) || !fs::exists(input)) {
      format::require_outside(options.output, runs.emplace_back(input).capture.folder());
      continue;
    }
    if (runs.empty())
      fail("{} is not a capture; clreplay's JSON goes after the capture that it is of", input.string());
    if (std::error_code is_new; fs::equivalent(input, options.output, is_new))
      fail("{} is an input; write the report somewhere else", input.string());
    runs.back().replays.push_back(input);
  }
  return runs;
}

bool has_marks(const Capture& capture, const std::function<bool(const format::Marks&)>& holds) {
  return std::ranges::any_of(capture.processes(), [&](const auto& process) {
    return std::ranges::any_of(process->marks, [&](const auto& entry) { return holds(*entry.second); });
  });
}

}  // namespace

int run_report(const ReportOptions& options) {
  std::deque<ReportedRun> runs = open_runs(options);
  for (ReportedRun& run : runs) {
    for (const auto& process : run.capture.processes()) unwritten::mark(run.capture, process->number);
  }
  std::vector<const Capture*> captures;
  captures.reserve(runs.size());
  for (const ReportedRun& run : runs) captures.push_back(&run.capture);
  for (const std::string& warning : check_rules(options.rules, captures)) note(warning);
  Json data = report_data(runs, options.rules);
  data["equality_flags"] = shell_command(options.equality_flags);
  const std::string page = report_page(json_text(data, -1));
  write_output(options.output, page);
  for (const Capture* capture : captures) {
    const std::string which = captures.size() > 1 ? capture->folder().string() + ": " : "";
    if (has_marks(*capture, &format::Marks::are_partial))
      note(which +
           "the capture cannot tell whether all of its memory was written, so the page may show freed "
           "memory; each launch says which");
    if (has_marks(*capture, &format::Marks::are_any))
      note(which +
           "bytes that nothing wrote are zeroed, since they may hold freed memory; each launch "
           "says which");
    for (const std::string& warning : capture->warnings()) note(which + warning);
  }
  if (options.output != "-") note("wrote " + options.output.string());
  return 0;
}

}  // namespace clc::inspect
