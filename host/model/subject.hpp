#pragma once

#include <unordered_map>

#include "host/model/callers.hpp"
#include "launch/capture_types.hpp"

namespace clc::host {

using format::CallNumber;
using results::CallSite;
using results::Finding;

// One process under review, and the words for what is in it. Types are worked out only when asked for.
class Subject {
 public:
  Subject(const format::Capture& capture, const format::Process& process, CaptureTypes& types)
      : capture(capture), process(process), types_(types) {}

  // Null if it is not known.
  const Parameter* parameter(const format::Kernel& kernel, size_t index);
  // "field", or "argument 2".
  std::string argument_name(const format::Kernel& kernel, size_t index);
  // By the first launch that takes it; empty if none does.
  std::string variable_of(format::Id allocation);
  // "'field'", or "a buffer of 4 KiB". 0 is the host's memory.
  std::string memory_name(format::Id allocation);

  const format::Transfer* transfer_of(CallNumber call) const;
  // The first of its launches, if any.
  const format::Launch* launch_of(CallNumber call) const;
  // "launch 3 (blur)", "the write". Of a command buffer, `launch` says which is meant.
  std::string title(CallNumber call, const format::Launch* launch = nullptr) const;
  std::string title(const format::Launch& launch) const;

  CallSite site_of(CallNumber call, const format::Launch* launch = nullptr) const;

  Finding finding(FindingKind kind, CallSite own, std::optional<CallSite> other = {}) const;

  const format::Capture& capture;
  const format::Process& process;

 private:
  CaptureTypes& types_;
  std::unordered_map<format::Id, std::optional<Signature>> signatures_;
  std::optional<std::unordered_map<format::Id, std::pair<format::Id, size_t>>> first_takers_;
};

// "'field'", unless it is no identifier.
std::string in_quotes(const std::string& name);

// Gathers findings, and counts one at the same places of the application as a repeat.
class Findings {
 public:
  // Returns its index.
  size_t add(Finding finding);

  std::vector<Finding> all;

 private:
  std::map<std::vector<std::string>, size_t> indices_;
};

}  // namespace clc::host
