#pragma once

#include "common/base/json.hpp"
#include "results/report.hpp"

// The only code that knows the keys of clreplay --json.
namespace clc::results {

Json report_json(const Report& report);
Json findings_json(const std::vector<Finding>& findings);
Json devices_json(const std::vector<DeviceRow>& devices);

// From a saved document. These throw Json::exception or Error if it is not one of ours.
Report report_in(const Json& document);
// Only its benchmarks and its chains, so that a baseline may be cut down to those.
Report times_in(const Json& document);

}  // namespace clc::results
