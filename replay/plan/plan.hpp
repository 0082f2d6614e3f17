#pragma once

#include <deque>

#include "replay/plan/listener.hpp"
#include "replay/plan/request.hpp"

namespace clc::replay {

// The selected launches of one kernel at one work size, which a benchmark stands for.
struct Group {
  size_t number = 0;
  std::string kernel;
  std::string program;  // its key
  std::vector<uint64_t> global;
  std::vector<uint64_t> local;
  uint64_t launches = 0;  // with a snapshot or without
  std::vector<double> captured_ns;
  std::vector<LaunchRef> replayable;  // of every shard

  KernelId id() const { return {kernel, program}; }
};

struct Task {
  // "scale at 256", "the chain of launches 3-9"
  std::string title() const;

  Workload workload;
  const Group* group = nullptr;  // of its first launch
};

// What a request selects from a capture.
struct Plan {
  // Throws Error if that holds nothing to run.
  Plan(const format::Capture& capture, const Request& request, Listener& listener);
  Plan(const Plan&) = delete;

  const Group& group_of(const format::Launch& launch) const { return *group_by_site.at(launch.site); }

  const format::Capture& capture;
  const Request& request;
  Listener& listener;
  const bool is_of_chains;
  const std::set<KernelId> kernels;  // those that an edit or tuning applies to
  std::deque<Group> groups;
  std::map<const format::Site*, Group*> group_by_site;
  std::vector<Task> all_tasks;
  std::span<const Task> tasks;  // this shard's
  std::vector<Gap> gaps;
  std::vector<std::string> losses;  // what no result can tell of, since the capture lacks it
  // The selected kernels' snapshots that --launches and --process leave out.
  std::map<KernelId, std::vector<LaunchRef>> unselected;
  std::vector<KernelTotals> totals;  // only for an edit or for tuning
  uint64_t launches = 0;
  uint64_t snapshots = 0;
  std::string identity;  // equal in all shards of one selection
};

// What is missing from its journal.
std::vector<std::string> losses_of(const format::Capture& capture, const format::Process& process);

// Whether its source or its options hold any of these identifiers.
bool program_mentions(const format::Capture& capture, const format::Program& program,
                      std::initializer_list<std::string_view> names);

}  // namespace clc::replay
