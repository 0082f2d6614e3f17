#include "icd_layer/launcher/ranks.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <fstream>
#include <set>
#include <sstream>
#include <thread>

#include "common/base/error.hpp"
#include "common/base/one_of.hpp"
#include "format/schema/layout.hpp"
#include "launch/unapplied_changes.hpp"

namespace clc::launcher {
namespace {

// Ranks that never wait for each other may start after the first has ended.
constexpr std::chrono::seconds kLatestStart(3);

Words words_of_process(pid_t process) {
  std::ifstream file(fmt::format("/proc/{}/cmdline", process));
  Words words;
  for (std::string word; std::getline(file, word, '\0');) words.push_back(word);
  return words;
}

// 0 if there is none.
pid_t parent_of(pid_t process) {
  std::ifstream file(fmt::format("/proc/{}/status", process));
  pid_t parent = 0;
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with("PPid:")) std::istringstream(line.substr(line.find(':') + 1)) >> parent;
  }
  return parent;
}

// Others, such as time(1), may stand in front of the launcher within each rank.
bool is_job_starter(const std::string& word) {
  const std::string name = fs::path(word).stem();
  return is_one_of<std::string>(name, {"mpirun", "mpiexec", "orterun", "prterun", "srun", "aprun"});
}

}  // namespace

Words find_starter(const JobPlace& place) {
  if (place.job.empty()) return {};
  const Words own = words_of_process(getpid());
  Words starter;
  bool is_of_job = false;
  for (pid_t above = getppid(); above > 0 && !own.empty(); above = parent_of(above)) {
    const Words words = words_of_process(above);
    // The launcher's own name may have been looked up on the way.
    if (words.size() <= own.size() || !std::equal(own.rbegin(), own.rend() - 1, words.rbegin())) continue;
    starter.assign(words.begin(), words.end() - own.size());
    is_of_job |= std::ranges::any_of(starter, is_job_starter);
  }
  return is_of_job ? starter : usual_starter(place.job, place.size.value_or(1));
}

RunningRank::RunningRank(const fs::path& capture, const JobPlace& place)
    : capture_(capture),
      mark_(capture / format::kRunningFolder / fmt::format("{}-{}", place.rank.value_or(0), getpid())),
      ranks_(place.size) {
  // A rank that ends may take the folder away between the two steps.
  while (mkdir(mark_.c_str(), 0700) != 0 && errno != EEXIST) {
    if (errno != ENOENT || (mkdir(mark_.parent_path().c_str(), 0700) != 0 && errno != EEXIST))
      fail_errno("cannot create {}", mark_.string());
  }
}

bool RunningRank::leave() const {
  return rmdir(mark_.c_str()) == 0 && rmdir(mark_.parent_path().c_str()) == 0;
}

std::vector<std::string> RunningRank::finish() {
  was_last_ = leave();
  if (!was_last_) return {};
  const format::Capture capture(capture_, format::Capture::Extent::kOutline);
  std::set<int> seen;
  for (const auto& process : capture.processes()) seen.insert(process->info.rank);
  if (capture.unmatched_changes().empty() || (ranks_ && std::ssize(seen) >= *ranks_))
    return unapplied_changes(capture);
  std::this_thread::sleep_for(kLatestStart);
  if (fs::exists(mark_.parent_path())) return {};
  return unapplied_changes(format::Capture(capture_, format::Capture::Extent::kOutline));
}

}  // namespace clc::launcher
