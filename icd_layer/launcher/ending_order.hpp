#pragma once

#include <future>
#include <map>
#include <set>
#include <thread>
#include <vector>

#include "common/base/file.hpp"

namespace clc::launcher {

// Sees in which order the processes of a capture end. A process that crashes cannot record when it did, but
// the kernel closes its journal.
class EndingOrder {
 public:
  explicit EndingOrder(fs::path capture);
  EndingOrder(const EndingOrder&) = delete;
  ~EndingOrder();

  // Of a job that has ended with that status. -1 if there is no job, or it cannot be told.
  int first_failed_rank(int status);

 private:
  void look();
  void read_events();
  void stop();

  fs::path capture_;
  int inotify_ = -1;
  std::map<fs::path, int> watches_;  // by a process's folder
  std::vector<int> ended_;           // their watches, in order
  std::set<int> unwatched_;          // those that had ended when they were found
  std::promise<void> stopping_;
  std::thread thread_;
};

}  // namespace clc::launcher
