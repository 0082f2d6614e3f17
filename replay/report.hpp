#pragma once

#include "common/base/json.hpp"
#include "replay/findings.hpp"

// A report is the document that --json prints. The text form and the exit status are made from it alone, so
// they are the same for one run and for merged shards.
namespace clc::replay {

Json make_report(const Plan& plan, const Options& options, const Findings& findings);

// Sets the keys that follow from the others: the projected totals and the exit status.
void add_verdict(Json& report);

// Prints it, and returns its exit status.
int print_report(const Json& report, bool as_json);

Json describe_target(const Target& target);

// In the order of Status.
inline constexpr std::array kStatusNames{"exact",    "close",        "unverified", "skipped",
                                         "mismatch", "build_failed", "timeout",    "crashed"};

Status status_of(const Json& result);

}  // namespace clc::replay
