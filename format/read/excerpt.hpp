#pragma once

#include <optional>
#include <vector>

#include "common/base/file.hpp"

namespace clc::format {

// Where a capture's journals hold what it takes to run its snapshots again. Another process can open just
// that much, at a cost that does not grow with the launches which have none, and sees the same capture even
// if it has grown meanwhile.
struct Excerpt {
  struct Journal {
    fs::path folder;                               // of its process, absolute
    std::optional<std::vector<uint64_t>> offsets;  // of records, in order; none for all of them
  };

  fs::path folder;                // absolute
  std::vector<Journal> journals;  // by the process's number
};

}  // namespace clc::format
