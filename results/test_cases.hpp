#pragma once

#include "results/report.hpp"

// A report as a CI server sees it.
namespace clc::results {

struct TestCase {
  // From best to worst.
  enum class Outcome : uint8_t { kPassed, kSkipped, kFailure, kError };

  // The first of the worst outcomes gives the type and the message.
  void add(Outcome found, std::string_view its_type, std::string_view its_message);

  // These two identify it from run to run, so they hold no result, path or device name.
  std::string group;
  std::string name;

  Outcome outcome = Outcome::kPassed;
  std::string type;  // a status, or a kind of finding
  std::string message;
  std::string details;
  std::optional<int64_t> ns;
};

// One for each result, and further ones for what belongs to none. Some case is a failure
// or an error exactly if the report's exit status is 1.
std::vector<TestCase> test_cases_of(const Report& report);

}  // namespace clc::results
