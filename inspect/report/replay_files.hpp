#pragma once

#include <set>

#include "inspect/report/report.hpp"
#include "inspect/report/sources.hpp"
#include "results/finding_text.hpp"

namespace clc::inspect {

// One device of one file.
struct ReplayColumn {
  std::string file;
  std::string name;
  std::string platform;
  std::string driver;
  std::string change;     // the flags of an edit
  std::string criteria;   // those that decide what passes
  std::string reference;  // a device's name
  size_t version = 0;     // of the source
};

// A launch, or the chain that it begins, in one column.
struct ReplaySubject {
  // Its kernel, or its chain's launches.
  std::string title() const;

  format::LaunchRef launch;
  size_t column = 0;
  std::optional<uint64_t> last_of_chain;
};

struct ReplayResult : ReplaySubject {
  enum class Rank { kFailure, kNoVerdict, kPass };
  Rank rank() const;
  std::string status() const { return name_of(verdict.status); }
  // The line that its build log names first.
  std::optional<results::SourceLine> build_error() const;
  std::string cause() const { return explanation ? name_of(explanation->cause) : ""; }

  results::Verdict verdict;
  std::optional<results::Explanation> explanation;
  std::optional<results::Author> author;
  std::optional<results::Followed> followed;
  std::vector<std::string> chain_lines;
  format::LaunchRef culprit;  // none for a chain whose first wrong launch is not known
};

struct ReplayTime : ReplaySubject {
  double median_ns = 0;
  double weight = 1;
  std::string ratios;  // to the original and the baseline
  bool is_too_slow = false;
};

struct ReplayProfile : ReplaySubject {
  results::KernelCosts costs;
};

struct ReplayFinding : ReplaySubject {
  results::ShownFinding shown;
};

// What the files that clreplay --json wrote say of a capture.
struct ReplayFiles {
  // Throws Error for any other file.
  ReplayFiles(const ReportedRun& run, Sources& sources);

  std::vector<ReplayColumn> columns;
  std::vector<ReplayResult> results;
  std::vector<ReplayTime> times;
  std::vector<ReplayProfile> profiles;
  std::vector<ReplayFinding> findings;
  std::vector<results::Finding> host_findings;
  bool has_checked_host = false;     // for all launches
  bool has_checked_kernels = false;  // as they were captured
  std::set<std::string> notes;
};

}  // namespace clc::inspect
