#pragma once

#include "host/timeline/clocks.hpp"
#include "python/values.hpp"

// Captures, launches and arguments. Each keeps its capture open.
namespace clc::python {

// Only `capture` may be used without the interpreter's lock.
struct OpenCapture {
  explicit OpenCapture(const fs::path& folder) : capture(folder) {}
  const format::ContentReader& reader_of(const format::Process& process) {
    return readers.try_emplace(&process, process).first->second;
  }

  const format::Capture capture;
  CaptureTypes types{capture};
  std::map<const format::Process*, format::ContentReader> readers;
  std::map<const format::Process*, Clocks> clocks;
};

// Of an open capture, or of a path.
std::shared_ptr<OpenCapture> capture_in(py::handle object);

struct Launch {
  // Parses the program, when it is first called for one.
  std::shared_ptr<const CapturedLaunch> typed() const {
    return std::make_shared<CapturedLaunch>(owner->types, owner->reader_of(*reference.process), reference);
  }

  std::shared_ptr<OpenCapture> owner;
  format::LaunchRef reference;
};

// By its name or its index. Raises KeyError.
size_t argument_index(const CapturedLaunch& launch, py::handle key);
// Null for an argument that has no memory in the snapshot.
const MemoryRange* range_of(const CapturedLaunch& launch, size_t argument);
inline ArrayLayout layout_of(const MemoryRange& range) {
  return ArrayLayout::of_memory(*range.type, range.memory, range.indexable_size);
}

void bind_arguments(py::module_& module);
py::object arguments_of(const Launch& launch);
py::class_<Launch> bind_captures(py::module_& module);
void bind_replay(py::module_& module, py::class_<Launch>& launch);
void bind_diff(py::module_& module, py::class_<Launch>& launch);

}  // namespace clc::python
