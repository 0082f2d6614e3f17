#pragma once

#include "common/base/file.hpp"
#include "results/test_cases.hpp"

namespace clc::results {

// The file of --junit. However a run ends, it holds that run's outcome and no earlier one's. With an empty
// path, nothing is written.
class JunitFile {
 public:
  // Throws Error for a path that would overwrite a part of `capture`.
  JunitFile(fs::path path, const fs::path& capture);

  bool is_wanted() const { return !path_.empty(); }

  // Calls `run`, which is to write the cases. Until it does, and if it throws, the file holds an error.
  template <typename Run>
  auto during(Run run) const {
    write_unfinished();
    try {
      return run();
    } catch (const std::exception& error) {
      write_error(error.what());
      throw;
    }
  }

  // `more` are cases that the report knows nothing of.
  void write(const Report& report, std::span<const TestCase> more = {}) const;
  // For a run that has no report.
  void write_error(std::string_view why) const;

 private:
  void write_unfinished() const;
  void write_suite(std::span<const TestCase> cases, const std::string& remarks) const;

  fs::path path_;
};

}  // namespace clc::results
