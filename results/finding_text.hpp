#pragma once

#include "results/report.hpp"

namespace clc::results {

// "file:line: kind: message"
std::string headline_of(const Finding& finding);
// Its source lines, with their numbers.
std::string excerpt_of(const Finding& finding);
// Of one about the host: its calls, and how often.
std::vector<std::string> call_lines(const Finding& finding, bool with_process);
// "kernel mirror, launch 0, work-item 31; 256 times in all"
std::string extent_of(const Finding& finding, bool with_process);

// One missing barrier often parts a store from many loads, so races of one line are shown together.
struct ShownFinding {
  // "it also races with lines 8, 9"; empty if it does not.
  std::string further_races() const;

  Finding finding;
  std::vector<std::string> further_lines;
};
std::vector<ShownFinding> shown_findings(std::span<const Finding> findings);

// Whether a launch needs its process named.
bool has_several_processes(const Report& report);

// All but those that a rule allows, as a compiler would print its errors.
std::string findings_text(std::span<const Finding> findings, bool with_process);
std::string findings_text(const Report& report);
// "4 launches checked: 1 fault". Empty if the sanitizer did not run.
std::string sanitizer_summary(const Report& report);

// "(3, 4)", or just "3".
std::string work_item_text(const WorkSize& id);

}  // namespace clc::results
