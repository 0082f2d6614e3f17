#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "launch/change/work_size.hpp"
#include "launch/finding_kind.hpp"

namespace clc::results {

struct SourceLine {
  // "a.cl:4", or "line 4" where the file is the capture's own.
  std::string brief() const;

  std::string file;
  uint64_t line = 0;
  std::string text;
  WorkSize work_item;      // its global id
  bool is_stored = false;  // the file's path counts from the capture's folder
};

// One of the application's calls.
struct CallSite {
  std::string command;  // "launch 3 (blur) on queue 1"; empty if there is no more to say than the call
  std::string call;     // "clEnqueueNDRangeKernel"
  std::string caller;   // "upload (io.c:16) < main (app.c:9)"
  std::string file;     // of the application's own source
  uint64_t line = 0;
  std::optional<uint64_t> launch;
};

// What takes the place of lines and work-items, in a finding about the host.
struct HostCalls {
  CallSite own;
  std::optional<CallSite> other;
  std::optional<double> cost_ns;  // of waste
  std::optional<double> share;    // of the run
};

// A fault in a kernel or on the host, or advice, with all its repeats.
struct Finding {
  bool is_fault() const { return allowed_by.empty() && !is_advice; }
  // "race at line 4: ..."
  std::string brief() const;

  FindingKind kind = FindingKind::kBadAccess;
  std::string message;
  std::string advice;
  std::string variable;
  SourceLine place;
  std::optional<SourceLine> other;  // a race's second access, or where an undefined value is used
  uint64_t count = 1;
  bool is_between_stores = false;  // of a race: it decides only what that memory holds
  std::string allowed_by;          // the place of a rule

  std::string kernel;
  size_t process = 0;
  uint64_t launch = 0;  // the first that has it
  uint64_t launches = 1;
  size_t device_index = 0;

  std::optional<HostCalls> host;
  bool is_advice = false;
  uint64_t stray_address = 0;  // of an access to no memory that the launch was given
};

// Adds it, or counts it as a repeat. Returns its index.
size_t merge_finding(std::vector<Finding>& findings, const Finding& finding);

// Launches of one kernel that the sanitizer could not check, for one reason.
struct Unchecked {
  std::string text() const;

  std::string kernel;
  std::string reason;
  uint64_t launch = 0;  // the first
  uint64_t launches = 1;
};

void merge_unchecked(std::vector<Unchecked>& all, const Unchecked& more);

// How far the sanitizer got with a launch or a chain, and at what cost.
struct SanitizerRow {
  uint64_t checked = 0;  // launches
  // Of those, the ones whose probed kernel gave the plain one's result: byte for byte, or within rounding.
  uint64_t identical = 0;
  uint64_t within_rounding = 0;
  std::vector<Unchecked> unchecked;
  bool keeps_faults = false;  // an edit has faults of its original, which are not among the findings

  double kernel_ns = 0;             // of all passes
  std::optional<double> bounds_ns;  // where new sizes or arguments had their bounds checked first
  // Of the launch that took most shadow memory.
  uint64_t passes = 0;
  uint64_t shadow_bytes = 0;
  uint64_t reachable_bytes = 0;
};

}  // namespace clc::results
