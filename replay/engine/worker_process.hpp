#pragma once

#include <sys/types.h>

#include <optional>

#include "replay/engine/activity.hpp"
#include "replay/engine/protocol.hpp"

namespace clc::replay {

// An open descriptor that no other child inherits, and whose number is none of those that a worker is given.
class Descriptor {
 public:
  Descriptor() = default;
  // Takes it over. Throws Error if it is -1.
  explicit Descriptor(int opened);
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  int get() const { return number_; }

 private:
  int number_ = -1;
};

constexpr size_t kOutputLimit = 1 << 20;

// What came of an order.
struct Answer {
  std::optional<Reply> reply;  // none if the worker died, or was ended for taking too long
  bool timed_out = false;
  std::string death;  // "SIGSEGV", "exit status 1"
  Stage stage = Stage::kPreparing;
  size_t variant = 0;            // the one it was busy with
  uint64_t launch = UINT64_MAX;  // as in Activity
  bool was_perturbed = false;
  std::string output;  // what kernels and the driver printed
};

// Called often while a worker is waited for. What it throws ends that worker, and reaches the engine's
// caller.
using WhileWaiting = std::function<void()>;

using Receiver = std::function<void(const Delivery&)>;

// A child process that loads one driver. It starts when first needed, and ends when its socket
// closes. It is a program of its own, since a mere fork of a process with threads can do next to nothing.
class WorkerProcess {
 public:
  // With no `driver` library, it gets whatever the loader finds.
  WorkerProcess(std::string driver, WhileWaiting while_waiting);
  WorkerProcess(const WorkerProcess&) = delete;
  WorkerProcess& operator=(const WorkerProcess&) = delete;
  ~WorkerProcess();

  // Sets variables on top of this process's own. A worker that has others is ended.
  void use_variables(std::map<std::string, std::string> variables) {
    if (variables != variables_) stop();
    variables_ = std::move(variables);
  }
  // Has the order name the capture, if the worker does not have it yet.
  void send(Order order, const format::Capture* capture = nullptr);
  // `timeout` is for each run of a kernel, in seconds.
  Answer await(double timeout, const Receiver& receive = {});
  // Returns how it ended. One that the kill does not end soon is abandoned.
  std::string stop();
  // The last one that was, if this has not named it before; else 0.
  pid_t take_abandoned() { return std::exchange(abandoned_, 0); }

  const std::string& driver() const { return driver_; }
  // Whether it has yet to be given a launch. One that has died while it was idle is replaced first.
  bool is_fresh();

 private:
  void start();
  void collect_output(std::string& into) const;

  std::string driver_;
  WhileWaiting while_waiting_;
  std::map<std::string, std::string> variables_;
  Descriptor activity_file_;
  Activity* activity_;
  pid_t pid_ = 0;
  pid_t abandoned_ = 0;
  std::vector<pid_t> unreaped_;
  Descriptor socket_;
  Descriptor output_;
  uint64_t capture_ = 0;            // the identity of the one that it has
  bool has_whole_capture_ = false;  // with the transfers that a chain needs
};

}  // namespace clc::replay
