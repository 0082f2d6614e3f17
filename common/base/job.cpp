#include "common/base/job.hpp"

#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <charconv>
#include <cstdlib>

#include "common/base/text.hpp"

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
  if (const auto rank = number_in("PALS_RANKID"))
    return {rank, number_in("PMI_SIZE"), "pals:" + environment("PALS_APID")};
  // A batch script has SLURM_PROCID too, but no step: two runs in it are not one job.
  const std::string step = environment("SLURM_STEP_ID");
  const std::string slurm = step.empty() ? "" : "slurm:" + environment("SLURM_JOB_ID") + "." + step;
  if (const auto rank = number_in("PMI_RANK")) {
    // MPICH starts a step only to reach other hosts. On one, the step is that of the shell around it.
    const bool is_on_one_host =
        number_in("MPI_LOCALNRANKS") && number_in("MPI_LOCALNRANKS") == number_in("PMI_SIZE");
    return {rank, number_in("PMI_SIZE"), slurm.empty() || is_on_one_host ? "pmi:" + mpich_job() : slurm};
  }
  if (const auto rank = number_in("PMIX_RANK")) {
    const bool is_slurms = !slurm.empty() && rank == number_in("SLURM_PROCID");
    return {rank, is_slurms ? number_in("SLURM_NTASKS") : std::nullopt,
            "pmix:" + environment("PMIX_NAMESPACE")};
  }
  if (const auto rank = number_in("SLURM_PROCID")) return {rank, number_in("SLURM_NTASKS"), slurm};
  return {};
}

fs::path find_on_path(const std::string& name, int* reason) {
  std::vector<std::string> folders = split(environment("PATH"), ':');
  if (name.find('/') != std::string::npos) folders = {""};
  if (reason != nullptr) *reason = ENOENT;
  for (const fs::path folder : folders) {
    fs::path candidate = folder / name;
    if (name.empty() || access(candidate.c_str(), F_OK) != 0) continue;
    if (access(candidate.c_str(), X_OK) == 0 && !fs::is_directory(candidate)) return candidate;
    if (reason != nullptr) *reason = EACCES;
  }
  return {};
}

}  // namespace clc
