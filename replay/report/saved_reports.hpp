#pragma once

#include "replay/experiments/baseline.hpp"
#include "replay/report/report.hpp"

// Reports that earlier runs saved as JSON. Whatever does not fit throws Error.
namespace clc::replay {

// `places` are the files that shards wrote, or the folders that hold them.
Report merge_shards(const std::vector<std::string>& places);

// `cold` is how this run measures, which the baseline must match.
Baseline read_baseline(const fs::path& path, bool cold);

}  // namespace clc::replay
