#pragma once

#include "common/base/json.hpp"
#include "replay/report/report.hpp"

// The only code that knows the keys of clreplay --json.
namespace clc::replay {

Json report_json(const Report& report);
Json devices_json(const std::vector<DeviceRow>& devices);

// From a saved document. These throw Json::exception or Error if it is not one of ours.
Report report_in(const Json& document);
std::vector<BenchmarkRow> benchmarks_in(const Json& document);

}  // namespace clc::replay
