#pragma once

#include <deque>

#include "common/base/json.hpp"
#include "inspect/model/selection.hpp"
#include "launch/rules.hpp"

namespace clc::inspect {

// A capture, with the files that clreplay --json wrote of it.
struct ReportedRun {
  explicit ReportedRun(const fs::path& folder) : capture(folder) {}

  Capture capture;
  std::vector<fs::path> replays;
};

// All that the page shows, in under 20 MB.
Json report_data(const std::deque<ReportedRun>& runs, const Rules& rules);

// The HTML file, with its styles, scripts and `data` inside.
std::string report_page(std::string_view data);

}  // namespace clc::inspect
