#pragma once

#include <pybind11/pybind11.h>

#include <future>
#include <thread>

// Long work lets other Python threads run, and ends at a Ctrl-C.
namespace clc::python {

namespace py = pybind11;

constexpr std::chrono::milliseconds kSignalLatency(50);

// A signal's handler has raised, and its exception is pending. No library catches this on the way.
struct Interrupted {};

// For a thread without the interpreter's lock.
inline void check_signals() {
  const py::gil_scoped_acquire held;
  if (PyErr_CheckSignals() != 0) throw Interrupted();
}

// For work that cannot be stopped: an interrupt leaves it to end unwatched, so it must own all that it uses.
template <typename Work>
auto on_own_thread(Work work) {
  std::packaged_task<decltype(work())()> task(std::move(work));
  auto result = task.get_future();
  const py::gil_scoped_release released;
  std::thread(std::move(task)).detach();
  while (result.wait_for(kSignalLatency) != std::future_status::ready) check_signals();
  return result.get();
}

}  // namespace clc::python
