#pragma once

#include "inspect/report/findings.hpp"
#include "inspect/report/report.hpp"
#include "inspect/report/sources.hpp"

namespace clc::inspect {

// What clreplay said of each kernel and launch, with a column for each file and device. Failures join
// `findings`. Throws Error for a file that is no such result, or is of another capture.
Json verdicts_json(const ReportedRun& run, size_t most_bytes, std::vector<Finding>& findings,
                   Sources& sources);

}  // namespace clc::inspect
