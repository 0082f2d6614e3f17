#pragma once

#include "common/base/scratch_folder.hpp"
#include "replay/cli/options.hpp"
#include "replay/experiments/reduce/reduction.hpp"

namespace clc::replay {

// What --reduce needs of the process. It must be made before any worker starts.
class ReduceCommand {
 public:
  // Throws Error if the folder is in use.
  explicit ReduceCommand(const Options& options);

  // Reduces the first failure. From here on, Ctrl-C ends the reduction, and not the process.
  Reduction run(Engine& engine, const format::Capture& capture, const Findings& findings,
                Listener& listener) const;

 private:
  const Options& options_;
  const ScratchFolder drivers_cache_;
};

}  // namespace clc::replay
