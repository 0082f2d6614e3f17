#pragma once

#include <array>
#include <chrono>
#include <map>
#include <optional>
#include <string>

#include "common/base/file.hpp"
#include "common/base/selection.hpp"
#include "format/schema/manifest.hpp"
#include "icd_layer/options/changes.hpp"

// The options of a capture: flags to the launcher, and variables to the layer.
namespace clc {

struct OptionSpec {
  const char* group;
  const char* name;
  const char* value_name;  // null for a switch
  const char* help;
  bool repeats = false;  // its text then has a line for each time
};

constexpr const char* kCheckGroup = "Look for faults";
constexpr const char* kWhatGroup = "What to save";
constexpr const char* kFilterGroup = "Which launches";
constexpr const char* kTriggerGroup = "When, deep in a run (these imply --snapshot all)";
constexpr const char* kChangeGroup =
    "Change the application's kernels (KERNEL is a glob, a program's ID, or KERNEL@ID)";
constexpr const char* kHowGroup = "How to run the application";

inline constexpr std::array<OptionSpec, 27> kOptionSpecs{{
    {kCheckGroup, "sanitize", nullptr,
     "Check the host's calls for missing events and misused memory, and the kernels for bad accesses, races, "
     "divergence, uninitialised values and overflow; exit 1 for a fault"},
    {kCheckGroup, "rules", "FILE", "A TOML file of findings to allow, as for clreplay"},
    {kCheckGroup, "junit", "FILE", "Also write the findings as JUnit XML, with a test case for each launch"},
    {kWhatGroup, "output", "DIR", "Folder for the capture (default: capture)"},
    {kWhatGroup, "snapshot", "auto|distinct|nonfinite|chain|all|none",
     "Which launches get their memory saved. auto, the default without --launches: the first 4 of each "
     "kernel and work size, 32 a kernel at most, and up to 8 later ones. distinct: each set of by-value "
     "arguments of a kernel once, 256 a kernel at most. nonfinite: check every launch, and keep the first "
     "that writes an infinity and the first that writes a NaN. chain: the starting memory, the host's "
     "writes and the results, to replay the launches as one sequence"},
    {kWhatGroup, "max-size", "SIZE",
     "Stop taking snapshots (a launch's memory, before and after) at this size (default: 4G)"},
    {kWhatGroup, "patience", "SECONDS",
     "How long a snapshot waits for a kernel, which may itself be waiting for the application (default: 10)"},
    {kWhatGroup, "binaries", nullptr, "Also save what the driver compiled"},
    {kWhatGroup, "trace-api", nullptr, "Time every API call"},
    {kWhatGroup, "callstacks", nullptr, "Record the call stack of each launch"},
    {kFilterGroup, "kernel", "GLOB", "Snapshot only kernels with a matching name"},
    {kFilterGroup, "launches", "A-B", "Snapshot only these launches, counted from 0"},
    {kFilterGroup, "ranks", "LIST", "Snapshot only in these MPI or Slurm ranks, like 0,4-7"},
    {kFilterGroup, "task", "GLOB", "Snapshot only inside ITT tasks with a matching name"},
    {kTriggerGroup, "step", "KERNEL",
     "Each launch of this kernel begins a step, which is one iteration of the application"},
    {kTriggerGroup, "steps", "A-B", "Snapshot only these steps, counted from 0"},
    {kTriggerGroup, "skip", "N", "Skip the first N launches that the other filters choose"},
    {kTriggerGroup, "count", "N", "Then snapshot N of them (default: all, or 100 for --on-demand alone)"},
    {kTriggerGroup, "after", "SECONDS", "Begin this long after the process's first OpenCL call"},
    {kTriggerGroup, "on-demand", nullptr, "Begin, and restart the count, at each clcapture trigger DIR"},
    {kChangeGroup, "replace", "KERNEL=FILE", "Build that kernel's program from this OpenCL C or SPIR-V",
     true},
    {kChangeGroup, "options", "[KERNEL=]TEXT", "Append these build options, for every kernel or for that one",
     true},
    {kChangeGroup, "local", "KERNEL=X[,Y[,Z]]", "Launch it with this work-group size, or auto", true},
    {kChangeGroup, "global", "KERNEL=X[,Y[,Z]]", "Launch it with this global size", true},
    {kHowGroup, "poison", nullptr,
     "Fill new memory with a fixed pattern, so that undefined bytes are the same in every run"},
    {kHowGroup, "via", "auto|layer|icd|preload",
     "How clcapture is loaded: as a layer, as an ICD, or by LD_PRELOAD (default: auto)"},
    {kHowGroup, "reject-binaries", nullptr,
     "Refuse cached program binaries, so that the application builds from source"},
}};

// How long a launch may go on an old look at the capture's triggers.
constexpr std::chrono::milliseconds kTriggerLatency(20);

// "max-size" gives CLCAPTURE_MAX_SIZE.
std::string variable_of(std::string_view option);

// Options as the user wrote them, by name.
using OptionTexts = std::map<std::string, std::string>;

OptionTexts options_in_environment();

struct Options {
  enum class Snapshots : uint8_t { kAuto, kDistinct, kNonfinite, kChain, kAll, kNone };
  enum class Door : uint8_t { kAuto, kLayer, kIcd, kPreload };  // the least intrusive first

  // Throws Error for a bad value.
  static Options parse(const OptionTexts& texts);

  bool may_refuse_binaries() const;
  // Of the capture that they make.
  format::Manifest manifest(std::string job, std::vector<std::string> command) const;

  OptionTexts texts;
  fs::path output = "capture";
  Snapshots snapshots = Snapshots::kAuto;
  std::string kernel;
  NumberSet launches;
  NumberSet ranks;
  std::string task;
  bool has_trigger = false;  // any of the next six
  std::string step;
  NumberSet steps;
  uint64_t skip = 0;
  uint64_t count = UINT64_MAX;
  std::optional<double> after;
  bool on_demand = false;
  uint64_t max_size = uint64_t{4} << 30;
  double patience = 10;
  Door door = Door::kAuto;
  bool sanitize = false;
  fs::path rules;
  bool poison = false;
  bool reject_binaries = false;
  bool binaries = false;
  bool trace_api = false;
  bool callstacks = false;
  std::vector<Change> changes;
};

}  // namespace clc
