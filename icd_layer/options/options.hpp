#pragma once

#include <array>
#include <map>
#include <string>

#include "common/base/file.hpp"
#include "common/base/selection.hpp"

// The options of a capture: flags to the launcher, and variables to the layer.
namespace clc {

struct OptionSpec {
  const char* name;
  const char* value_name;  // null for a switch
  const char* help;
};

inline constexpr std::array<OptionSpec, 13> kOptionSpecs{{
    {"output", "DIR", "Folder for the capture (default: capture)"},
    {"snapshot", "auto|distinct|nonfinite|all|none",
     "Which launches get their memory saved. auto, the default without --launches: the first 4 of each "
     "kernel and work size, 32 a kernel at most, and up to 8 later ones. distinct: each set of by-value "
     "arguments of a kernel once, 256 a kernel at most. nonfinite: check every launch, and keep the first "
     "that writes an infinity and the first that writes a NaN"},
    {"kernel", "GLOB", "Snapshot only kernels with a matching name"},
    {"launches", "A-B", "Snapshot only these launches, counted from 0"},
    {"ranks", "LIST", "Snapshot only in these MPI or Slurm ranks, like 0,4-7"},
    {"task", "GLOB", "Snapshot only inside ITT tasks with a matching name"},
    {"max-size", "SIZE", "Stop taking snapshots past this size (default: 4G)"},
    {"poison", nullptr,
     "Fill new memory with a fixed pattern, so that undefined bytes are the same in every run"},
    {"via", "auto|layer|icd", "Get in as a loader layer, or as a driver for loaders without layers"},
    {"reject-binaries", nullptr,
     "Refuse cached program binaries, so that the application builds from source"},
    {"binaries", nullptr, "Also save what the driver compiled"},
    {"trace-api", nullptr, "Time every API call"},
    {"callstacks", nullptr, "Record where launches come from"},
}};

// "max-size" gives CLCAPTURE_MAX_SIZE.
std::string variable_of(std::string_view option);

// Options as the user wrote them, by name.
using OptionTexts = std::map<std::string, std::string>;

OptionTexts options_in_environment();

struct Options {
  enum class Snapshots : uint8_t { kAuto, kDistinct, kNonfinite, kAll, kNone };
  enum class Door : uint8_t { kAuto, kLayer, kIcd };

  // Throws Error for a bad value.
  static Options parse(const OptionTexts& texts);

  OptionTexts texts;
  fs::path output = "capture";
  Snapshots snapshots = Snapshots::kAuto;
  std::string kernel;
  NumberSet launches;
  NumberSet ranks;
  std::string task;
  uint64_t max_size = uint64_t{4} << 30;
  Door door = Door::kAuto;
  bool poison = false;
  bool reject_binaries = false;
  bool binaries = false;
  bool trace_api = false;
  bool callstacks = false;
};

}  // namespace clc
