#pragma once

#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <optional>

#include "common/base/error.hpp"
#include "common/base/file.hpp"
#include "common/base/hash.hpp"
#include "format/read/host_call_log.hpp"
#include "format/schema/marks.hpp"
#include "format/schema/packed.hpp"
#include "format/schema/program_key.hpp"

namespace clc::format {

// A part of the capture that was asked for is damaged, missing or past a limit.
class Unreadable : public Error {
 public:
  explicit Unreadable(const Error& cause) : Error(cause) {}
};

enum class State : uint8_t { kUnfinished, kComplete, kFailed };

// A command's fate, and its timestamps on the device's clock.
struct Timing {
  uint64_t queued_ns = 0;
  uint64_t submitted_ns = 0;
  uint64_t started_ns = 0;
  uint64_t ended_ns = 0;
  int32_t error = 0;  // of a failed command
  State state = State::kUnfinished;
  bool timed = false;  // whether the timestamps are there

  uint64_t device_ns() const { return timed && ended_ns > started_ns ? ended_ns - started_ns : 0; }
};

struct Snapshot {
  Inputs inputs;
  std::optional<Outputs> outputs;  // none if the launch failed, the process died, or see Process::omissions
};

struct Launch {
  uint64_t number = 0;
  uint64_t host_ns = 0;
  uint64_t place = 0;  // in the journal, which orders records of different kinds
  const Site* site = nullptr;
  const Snapshot* snapshot = nullptr;
  std::string_view packed_arguments;  // equal bytes mean equal arguments, within one process
  Timing timing;
  uint32_t phase = 0;  // 1 + the index of the innermost phase around it, or 0
  Choice choice = Choice::kChosen;

  std::vector<Argument> arguments() const { return unpack_arguments(packed_arguments); }
};

struct Transfer : TransferRecord {
  Timing timing;
  uint64_t place = 0;
};

// A Move, with its Cargo.
struct Route {
  Move move(uint64_t serial) const;

  std::optional<Area> source;
  std::optional<Area> target;
  std::string pattern;
  bool is_blocking = false;
  bool is_held = false;
  bool is_open = false;
  Id content = 0;
};

struct RecordedChain {
  uint64_t begin = 0;  // places
  uint64_t end = UINT64_MAX;
  std::string problem = "the capture ends before the chain does";
};

// What it takes to run launches in sequence.
struct Links {
  std::vector<RecordedChain> chains;
  std::map<uint64_t, Reach> reaches;     // by the place of their launch
  std::map<uint64_t, Route> routes;      // by the place of their transfer
  std::map<uint64_t, Holding> holdings;  // by place
  std::vector<uint64_t> waits;           // places
  std::map<Id, PointerSet> pointer_sets;

  // Null if the record at `place` is in none.
  const RecordedChain* chain_at(uint64_t place) const;
};

struct Phase {
  Id name = 0;
  uint32_t thread = 0;
  uint32_t parent = 0;  // 1 + its index, or 0; always earlier than this phase
  uint64_t begin_ns = 0;
  uint64_t end_ns = 0;  // the process's end, if it was never closed
};

// A build, with what became of it.
struct Program {
  Build build;
  std::optional<BuildResult> result;  // none if the process ended during the build
  std::vector<Binary> binaries;
  const Device* device = nullptr;      // the first it was built for
  std::vector<const Program*> inputs;  // what was linked
  // For a binary that this capture saw being made, in any process: the build it came from.
  const Program* traced = nullptr;
  std::string key;  // as program_key has it

  // A traced binary is the program that it came from.
  std::string id() const { return program_id(portable().key); }
  // What to build, in order to run it on any device.
  const Program& portable() const { return traced != nullptr ? *traced : *this; }
};

// Where the list of a snapshot's chunks stands in the journal. The lists are read on demand.
struct ContentPlace {
  uint64_t journal_offset = 0;
  uint64_t size = 0;
  Id base = 0;  // of a patch
};

// The first and last number of each run of launches.
using LaunchRuns = std::vector<std::pair<uint64_t, uint64_t>>;

// Sorts the runs, and joins those that touch.
void merge_runs(LaunchRuns& runs);
// "3, 7-9", as --launches takes it but for the spaces.
std::string describe_runs(const LaunchRuns& runs);

struct Damage {
  std::string what;
  LaunchRuns launches;  // those affected
};

enum class Ending : uint8_t {
  kExited,
  kRunning,
  kDied,     // by a signal, _exit or exec
  kStopped,  // capture could not go on; a notice says why
};

// All that one process recorded. Every id that a kept record holds resolves in these maps: a record whose
// references do not is dropped, and `damage` says so.
struct Process {
  Process() = default;
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  size_t number = 0;
  fs::path folder;
  ProcessInfo info;
  Ending ending = Ending::kDied;
  bool torn_tail = false;  // the last record was half written, and is dropped
  uint64_t end_ns = 0;     // the latest host time on record
  std::vector<Damage> damage;
  std::vector<Notice> notices;
  std::map<std::string, uint64_t> unrecorded;   // launches by cause; 0 where they could not be counted
  uint64_t launches_needing_newer_version = 0;  // a snapshot of theirs is empty but for a caveat

  std::map<Id, Device> devices;
  std::map<Id, Queue> queues;
  std::map<Id, Memory> memory;
  std::map<Id, Sampler> samplers;
  std::map<Id, Program> programs;
  std::map<Id, Kernel> kernels;
  std::map<Id, Stack> stacks;
  std::map<Id, Site> sites;
  std::map<Id, std::string> names;
  std::map<Id, ContentPlace> contents;
  std::vector<Leftovers> leftovers;
  std::map<Id, std::shared_ptr<const Marks>> marks;  // by content: as stored, or from unwritten::mark

  std::deque<Launch> launches;  // by number, which has gaps only at cuts and where there is damage
  std::deque<Snapshot> snapshots;
  std::map<uint64_t, std::string> omissions;  // by launch number: why a chosen snapshot is not whole
  std::deque<Transfer> transfers;
  Links links;
  std::vector<Cut> cuts;
  std::deque<LifetimeRecord> lifetimes;
  std::deque<OverheadRecord> overheads;
  std::deque<CallRecord> calls;
  std::deque<WaitRecord> waits;
  std::map<Id, FailedCall> failed_calls;
  HostCallLog host_calls;
  std::vector<CallTotals> call_totals;
  std::deque<Phase> phases;
  std::optional<std::vector<uint64_t>> excerpt;  // as in Excerpt::Journal
  // By choice, where only an Index was followed: the launches that `launches` then lacks.
  std::map<Choice, uint64_t> launches_not_loaded;
  std::deque<std::string> argument_blocks;  // what launches' packed_arguments point into

  const Launch* find_launch(uint64_t launch_number) const;
  const Transfer* find_transfer(uint64_t serial) const;
  // The place of the first launch after that one; the largest number if there is none.
  uint64_t place_after(uint64_t launch_number) const;
  const Kernel& kernel_of(const Launch& launch) const { return kernels.at(launch.site->kernel); }
  const Device& device_of(const Launch& launch) const {
    return devices.at(queues.at(launch.site->queue).device);
  }
  // Null for a native kernel.
  const Program* program_of(const Kernel& kernel) const;

  // False if it, or what lies beneath it, is of a kind from a later version.
  bool is_known(const Memory& view) const {
    return format::is_known(view.kind) && format::is_known(memory.at(view.allocation).kind);
  }

  // The index of the snapshot's region that holds all of `view`, and the view's offset in it.
  std::optional<std::pair<size_t, uint64_t>> locate(const Snapshot& snapshot, const Memory& view) const;

  // Why a launch has no snapshot, with the flag that would give it one.
  std::string why_no_snapshot(const Launch& launch) const;

  // A line for each way in which launches went, or may have gone, past the layer.
  std::vector<std::string> unrecorded_launches() const;

  // Whether something may have written memory and left no record.
  bool has_unseen_writes() const;

  // Describes another command that may have written this launch's memory while its snapshot was being
  // taken. If there is one, a difference on replay proves nothing.
  std::optional<std::string> concurrent_writer(const Launch& launch) const;

 private:
  // A launch or a transfer that has a time, among all of them by their start.
  struct TimedCommand {
    uint64_t started_ns = 0;
    uint64_t latest_end_ns = 0;  // of this one and all before it
    const Launch* launch = nullptr;
    const Transfer* transfer = nullptr;

    const Timing& timing() const { return launch != nullptr ? launch->timing : transfer->timing; }
  };
  const std::vector<TimedCommand>& timeline() const;

  mutable std::once_flag has_timeline_;
  mutable std::vector<TimedCommand> timeline_;
};

}  // namespace clc::format
