#pragma once

#include "replay/plan/survey.hpp"

namespace clc::replay {

DeviceRow device_row(const Target& target);

// What the report says before anything has run.
Report report_of(const Plan& plan, const Target* reference);

// To the survey's report.
void add_rows(const Survey& survey);

}  // namespace clc::replay
