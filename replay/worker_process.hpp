#pragma once

#include <sys/types.h>

#include <optional>

#include "replay/worker/messages.hpp"
#include "replay/worker/worker.hpp"

namespace clc::replay {

// What came of a request.
struct Answer {
  std::optional<Reply> reply;  // none if the worker died, or was ended for taking too long
  bool timed_out = false;
  std::string death;  // "SIGSEGV", "exit status 1"
  Stage stage = Stage::kPreparing;
  size_t variant = 0;  // the one it was busy with
  std::string output;  // what kernels and the driver printed
};

// A child process that loads one driver. It starts when first needed, and never outlives its parent.
class WorkerProcess {
 public:
  // With no `driver` library, it gets whatever the loader finds.
  WorkerProcess(std::string driver, const WorkerSettings& settings);
  WorkerProcess(const WorkerProcess&) = delete;
  WorkerProcess& operator=(const WorkerProcess&) = delete;
  ~WorkerProcess();

  void send(const Request& request);
  // `timeout` is for each run of a kernel, in seconds.
  Answer await(double timeout);
  // Returns how it ended.
  std::string stop();

  const std::string& driver() const { return driver_; }
  // Whether it has yet to be given a launch.
  bool is_fresh() const { return fresh_; }

 private:
  void start();
  [[noreturn]] void run_child(pid_t parent, int socket, int output) const;
  void collect_output(std::string& into) const;

  std::string driver_;
  const WorkerSettings& settings_;
  Activity* activity_;
  pid_t pid_ = 0;
  int socket_ = -1;
  int output_ = -1;
  bool fresh_ = true;
};

}  // namespace clc::replay
