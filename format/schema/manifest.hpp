#pragma once

#include <array>
#include <map>
#include <set>
#include <string>
#include <vector>

namespace clc::format {

constexpr int kMajorVersion = 1;
constexpr int kMinorVersion = 7;

// A capture with a feature that a reader of version 1 would misread has this major version instead, so that
// such a reader refuses it. It names its features, so that a reader can refuse one that it does not know.
constexpr int kMajorVersionWithNeeds = 2;
constexpr const char* kNeedsTriggers = "triggers";
constexpr const char* kNeedsChains = "chains";
constexpr const char* kNeedsCuts = "cuts";
constexpr const char* kNeedsPointerSets = "pointer_sets";
constexpr const char* kNeedsBlanks = "blanks";
constexpr std::array<std::string_view, 5> kKnownNeeds{kNeedsTriggers, kNeedsChains, kNeedsCuts,
                                                      kNeedsPointerSets, kNeedsBlanks};

// The options that change the application. Each has a line for each time that it was given. A notice about
// one begins with the flag and that line.
inline constexpr std::array kChangeFlags{"replace", "options", "local", "global"};
constexpr const char* kChangeInEffect = "in effect";
constexpr const char* kChangeNotApplied = "not applied";
constexpr const char* kChangeOutranked = "a later flag takes its place";  // the one reason that is no fault
inline std::string change_subject(const std::string& flag, const std::string& line) {
  return "--" + flag + " " + line + ": ";
}

// capture.json: written once by whoever creates the capture.
struct Manifest {
  int minor = kMinorVersion;
  std::set<std::string> needs;
  std::string tool_version;
  std::string job;
  std::vector<std::string> command;            // empty without the launcher
  std::map<std::string, std::string> options;  // by flag name, without dashes; only those given
  // These go with the command.
  std::string directory;
  std::vector<std::string> starter;  // what stood in front of the launcher, such as mpirun and its flags
};

// failure.json: how the application ended, if its launcher saw it fail. Of several ranks, the first to tell.
struct Failure {
  int status = 0;  // as a shell reports it
  int signal = 0;
  int rank = -1;
};

}  // namespace clc::format
