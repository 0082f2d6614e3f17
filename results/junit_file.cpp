#include "results/junit_file.hpp"

#include "common/base/error.hpp"
#include "common/base/output.hpp"
#include "common/base/text.hpp"
#include "format/write/capture_folder.hpp"
#include "results/report_text.hpp"
#include "results/xml_text.hpp"

namespace clc::results {
namespace {

using Outcome = TestCase::Outcome;

std::string case_xml(const TestCase& test) {
  std::string xml =
      fmt::format("    <testcase classname={} name={}", xml_attribute(test.group), xml_attribute(test.name));
  xml += test.ns ? fmt::format(" time=\"{:.9f}\">\n", 1e-9 * *test.ns) : ">\n";
  const std::string details = xml_text(trim(test.details));
  if (test.outcome != Outcome::kPassed) {
    const char* const element = test.outcome == Outcome::kSkipped   ? "skipped"
                                : test.outcome == Outcome::kFailure ? "failure"
                                                                    : "error";
    xml += fmt::format("      <{0} type={1} message={2}>{3}</{0}>\n", element, xml_attribute(test.type),
                       xml_attribute(test.message), details);
  } else if (!details.empty()) {
    xml += fmt::format("      <system-out>{}</system-out>\n", details);
  }
  return xml + "    </testcase>\n";
}

}  // namespace

JunitFile::JunitFile(fs::path path, const fs::path& capture) : path_(std::move(path)) {
  if (path_ == "-") fail("--junit takes a file; the usual output goes to stdout");
  format::require_outside(path_, capture);
}

void JunitFile::write(const Report& report, std::span<const TestCase> more) const {
  if (!is_wanted()) return;
  std::vector<TestCase> cases = test_cases_of(report);
  cases.insert(cases.end(), more.begin(), more.end());
  std::string remarks;
  for (const Gap& gap : report.not_snapshotted) remarks += gap_text(gap) + "\n";
  write_suite(cases, remarks);
}

void JunitFile::write_error(std::string_view why) const {
  if (!is_wanted()) return;
  TestCase test{.group = "clcapture", .name = "run", .details = std::string(why)};
  test.add(Outcome::kError, "error", why);
  write_suite({&test, 1}, "");
}

void JunitFile::write_unfinished() const {
  // A pipe keeps nothing of an earlier run, and can take only one document.
  if (std::error_code missing; !fs::is_other(path_, missing))
    write_error("the run did not finish: it was interrupted or killed, or its application did not start");
}

void JunitFile::write_suite(std::span<const TestCase> cases, const std::string& remarks) const {
  const auto count = [&](Outcome outcome) { return std::ranges::count(cases, outcome, &TestCase::outcome); };
  // Servers take equal cases of equally named suites for one, so two runs of one job need two names.
  const std::string totals =
      fmt::format(R"(name={} tests="{}" failures="{}" errors="{}")", xml_attribute(path_.stem().string()),
                  cases.size(), count(Outcome::kFailure), count(Outcome::kError));
  std::string xml = fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {0}>\n  <testsuite {0} skipped=\"{1}\">\n",
      totals, count(Outcome::kSkipped));
  for (const TestCase& test : cases) xml += case_xml(test);
  if (!remarks.empty()) xml += fmt::format("    <system-out>{}</system-out>\n", xml_text(remarks));
  std::error_code reported_below;
  fs::create_directories(path_.parent_path(), reported_below);
  write_output(path_, xml + "  </testsuite>\n</testsuites>\n");
}

}  // namespace clc::results
