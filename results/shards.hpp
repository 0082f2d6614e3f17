#pragma once

#include "results/report.hpp"

namespace clc::results {

// `places` are the files that shards wrote, or the folders that hold them. Whatever does not fit throws
// Error.
Report merge_shards(const std::vector<std::string>& places);

}  // namespace clc::results
