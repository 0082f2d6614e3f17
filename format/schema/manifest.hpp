#pragma once

#include <map>
#include <string>
#include <vector>

namespace clc::format {

constexpr int kMajorVersion = 1;
constexpr int kMinorVersion = 1;

// capture.json: written once by whoever creates the capture.
struct Manifest {
  int major = kMajorVersion;
  int minor = kMinorVersion;
  std::string tool_version;
  std::string job;
  std::vector<std::string> command;            // empty without the launcher
  std::map<std::string, std::string> options;  // by flag name, without dashes; only those given
};

}  // namespace clc::format
