#pragma once

#include "replay/worker/launch_replay.hpp"

namespace clc::replay {

class DumpError : public Error {
  using Error::Error;
};

// Runs the launch and judges its result. Its memory arguments go to `dump_folder` unless that is empty.
Outcome verify_launch(const LaunchReplay& replay, const Variant& variant, const fs::path& dump_folder);

}  // namespace clc::replay
