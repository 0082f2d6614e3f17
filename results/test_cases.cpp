#include "results/test_cases.hpp"

#include <set>

#include "common/base/fmt.hpp"
#include "common/base/text.hpp"
#include "results/finding_text.hpp"
#include "results/report_text.hpp"

namespace clc::results {
namespace {

using Outcome = TestCase::Outcome;

Outcome outcome_of(Status status) {
  if (is_pass(status)) return Outcome::kPassed;
  if (!is_failure(status)) return Outcome::kSkipped;
  return status <= Status::kFault ? Outcome::kFailure : Outcome::kError;
}

void add_line(TestCase& test, std::string_view line) { test.details.append(line) += '\n'; }

void add_time(TestCase& test, const TimeRow& time, const Rivals& rivals) {
  test.ns = time.median_ns;
  if (!rivals.baseline && !rivals.change) return;
  // With a baseline, that is what the limit applies to.
  const std::string text =
      fmt::format("the median is {}, which is {} times as long as the {}", format_duration(time.median_ns),
                  ratio_text(rivals.baseline ? *rivals.baseline : rivals.change->ratio),
                  rivals.baseline ? "baseline" : "original");
  add_line(test, text);
  if (rivals.too_slow == true) test.add(Outcome::kFailure, "slowdown", "past --max-slowdown: " + text);
}

class CaseMaker {
 public:
  explicit CaseMaker(const Report& report) : report_(report) {}

  std::vector<TestCase> make() && {
    for (const ResultRow& result : report_.results) add_result(result);
    // Which launch of a group is timed varies from run to run, and it stands for them all.
    for (const BenchmarkRow& each : report_.benchmarks) {
      for (const size_t index : cases_of_group(each)) add_time(cases_[index], each.time, each);
    }
    for (const TuningRow& each : report_.tunings) {
      for (const size_t index : cases_of_group(each)) add_line(cases_[index], "tuning: " + each.conclusion);
    }
    add_host_calls();
    add_unchecked();
    return std::move(cases_);
  }

 private:
  TestCase& add_case(const Subject& subject, const std::optional<ChainRow>& chain) {
    std::string name = fmt::format("launch {}", subject.launch);
    if (chain) name = fmt::format("launches {}-{}", subject.launch, chain->last_launch);
    if (subject.process != 0) name += fmt::format(" of process {}", subject.process);
    const std::string what =
        chain ? "the chain of " + name
              : fmt::format("kernel {}, {}, at {}", display_name(subject.kernel), name, size_text(subject));
    if (report_.devices.size() > 1) name += fmt::format(" on device {}", subject.device_index);
    if (!chain) groups_[{subject.device_index, subject.group}].push_back(cases_.size());
    TestCase& test = cases_.emplace_back(TestCase{chain ? "chain" : display_name(subject.kernel), name});
    add_line(test, fmt::format("{}, on {}{}", what, subject.device,
                               report_.change.empty() ? "" : ", with " + report_.change));
    return test;
  }

  // A kernel that is tuned within a chain has none yet.
  const std::vector<size_t>& cases_of_group(const Subject& subject) {
    const std::vector<size_t>& indices = groups_[{subject.device_index, subject.group}];
    if (indices.empty()) add_case(subject, std::nullopt);
    return indices;
  }

  void add_result(const ResultRow& result) {
    TestCase& test = add_case(result, result.chain);
    add_verdict(test, result);
    std::vector<Finding> findings;
    for (const size_t index : result.finding_indices) findings.push_back(report_.findings.at(index));
    claimed_findings_.insert(result.finding_indices.begin(), result.finding_indices.end());
    add_findings(test, findings);
    if (result.chain && result.chain->time) add_time(test, *result.chain->time, *result.chain);
    // An edit is checked for faults unasked, and passes even where that cannot be done.
    if (!result.sanitizer || report_.unchecked.empty()) return;
    for (const Unchecked& each : result.sanitizer->unchecked) {
      test.add(Outcome::kSkipped, "not_checked", each.text());
      add_line(test, each.text());
    }
  }

  void add_verdict(TestCase& test, const ResultRow& result) {
    const Verdict& verdict = result.verdict;
    const std::string text = name_of(verdict.status) + (verdict.reason.empty() ? "" : ": " + verdict.reason);
    test.add(outcome_of(verdict.status), name_of(verdict.status), text);
    if (!verdict.reason.empty()) add_line(test, text);
    // Thousands of launches may share one build log.
    if (!verdict.log.empty()) {
      const auto [first, is_new] = logs_.try_emplace(verdict.log, test.name);
      add_line(test, is_new ? verdict.log : "for the log, see " + first->second);
    }
    if (result.chain) {
      for (const std::string& line : result.chain->findings) add_line(test, line);
    }
    const std::optional<Explanation>& why = result.explanation;
    if (why) add_line(test, fmt::format("cause: {}: {}", name_of(why->cause), why->evidence));
    for (const std::string& line : lead_lines(result)) add_line(test, line);
    if (why) add_line(test, "next: " + why->next_step);
  }

  void add_findings(TestCase& test, const std::vector<Finding>& findings) const {
    test.details += findings_text(findings, names_processes_);
    for (const Finding& finding : findings) {
      if (finding.is_fault()) test.add(Outcome::kFailure, name_of(finding.kind), headline_of(finding));
      if (!finding.allowed_by.empty())
        add_line(test, fmt::format("allowed by {}: {}", finding.allowed_by, headline_of(finding)));
    }
  }

  void add_host_calls() {
    std::vector<Finding> findings;
    for (size_t index = 0; index < report_.findings.size(); ++index) {
      if (!claimed_findings_.contains(index)) findings.push_back(report_.findings[index]);
    }
    if (report_.host_commands > 0 || std::ranges::any_of(findings, &Finding::is_fault))
      add_findings(cases_.emplace_back(TestCase{"application", "host calls"}), findings);
  }

  void add_unchecked() {
    if (report_.unchecked.empty()) return;
    TestCase& test = cases_.emplace_back(TestCase{"clcapture", "not checked"});
    for (const std::string& line : report_.unchecked) {
      test.add(Outcome::kSkipped, "not_checked", line);
      add_line(test, line);
    }
  }

  const Report& report_;
  const bool names_processes_ = has_several_processes(report_);
  std::vector<TestCase> cases_;
  std::map<std::pair<size_t, size_t>, std::vector<size_t>> groups_;  // their cases, by device and group
  std::set<size_t> claimed_findings_;
  std::map<std::string_view, std::string> logs_;  // the name of the case that shows each
};

}  // namespace

void TestCase::add(Outcome found, std::string_view its_type, std::string_view its_message) {
  if (found <= outcome) return;
  outcome = found;
  type = its_type;
  message = its_message;
}

std::vector<TestCase> test_cases_of(const Report& report) { return CaseMaker(report).make(); }

}  // namespace clc::results
