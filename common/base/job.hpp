#pragma once

#include <optional>
#include <string>

#include "common/base/file.hpp"

namespace clc {

// Where this process stands in a parallel job, by the variables of Open MPI, PALS, MPICH, PMIx and Slurm.
struct JobPlace {
  std::optional<int> rank;
  std::optional<int> size;
  std::string job;  // the same in every rank of one run, and in no other run; empty outside a job
};

JobPlace job_place();

// The variable's value; empty if it is not set.
std::string environment(const char* name);

// Searches PATH as a shell would. Empty if it is not found, and `reason` is then the errno that exec would
// give.
fs::path find_on_path(const std::string& name, int* reason = nullptr);

}  // namespace clc
