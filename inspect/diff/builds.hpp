#pragma once

#include <set>

#include "inspect/model/selection.hpp"

namespace clc::inspect {

struct FileChange {
  std::string name;
  std::string hunks;
  std::string remark;  // where there are no hunks
};

// Two builds that ran in each other's place.
struct BuildChange {
  const format::Program* a = nullptr;
  const format::Program* b = nullptr;
  std::set<std::string> kernels;
  std::vector<std::string> options_removed;
  std::vector<std::string> options_added;
  std::vector<FileChange> files;
  std::vector<std::string> remarks;
};

// None if both are the same build, or one is a binary that the other's capture saw it compile to.
std::optional<BuildChange> compare_builds(const Capture& a_capture, const format::Program& a,
                                          const Capture& b_capture, const format::Program& b);

}  // namespace clc::inspect
