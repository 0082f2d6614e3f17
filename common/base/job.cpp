#include "common/base/job.hpp"

#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <charconv>
#include <cstdlib>

namespace clc {
namespace {

std::optional<int> number_in(const char* variable) {
  const std::string text = environment(variable);
  int value = 0;
  if (std::from_chars(text.data(), text.data() + text.size(), value).ec != std::errc()) return std::nullopt;
  return value;
}

// MPICH's launcher names no job. Its ranks share a port, or a socket to the one proxy on their host.
std::string mpich_job() {
  std::string job = environment("PMI_JOBID") + environment("PMI_KVSNAME") + environment("PMI_PORT");
  if (!job.empty()) return job;
  ucred proxy{.pid = getppid()};
  socklen_t size = sizeof proxy;
  getsockopt(number_in("PMI_FD").value_or(-1), SOL_SOCKET, SO_PEERCRED, &proxy, &size);
  return "proxy-" + std::to_string(proxy.pid);
}

}  // namespace

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

JobPlace job_place() {
  // An MPI launcher inside a Slurm allocation knows better than Slurm, so it is asked first.
  if (const auto rank = number_in("OMPI_COMM_WORLD_RANK")) {
    // Open MPI 4 derives its namespace from 16 bits; the launcher's address tells runs apart.
    return {rank, number_in("OMPI_COMM_WORLD_SIZE"),
            "ompi:" + environment("PMIX_NAMESPACE") + ":" + environment("OMPI_MCA_orte_hnp_uri")};
  }
  const std::string slurm_job = environment("SLURM_JOB_ID");
  const std::string slurm = "slurm:" + slurm_job + "." + environment("SLURM_STEP_ID");
  if (const auto rank = number_in("PMI_RANK")) {
    return {rank, number_in("PMI_SIZE"), slurm_job.empty() ? "pmi:" + mpich_job() : slurm};
  }
  // A batch script has SLURM_PROCID too, but no step: two runs in it are not one job.
  if (const auto rank = number_in("SLURM_PROCID")) {
    return {rank, number_in("SLURM_NTASKS"), environment("SLURM_STEP_ID").empty() ? "" : slurm};
  }
  return {};
}

}  // namespace clc
