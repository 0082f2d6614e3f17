#pragma once

#include "host/review/review.hpp"
#include "host/timeline/activity.hpp"
#include "inspect/summary/kernels.hpp"
#include "inspect/summary/phases.hpp"
#include "inspect/summary/steps.hpp"

namespace clc::inspect {

struct ProcessRow {
  const Process* process = nullptr;
  uint64_t launches = 0;
  uint64_t peak_memory = 0;
  Activity activity;
};

struct TransferRow {
  uint64_t count = 0;
  uint64_t bytes = 0;
  uint64_t timed_bytes = 0;
  uint64_t device_ns = 0;
};

// Equal builds, in any process.
struct ProgramRow {
  const format::Program* program = nullptr;  // one that failed, if any did
  uint64_t builds = 0;
  uint64_t build_ns = 0;
  std::vector<std::string> kernels;
};

struct CallRow {
  std::string name;
  uint64_t calls = 0;
  uint64_t errors = 0;
  uint64_t total_ns = 0;
};

struct CallPathRow {
  std::vector<std::string> path;  // outermost first
  std::string kernel;
  size_t library_frames = 0;  // at the path's end
  uint64_t launches = 0;
  uint64_t device_ns = 0;
};

// Launches that have no snapshot, half of one, or one that is flagged, for one reason.
struct GapRow {
  enum class Kind : uint8_t { kNoSnapshot, kInputsOnly, kFlagged };

  Kind kind = Kind::kNoSnapshot;
  std::string reason;  // as it reads for the first of them
  format::LaunchRef first;
  uint64_t launches = 0;
};

// Where the time went. Rows are ordered by cost, and times are summed over the processes.
struct Profile {
  uint64_t launches = 0;
  uint64_t snapshots = 0;
  uint64_t chained = 0;
  uint64_t failed = 0;
  uint64_t unfinished = 0;
  uint64_t untimed = 0;    // complete, with no credible device time
  uint64_t device_ns = 0;  // of every kernel in the window, whatever its name
  uint64_t wall_ns = 0;
  uint64_t capture_ns = 0;
  bool is_window = false;    // times and transfers are only those of some launches
  std::optional<Step> step;  // of the first process that has one
  std::vector<ProcessRow> processes;
  std::vector<KernelRow> kernels;
  std::map<format::TransferKind, TransferRow> transfers;
  std::vector<ProgramRow> programs;
  std::map<format::ObjectKind, Unreleased> unreleased;  // by processes that exited
  std::vector<PhaseRow> phases;
  std::vector<CallRow> calls;
  std::vector<CallPathRow> call_paths;
  std::vector<GapRow> gaps;
  host::Review host;
  std::vector<std::string> doubts;  // about the devices' clocks

  // Those that launched any of the selected kernels.
  std::vector<const Process*> launching_processes() const;
};

// `by` is the user's --by. The front end runs only if that names arguments.
Profile make_profile(const Capture& capture, const Filter& filter, const std::vector<std::string>& by = {},
                     const Rules& rules = {});

// Bytes a second; none where a command need not move its bytes, as with a map.
std::optional<double> bandwidth_of(format::TransferKind kind, const TransferRow& row);

// "ok", "unfinished", or the error's name.
std::string build_status(const format::Program& program);

// At most `top` rows of each table.
Json profile_json(const Capture& capture, const Profile& profile, size_t top = SIZE_MAX);
void print_profile(const Capture& capture, const Profile& profile, size_t top);

}  // namespace clc::inspect
