#pragma once

#include "format/read/process.hpp"

namespace clc::format {

// Whether the layer stopped waiting for any.
bool has_overdue_snapshots(const Process& process);
// Keeps or drops each by the rule of kStoppedWaiting, which takes the times of every command.
void settle_overdue_snapshots(Process& process);

}  // namespace clc::format
