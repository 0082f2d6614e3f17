#pragma once

#include <map>
#include <string>
#include <vector>

#include "common/file.hpp"

namespace clc::format {

constexpr int kMajorVersion = 1;
constexpr int kMinorVersion = 0;

// capture.json: written once by whoever creates the capture.
struct Manifest {
  int major = kMajorVersion;
  int minor = kMinorVersion;
  std::string tool_version;
  std::string job;
  std::vector<std::string> command;            // empty without the launcher
  std::map<std::string, std::string> options;  // by flag name, without dashes; only those given
};

Manifest read_manifest(const fs::path& folder);

// Makes `folder` a capture unless it is one already, and returns whether this call did.
// Throws if it holds anything else.
bool create_capture(const fs::path& folder, const Manifest& manifest);

// Throws if writing to `output` would change the capture in `folder`.
void require_outside(const fs::path& output, const fs::path& folder);

// Undoes create_capture where no process has joined, so that the folder can be used again.
void withdraw_empty_capture(const fs::path& folder);

}  // namespace clc::format
