#pragma once

#include <pybind11/pybind11.h>
#include <unistd.h>

#include <atomic>
#include <future>
#include <thread>
#include <utility>

// Long work lets other Python threads run, and ends at a Ctrl-C.
namespace clc::python {

namespace py = pybind11;

constexpr std::chrono::milliseconds kSignalLatency(50);

// A signal's handler has raised, and its exception is pending. No library catches this on the way.
struct Interrupted {};

// Gives up the interpreter's lock while it lives. Once the interpreter is ending, a daemon thread never takes
// it again: Python would end that thread by unwinding, which aborts the process from within C++.
class Unlocked {
 public:
  Unlocked() { state_ = PyEval_SaveThread(); }
  Unlocked(const Unlocked&) = delete;
  ~Unlocked() { lock(); }

  static void check_signals() {
    if (state_ == nullptr) return;
    lock();
    const bool has_raised = PyErr_CheckSignals() != 0;
    state_ = PyEval_SaveThread();
    if (has_raised) throw Interrupted();
  }

  // For Python's atexit.
  static void stop_other_threads() {
    is_last_thread_ = true;
    is_ending_ = true;
    const Unlocked unlocked;
    // After a fork, the count may be of threads that are gone.
    for (int waits = 0; locking_ > 0 && waits < 20; ++waits) std::this_thread::sleep_for(kSignalLatency);
  }

 private:
  static void lock() {
    ++locking_;
    if (is_ending_ && !is_last_thread_) {
      for (--locking_;;) pause();
    }
    PyEval_RestoreThread(std::exchange(state_, nullptr));
    --locking_;
  }

  static inline thread_local PyThreadState* state_ = nullptr;
  static inline thread_local bool is_last_thread_ = false;
  static inline std::atomic<bool> is_ending_ = false;
  static inline std::atomic<int> locking_ = 0;
};

// For work that cannot be stopped: an interrupt leaves it to end unwatched, so it must own all that it uses.
template <typename Work>
auto on_own_thread(Work work) {
  std::packaged_task<decltype(work())()> task(std::move(work));
  auto result = task.get_future();
  const Unlocked unlocked;
  std::thread(std::move(task)).detach();
  while (result.wait_for(kSignalLatency) != std::future_status::ready) Unlocked::check_signals();
  return result.get();
}

}  // namespace clc::python
