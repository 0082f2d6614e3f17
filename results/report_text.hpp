#pragma once

#include "common/terminal/table.hpp"
#include "results/report.hpp"

namespace clc::results {

void print_report_text(const Report& report);
void print_device_table(const std::vector<DeviceRow>& devices);

// The benchmark, comparison and tuning tables of a report.
void print_timings(const Report& report);
// One table with a set of columns for each device.
void print_side_by_side(const Report& report);

// For a report whose results are chains: their table, and what is wrong with each.
void print_chains(const Report& report);

Style style_of(Status status);
// Where it first differs from the expected result, and who stored its first wrong element.
std::vector<std::string> lead_lines(const ResultRow& result);
void print_leads(const ResultRow& result, std::string_view indent);
std::string gap_text(const Gap& gap);
void print_log(const std::string& log);
std::string ratio_text(const Ratio& ratio);
// "11-19", with its process and its device where the report has several.
std::string chain_title(const Report& report, const ResultRow& result);
// The tuning tables, what each version uses, and how the versions compare.
void print_tunings(const Report& report);
// The count of each status.
Cell status_cell(const std::vector<const ResultRow*>& results);
// What each version of a benchmarked kernel uses, and its counters.
void print_resources(const Report& report);

void print_after_gap(const Table& table);
std::string size_text(const Subject& subject);
std::string kernel_on_device(const Subject& subject, const Report& report);

}  // namespace clc::results
