#include "icd_layer/launcher/sanitizing.hpp"

#include "common/base/installation.hpp"
#include "common/base/scratch_folder.hpp"
#include "common/base/text.hpp"
#include "format/read/read_manifest.hpp"
#include "icd_layer/launcher/child.hpp"
#include "icd_layer/launcher/commands.hpp"
#include "results/finding_text.hpp"
#include "results/report_json.hpp"

namespace clc::launcher {
namespace {

bool is_within(const fs::path& file, const fs::path& folder) {
  std::error_code unresolved;
  const fs::path way = fs::relative(fs::absolute(file), fs::absolute(folder), unresolved);
  return !way.empty() && *way.begin() != "..";
}

results::TestCase case_of_exit_status(const fs::path& capture) {
  results::TestCase test{"application", "exit status"};
  if (const std::optional<format::Failure> failure = format::read_failure(capture)) {
    test.details = fmt::format("{} exited with status {}",
                               failure->rank < 0 ? "the application" : fmt::format("rank {}", failure->rank),
                               failure->status);
    test.add(results::TestCase::Outcome::kError, "exit_status", test.details);
  }
  return test;
}

}  // namespace

results::JunitFile junit_file_of(const OptionTexts& texts) {
  if (!texts.contains("junit")) return {{}, {}};
  const fs::path file = texts.at("junit");
  const fs::path capture = texts.contains("output") ? fs::path(texts.at("output")) : Options().output;
  if (!file.empty() && !capture.empty() && is_within(file, capture))
    fail("--junit must name a file outside of {}, which has to be new or empty", capture.string());
  return {file, {}};
}

int sanitize_capture(const Options& options, const std::vector<std::string>& left_to_caller) {
  const auto tell = [](const std::string& line) { fmt::print(stderr, "clcapture: {}\n", printable(line)); };
  const results::JunitFile junit = junit_file_of(options.texts);
  const auto check_nothing = [&] {
    constexpr const char* kText = "no launch was checked for faults";
    tell(kText);
    junit.write_error(kText);
    return kNotDone;
  };
  if (!fs::exists(options.output) || fs::is_empty(options.output)) return check_nothing();
  // Its progress goes to our stderr, and the application's stdout gets nothing.
  const ScratchFolder scratch;
  const fs::path document = scratch.path() / "report.json";
  std::vector<std::string> command{
      "sh",         "-c",     R"(exec "$@" > "$0")", document, installation_root() / "bin/clreplay",
      "--sanitize", "--json", "--from-run"};
  if (!options.rules.empty()) command.insert(command.end(), {"--rules", options.rules});
  command.insert(command.end(), {"--", options.output});
  const Ending ending = run_in_foreground("/bin/sh", command, {});
  if (ending.signal != 0) return ending.status;
  if (fs::is_empty(document)) return check_nothing();

  results::Report report = results::report_in(Json::parse(read_file(document)));
  // Only faults were asked for, not whether a replay gives the captured result.
  for (results::ResultRow& result : report.results) result.verdict = {};
  const std::string findings = findings_text(report);
  fmt::print(stderr, "{}{}", findings, findings.empty() ? "" : "\n");
  for (const std::string& line : report.unchecked) {
    if (std::ranges::count(left_to_caller, line) == 0) tell(line);
  }
  uint64_t passed_over = 0;
  for (const results::Gap& gap : report.not_snapshotted) passed_over += gap.launches;
  if (passed_over > 0) {
    tell(fmt::format(
        "{} of {} had no snapshot to check{}", format_count(passed_over), count_of(report.launches, "launch"),
        options.snapshots != Options::Snapshots::kChain ? "; --snapshot chain checks them all" : ""));
  }
  if (const std::string summary = sanitizer_summary(report); !summary.empty()) tell(summary);
  junit.write(report, std::array{case_of_exit_status(options.output)});
  return report.exit_status();
}

}  // namespace clc::launcher
