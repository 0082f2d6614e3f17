#pragma once

#include <memory>

#include "format/read/process.hpp"

namespace clc::format {

// Reads one folder of processes/. Whatever is wrong with it ends up in Process::damage.
std::unique_ptr<Process> load_process(
    const fs::path& folder, const std::optional<std::vector<uint64_t>>& only_offsets = std::nullopt);

// As much as its Index lists, or without one, all of it.
std::unique_ptr<Process> load_outline(const fs::path& folder);

}  // namespace clc::format
