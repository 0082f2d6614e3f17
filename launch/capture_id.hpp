#pragma once

#include "common/base/fmt.hpp"
#include "format/read/capture.hpp"

namespace clc {

// Tells two runs of one application apart, and survives a copy or a trim. Empty if the start is not known.
inline std::string capture_id(const format::Capture& capture) {
  const uint64_t start = capture.processes().empty() ? 0 : capture.process(0).info.start_unix_ns;
  return start != 0 ? fmt::format("{:x}", start) : "";
}

}  // namespace clc
