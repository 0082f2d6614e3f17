#pragma once

#include "common/base/job.hpp"
#include "launch/rerun.hpp"

// Where each rank of a job has a launcher of its own.
namespace clc::launcher {

// What was typed in front of this launcher to start the job, such as "mpirun -np 4". Where that ran on
// another host, it is the usual command for such a job.
Words find_starter(const JobPlace& place);

// Only all ranks together tell whether a change met a kernel, so the last launcher to end gives the answer.
class RunningRank {
 public:
  RunningRank(const fs::path& capture, const JobPlace& place);
  RunningRank(const RunningRank&) = delete;
  ~RunningRank() { leave(); }

  // As unapplied_changes has them; none while another rank runs.
  std::vector<std::string> finish();
  // Whether finish() found no other rank running.
  bool was_last() const { return was_last_; }

 private:
  // Returns whether it was the last.
  bool leave() const;

  fs::path capture_;
  fs::path mark_;
  std::optional<int> ranks_;
  bool was_last_ = false;
};

}  // namespace clc::launcher
