#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/base/file.hpp"
#include "inspect/model/filter.hpp"
#include "launch/rules.hpp"

// clinspect's subcommands. Each returns the exit status, and throws Error where it cannot do its work.
namespace clc::inspect {

struct SummaryOptions {
  fs::path folder;
  Filter filter;
  std::vector<std::string> by;
  std::string sort = "total";
  uint64_t top = 0;  // 0: a screenful as text, and everything as JSON
  bool json = false;
};
int run_summary(const SummaryOptions& options);

struct LaunchesOptions {
  fs::path folder;
  Filter filter;
  bool arguments = false;
  bool json = false;
};
int run_launches(const LaunchesOptions& options);

struct ShowOptions {
  fs::path folder;
  uint64_t launch = 0;
  std::optional<uint64_t> process;
  uint64_t elements = 8;
  std::optional<uint64_t> from;
  bool json = false;
};
int run_show(const ShowOptions& options);

struct SourceOptions {
  bool binary = false;
  fs::path output;
  fs::path folder;
  std::string kernel;
  std::optional<uint64_t> launch;
  std::optional<uint64_t> process;
  bool headers = false;
  bool log = false;
  bool json = false;
};
int run_source(const SourceOptions& options);

struct DiffOptions {
  fs::path a;
  fs::path b;  // empty for two launches of one capture
  std::string kernel;
  std::vector<uint64_t> launches;  // A's and then B's, or one for both; processes likewise
  std::vector<uint64_t> processes;
  NumberSet range;
  Rules rules;
  bool strict = false;
  uint64_t top = 0;
  bool json = false;
};
int run_diff(const DiffOptions& options);

struct NonfiniteOptions {
  fs::path folder;
  Filter filter;
  Rules rules;
  bool json = false;
};
int run_nonfinite(const NonfiniteOptions& options);

struct ExportOptions {
  fs::path folder;
  std::string format;
  std::optional<uint64_t> launch;
  Filter filter;
  Rules rules;
  fs::path output;
};
int run_export(const ExportOptions& options);

struct TrimOptions {
  fs::path folder;
  Filter filter;
  fs::path output;
  bool anonymous = false;
};
int run_trim(const TrimOptions& options);

struct ReportOptions {
  std::vector<fs::path> inputs;  // captures, each followed by any results of clreplay
  Rules rules;
  std::vector<std::string> equality_flags;  // those that made `rules`
  fs::path output = "report.html";
};
int run_report(const ReportOptions& options);

struct CheckOptions {
  fs::path folder;
  bool json = false;
};
int run_check(const CheckOptions& options);

}  // namespace clc::inspect
