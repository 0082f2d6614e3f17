#include "inspect/report/replay_files.hpp"

#include "inspect/model/names.hpp"
#include "inspect/model/sections.hpp"
#include "launch/capture_id.hpp"
#include "launch/change/source_edit.hpp"
#include "results/report_json.hpp"

namespace clc::inspect {
namespace {

std::string ratios_text(const results::Rivals& rivals) {
  std::vector<std::string> parts;
  const auto add = [&](const results::Ratio& ratio, const char* rival, const std::string& flags) {
    parts.push_back(fmt::format("{:.2f} of the {}'s time{}: {}", ratio.value, rival,
                                flags.empty() ? "" : " with " + flags, name_of(ratio.speed())));
  };
  if (rivals.change) add(rivals.change->ratio, "original", rivals.change->flags);
  if (rivals.baseline) add(*rivals.baseline, "baseline", "");
  return join(parts, "; ");
}

class ReplayFileReader {
 public:
  ReplayFileReader(const Capture& capture, const fs::path& file, ReplayFiles& into)
      : capture_(capture), file_(file.string()), into_(into) {}

  void read(const results::Report& report, Sources& sources) {
    const std::string ours = capture_id(capture_);
    if (!report.capture_id.empty() && !ours.empty() && report.capture_id != ours) {
      fail("{} is of another run than {}; put it right after the capture that was replayed", file_,
           capture_.folder().string());
    }
    const size_t version = sources.version_of(report, file_);
    for (const results::DeviceRow& device : report.devices) {
      column_of_device_[device.index] = into_.columns.size();
      into_.columns.push_back({file_, device.name, device.platform, device.driver, report.change,
                               report.criteria, report.reference ? report.reference->name : "", version});
    }
    for (const results::ResultRow& row : report.results) add_result(row);
    for (const results::BenchmarkRow& row : report.benchmarks)
      add_time(subject_of(row), row.time, row.weight.value_or(1), row);
    for (const results::ProfileRow& row : report.profiles) into_.profiles.push_back({subject_of(row), row});
    for (const results::ShownFinding& shown : shown_findings(report.findings))
      shown.finding.host ? into_.host_findings.push_back(shown.finding) : add_finding(report, shown);
    uint64_t launches = 0;
    for (const auto& process : capture_.processes()) launches += process->launches.size();
    into_.has_checked_host |= report.host_commands > 0 && report.launches == launches;
    into_.has_checked_kernels |= version == 0 && std::ranges::any_of(report.results, [](const auto& row) {
                                   return row.sanitizer && row.sanitizer->checked > 0;
                                 });
    add_notes(report);
  }

 private:
  ReplaySubject subject_of(const results::Subject& row) const {
    const Process* const process =
        row.process < capture_.processes().size() ? &capture_.process(row.process) : nullptr;
    const Launch* const launch = process != nullptr ? process->find_launch(row.launch) : nullptr;
    if (launch == nullptr || process->kernel_of(*launch).name != row.kernel) {
      fail("{} is not of {}, which has no launch {} of {} in process {}", file_, capture_.folder().string(),
           row.launch, printable(row.kernel), row.process);
    }
    const auto column = column_of_device_.find(row.device_index);
    if (column == column_of_device_.end()) fail("{} names a device that it does not list", file_);
    return {{process, launch}, column->second};
  }

  void add_time(const ReplaySubject& subject, const results::TimeRow& time, double weight,
                const results::Rivals& rivals) {
    into_.times.push_back(
        {subject, static_cast<double>(time.median_ns), weight, ratios_text(rivals), rivals.too_slow == true});
  }

  void add_result(const results::ResultRow& row) {
    ReplayResult& result = into_.results.emplace_back(
        ReplayResult{subject_of(row), row.verdict, row.explanation, row.author, row.followed});
    std::optional<uint64_t> culprit = row.launch;
    if (const auto& chain = row.chain) {
      result.last_of_chain = chain->last_launch;
      result.chain_lines = chain->findings;
      if (chain->time) add_time(result, *chain->time, 1, *chain);
      culprit = row.explanation ? row.explanation->culprit : std::nullopt;
      if (!culprit && chain->first_difference) culprit = chain->first_difference->launch;
    }
    if (culprit) result.culprit = {result.launch.process, result.launch.process->find_launch(*culprit)};
  }

  void add_finding(const results::Report& report, const results::ShownFinding& shown) {
    const results::Finding& finding = shown.finding;
    ReplaySubject subject = subject_of({.process = finding.process,
                                        .launch = finding.launch,
                                        .kernel = finding.kernel,
                                        .device_index = finding.device_index});
    if (!report.results.empty() && report.results.front().chain) subject.last_of_chain = finding.launch;
    into_.findings.push_back({subject, shown});
  }

  void add_notes(const results::Report& report) {
    const auto note = [&](const std::string& line) { into_.notes.insert(file_ + ": " + line); };
    for (const results::Gap& gap : report.not_snapshotted)
      into_.notes.insert(fmt::format("{} not replayed: {}", count_of(gap.launches, "launch"), gap.reason));
    for (const std::string& line : report.unchecked) note(line);
    if (const std::string summary = sanitizer_summary(report); !summary.empty()) note(summary);
    for (const results::TuningRow& row : report.tunings)
      note(fmt::format("tuning of {}: {}", display_name(row.kernel), row.conclusion));
    for (const results::CoverageRow& row : report.coverage()) {
      if (row.advice.empty()) continue;
      note(fmt::format("{} was compared on {} of {}; for more, {}", display_name(row.kernel),
                       format_count(row.launches_judged), count_of(row.launches, "launch"), row.advice));
    }
  }

  const Capture& capture_;
  std::string file_;
  ReplayFiles& into_;
  std::map<size_t, size_t> column_of_device_;
};

}  // namespace

std::string ReplaySubject::title() const {
  if (last_of_chain) return fmt::format("the chain of launches {}-{}", launch.launch->number, *last_of_chain);
  return display_name(launch.process->kernel_of(*launch.launch).name);
}

ReplayResult::Rank ReplayResult::rank() const {
  return verdict.passed() ? Rank::kPass : is_failure(verdict.status) ? Rank::kFailure : Rank::kNoVerdict;
}

std::optional<results::SourceLine> ReplayResult::build_error() const {
  if (verdict.status != results::Status::kBuildFailed) return std::nullopt;
  // Drivers put "a.cl:3:17:" before or after the word "error".
  for (const std::string& word : split(first_error_in(verdict.log), ' ')) {
    const std::vector<std::string> parts = split(word, ':');
    const uint64_t line = parts.size() == 3 ? std::strtoull(parts[1].c_str(), nullptr, 10) : 0;
    if (line > 0) return results::SourceLine{parts[0], line};
  }
  return std::nullopt;
}

ReplayFiles::ReplayFiles(const ReportedRun& run, Sources& sources) {
  for (const fs::path& file : run.replays) {
    try {
      ReplayFileReader(run.capture, file, *this)
          .read(results::report_in(Json::parse(read_file(file))), sources);
    } catch (const Json::exception& error) {
      fail("{} is neither a capture nor the output of clreplay --json: {}", file.string(),
           printable(error.what()));
    }
  }
}

}  // namespace clc::inspect
