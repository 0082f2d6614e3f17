#pragma once

#include <deque>
#include <set>

#include "replay/experiments/listener.hpp"
#include "replay/experiments/settings.hpp"

namespace clc::replay {

using format::LaunchRef;

// The selected launches of one kernel at one work size, which a benchmark stands for.
struct Group {
  size_t number = 0;
  std::string kernel;
  std::string program;  // its key
  std::vector<uint64_t> global;
  std::vector<uint64_t> local;
  uint64_t launches = 0;  // with a snapshot or without
  std::vector<double> captured_ns;
  std::vector<LaunchRef> snapshots;  // of every shard

  KernelId id() const { return {kernel, program}; }
  bool has_kernel_of(const Group& other) const { return kernel == other.kernel && program == other.program; }
};

struct Task {
  LaunchRef ref;
  const Group* group = nullptr;
};

// Selected launches that have no snapshot, for one reason.
struct Gap {
  std::string reason;
  bool was_chosen = false;  // the user asked for these snapshots, and they are lost
  uint64_t launches = 0;
};

// Launches that one flag ruled out share the first one's explanation.
class GapTally {
 public:
  explicit GapTally(std::vector<Gap>& gaps) : gaps_(gaps) {}
  void add(const format::Process& process, const format::Launch& launch);

 private:
  std::vector<Gap>& gaps_;
  std::map<std::pair<format::Choice, std::string>, size_t> by_cause_;
};

// All launches of a selected kernel, whether they are selected or not.
struct KernelTotals {
  std::string kernel;
  uint64_t launches = 0;
  uint64_t argument_sets = 0;  // distinct ones, of what is passed by value
  uint64_t snapshots = 0;
};

// What the flags select from a capture.
struct Plan {
  // Throws Error if that holds no snapshot.
  Plan(const format::Capture& capture, const Settings& settings, Listener& listener);
  Plan(const Plan&) = delete;

  std::deque<Group> groups;
  std::vector<Task> tasks;  // this shard's
  std::vector<Gap> gaps;
  // The selected kernels' snapshots that --launches and --process leave out, by kernel and program.
  std::map<KernelId, std::vector<LaunchRef>> unselected;
  std::vector<KernelTotals> totals;  // only for an edit or for tuning
  uint64_t launches = 0;
  uint64_t snapshots = 0;
  bool several_processes = false;
  std::string identity;  // equal in all shards of one selection
};

// No result can tell of snapshots that were chosen and lost, or of launches missing from the journal.
void add_losses(const format::Capture& capture, std::span<const Gap> gaps, const Settings& settings,
                std::vector<std::string>& unchecked);

// Whether its source or its options hold any of these identifiers.
bool program_mentions(const format::Capture& capture, const format::Program& program,
                      std::initializer_list<std::string_view> names);

// Whether any snapshot of the group's kernel shows it changing memory. If none does, a kernel that does
// nothing would pass.
bool has_visible_effect(const Plan& plan, const Group& group);

}  // namespace clc::replay
