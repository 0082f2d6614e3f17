#pragma once

#include "format/read/capture.hpp"

namespace clc::format {

struct Finding {
  const Process* process = nullptr;  // null where no process is concerned
  Damage damage;
};

// Reads every byte of the journals, chunks and programs. Empty if the capture is intact.
std::vector<Finding> check_integrity(const Capture& capture);

}  // namespace clc::format
