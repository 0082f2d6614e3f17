#pragma once

#include "common/base/selection.hpp"
#include "host/timeline/clocks.hpp"

namespace clc {

// The part of a run that some launches take: for each run of consecutive ones, from the start of the first
// to the end of the last, and of the transfers that follow it.
class LaunchWindow {
 public:
  // Of all launches, it is the whole run, unless the capture is trimmed.
  LaunchWindow(const format::Process& process, const Clocks& clocks, const NumberSet& launches);

  bool is_whole() const { return is_whole_; }
  const Coverage& times() const { return times_; }
  // Whether it was enqueued after one of the launches, and before any other.
  bool holds(const format::Transfer& transfer) const;
  Coverage clip(Coverage coverage) const;

 private:
  bool is_whole_;
  Coverage times_;
  Coverage places_;
};

// The time that the process spent on capture's own work.
Coverage overhead_of(const format::Process& process);

}  // namespace clc
