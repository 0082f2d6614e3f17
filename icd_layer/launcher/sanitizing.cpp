#include "icd_layer/launcher/sanitizing.hpp"

#include "common/base/installation.hpp"
#include "common/base/scratch_folder.hpp"
#include "common/base/text.hpp"
#include "icd_layer/launcher/child.hpp"
#include "icd_layer/launcher/commands.hpp"
#include "results/finding_text.hpp"
#include "results/report_json.hpp"

namespace clc::launcher {

int sanitize_capture(const Options& options) {
  const auto tell = [](const std::string& line) { fmt::print(stderr, "clcapture: {}\n", printable(line)); };
  if (!fs::exists(options.output) || fs::is_empty(options.output)) {
    tell("no launch was checked for faults");
    return kNotDone;
  }
  // Its progress goes to our stderr, and the application's stdout gets nothing.
  const ScratchFolder scratch;
  const fs::path document = scratch.path() / "report.json";
  std::vector<std::string> command{
      "sh",         "-c",    R"(exec "$@" > "$0")", document, installation_root() / "bin/clreplay",
      "--sanitize", "--json"};
  if (!options.rules.empty()) command.insert(command.end(), {"--rules", options.rules});
  command.insert(command.end(), {"--", options.output});
  const Ending ending = run_in_foreground("/bin/sh", command, {});
  if (ending.signal != 0) return ending.status;
  if (fs::is_empty(document)) {
    tell("no launch was checked for faults");
    return kNotDone;
  }

  const results::Report report = results::report_in(Json::parse(read_file(document)));
  const std::string findings = findings_text(report);
  fmt::print(stderr, "{}{}", findings, findings.empty() ? "" : "\n");
  for (const std::string& line : report.unchecked) tell(line);
  uint64_t passed_over = 0;
  for (const results::Gap& gap : report.not_snapshotted) passed_over += gap.launches;
  if (passed_over > 0) {
    tell(fmt::format(
        "{} of {} had no snapshot to check{}", format_count(passed_over), count_of(report.launches, "launch"),
        options.snapshots != Options::Snapshots::kChain ? "; --snapshot chain checks them all" : ""));
  }
  if (const std::string summary = sanitizer_summary(report); !summary.empty()) tell(summary);
  return report.faults() > 0 ? 1 : report.unchecked.empty() ? 0 : kNotDone;
}

}  // namespace clc::launcher
