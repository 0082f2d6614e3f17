#pragma once

#include "launch/unwritten_bytes.hpp"

namespace clc {

struct Touch {
  Stretch bytes;
  bool writes = false;
  bool is_certain = true;  // else only some of those bytes are touched
};

// The memory that a launch really reads and writes, as probes have seen it.
using Footprint = std::vector<Touch>;

}  // namespace clc
