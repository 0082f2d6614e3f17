#pragma once

#include "common/base/json.hpp"
#include "common/terminal/table.hpp"

namespace clc::replay {

void print_report_text(const Json& report);
void print_device_table(const Json& devices);

// The benchmark, comparison and tuning tables of a report.
void print_timings(const Json& report);
// One table with a set of columns for each device.
void print_side_by_side(const Json& report);

// Cells that those tables share.
std::string kernel_text(const Json& entry);
std::string size_text(const Json& entry);            // "256x256 / 16x16"
std::string duration_text(const Json& nanoseconds);  // "-" for null
Cell status_cell(const std::vector<const Json*>& results);

}  // namespace clc::replay
