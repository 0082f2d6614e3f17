#pragma once

#include "format/read/process.hpp"
#include "host/model/clock.hpp"

namespace clc::host {

using format::CallNumber;

// A command or a free, with all that OpenCL guarantees to be complete before it begins.
struct Moment {
  CallNumber call = 0;
  Stamp stamp;
  Clock& before;  // what is added to it holds for all that follows the command
  // The host has learnt of its end though it waits for a user event, as when two threads enqueue at once.
  bool is_in_doubt = false;
};

// Visits each after all that it follows. Those that wait for a user event for ever are left out. All threads
// count as one, since the application's own locks cannot be seen.
void walk_in_order(const format::HostCallLog& calls, const std::function<void(const Moment&)>& visit);

}  // namespace clc::host
