#pragma once

#include "format/read/capture.hpp"
#include "launch/compare.hpp"
#include "replay/worker/activity.hpp"

namespace clc::replay {

// The file of --source.
struct SourceEdit {
  fs::path path;
  std::string text;
};

// What a worker inherits from its parent.
struct WorkerSettings {
  const format::Capture* capture = nullptr;  // null if it only lists devices
  Tolerance tolerance;
  SourceEdit source;
  bool cold = false;
};

// Answers requests on `socket` until it closes.
void serve_requests(int socket, const WorkerSettings& settings, Activity& activity);

}  // namespace clc::replay
