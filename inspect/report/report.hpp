#pragma once

#include <deque>

#include "common/base/json.hpp"
#include "inspect/summary/profile.hpp"
#include "launch/compare.hpp"
#include "launch/memory_ranges.hpp"

namespace clc::inspect {

// All that the page shows. The budgets below keep it under 20 MB.
Json report_data(const std::deque<Capture>& captures, const Rules& rules);

// The HTML file, with its styles, scripts and `data` inside.
std::string report_page(std::string_view data);

// Tracks and memory levels. Past `most_spans`, neighbours that are too short to see are merged.
Json timeline_json(const Capture& capture, size_t most_spans);

// For each kernel, the costliest first while `most_bytes` last: its durations, text and a launch in detail.
Json kernel_details_json(const Capture& capture, const Profile& profile, size_t most_bytes);

// Thumbnails of an image before and after the launch, on one scale.
Json pictures_json(const MemoryRange& image);

}  // namespace clc::inspect
