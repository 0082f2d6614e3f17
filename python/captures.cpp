#include <pybind11/stl.h>

#include "common/base/text.hpp"
#include "host/timeline/clocks.hpp"
#include "inspect/model/names.hpp"
#include "inspect/model/program_text.hpp"
#include "python/model.hpp"
#include "python/waiting.hpp"

namespace clc::python {
namespace {

// Those of all processes, one after another. Each is made when it is asked for.
struct Launches {
  py::ssize_t size() const {
    py::ssize_t count = 0;
    for (const auto& process : owner->capture.processes()) count += std::ssize(process->launches);
    return count;
  }

  Launch at(py::ssize_t given) const {
    size_t index = given < 0 ? given + size() : given;
    for (const auto& process : owner->capture.processes()) {
      if (index < process->launches.size()) return {owner, {process.get(), &process->launches[index]}};
      index -= process->launches.size();
    }
    throw py::index_error(
        fmt::format("there is no launch at {}: the capture has {}", given, count_of(size(), "launch")));
  }

  py::list part(const py::slice& slice) const {
    py::list launches;
    for (const py::handle index : py::object(py::module_::import("builtins").attr("range")(size())[slice]))
      launches.append(at(index.cast<py::ssize_t>()));
    return launches;
  }

  std::shared_ptr<OpenCapture> owner;
};

const format::Site& site_in(const Launch& launch) { return *launch.reference.launch->site; }
const format::Kernel& kernel_in(const Launch& launch) {
  return launch.reference.process->kernel_of(*launch.reference.launch);
}
const format::Program* program_in(const Launch& launch) {
  return launch.reference.process->program_of(kernel_in(launch));
}

py::object source_in(const Launch& launch) {
  const format::Program* const program = program_in(launch);
  const std::string text =
      program != nullptr ? inspect::listing_of(launch.owner->capture, *program, false).text : "";
  return text.empty() ? py::object(py::none()) : text_object(text);
}

std::optional<uint64_t> device_ns_of(const Launch& launch) {
  const format::Process& process = *launch.reference.process;
  return launch.owner->clocks.try_emplace(&process, process)
      .first->second.device_ns(*launch.reference.launch);
}

py::class_<Launch> bind_launch(py::module_& module) {
  py::class_<Launch> launch(module, "Launch", "One kernel launch of a capture.");
  const auto property = [&](const char* name, auto get, const char* help) {
    launch.def_property_readonly(name, get, help);
  };
  property(
      "number", [](const Launch& self) { return self.reference.launch->number; },
      "Its number within its process, as the tools print it.");
  property(
      "process", [](const Launch& self) { return self.reference.process->number; },
      "The number of its process.");
  property(
      "kernel", [](const Launch& self) { return text_object(kernel_in(self).name); }, "The kernel's name.");
  property("source", source_in,
           "Its program's OpenCL C without the headers, or its SPIR-V as assembly. None for a binary.");
  property(
      "options",
      [](const Launch& self) {
        return text_object(program_in(self) != nullptr ? program_in(self)->portable().build.options : "");
      },
      "Its program's build options.");
  property(
      "global_size", [](const Launch& self) { return size_object(site_in(self).global); },
      "The global size.");
  property(
      "local_size", [](const Launch& self) { return size_object(site_in(self).local); },
      "The local size; None where the driver chose it.");
  property(
      "global_offset", [](const Launch& self) { return size_object(site_in(self).offset); },
      "The global offset; None where there is none.");
  property(
      "device",
      [](const Launch& self) {
        return text_object(self.reference.process->device_of(*self.reference.launch).name);
      },
      "The name of the device that it was captured on.");
  property(
      "state", [](const Launch& self) { return inspect::name_of(self.reference.launch->timing.state); },
      "complete, failed or unfinished.");
  property("device_ns", device_ns_of, "Its captured time; None if it was not timed.");
  property(
      "has_snapshot", [](const Launch& self) { return self.reference.launch->snapshot != nullptr; },
      "Whether it has memory, and so can be replayed.");
  property("args", arguments_of, "Its arguments, by name or index.");
  launch
      .def(
          "__eq__",
          [](const Launch& self, const Launch& other) {
            return self.reference.launch == other.reference.launch;
          },
          py::is_operator())
      .def("__hash__", [](const Launch& self) { return self.reference.launch->number; })
      .def("__repr__", [](const Launch& self) {
        return text_object(fmt::format("<Launch {}: {} over {}>", self.reference.launch->number,
                                       display_name(kernel_in(self).name),
                                       format_work_size(site_in(self).global)));
      });
  return launch;
}

}  // namespace

std::shared_ptr<OpenCapture> capture_in(py::handle object) {
  if (py::isinstance<OpenCapture>(object)) return object.cast<std::shared_ptr<OpenCapture>>();
  // Absolute, since the caller may change its folder.
  auto opened = on_own_thread(
      [folder = fs::current_path() / path_in(object)] { return std::make_shared<OpenCapture>(folder); });
  for (const std::string& warning : opened->capture.warnings())
    py::module_::import("warnings")
        .attr("warn")(text_object(printable(warning)), py::handle(PyExc_RuntimeWarning));
  return opened;
}

py::class_<Launch> bind_captures(py::module_& module) {
  py::class_<Launch> launch = bind_launch(module);
  py::class_<Launches> launches(module, "Launches",
                                "A sequence of the launches of all processes, each made on demand.");
  launches.def("__len__", &Launches::size)
      .def("__getitem__", &Launches::at)
      .def("__getitem__", &Launches::part)
      .def("__repr__", [](const Launches& self) { return "<" + count_of(self.size(), "launch") + ">"; });
  const py::object sequence = py::module_::import("collections.abc").attr("Sequence");
  for (const char* method : {"__iter__", "__reversed__", "__contains__", "index", "count"})
    launches.attr(method) = sequence.attr(method);
  sequence.attr("register")(launches);

  using Shared = std::shared_ptr<OpenCapture>;
  py::class_<OpenCapture, Shared>(module, "Capture", "A capture, as it was when it was opened.")
      .def_property_readonly(
          "launches", [](const Shared& self) { return Launches{self}; },
          "All launches, by process and number.")
      .def(
          "launch",
          [](const Shared& self, uint64_t number, std::optional<uint64_t> process) {
            return Launch{self, self->capture.find_launch(number, process)};
          },
          py::arg("number"), py::arg("process") = py::none(),
          "The launch that the tools know by this number.")
      .def_property_readonly(
          "complete", [](const Shared& self) { return self->capture.complete(); },
          "Whether every process exited, and nothing is damaged or lost.")
      .def_property_readonly(
          "warnings", [](const Shared& self) { return list_of_texts(self->capture.warnings()); },
          "A line for each thing that it lacks.")
      .def("__repr__", [](const Shared& self) {
        return text_object(fmt::format("<Capture {}: {}>", self->capture.folder().string(),
                                       count_of(Launches{self}.size(), "launch")));
      });
  module.def("open", capture_in, py::arg("folder"),
             "Opens a capture. What it lacks comes as RuntimeWarnings; no capture at all raises Error.");
  return launch;
}

}  // namespace clc::python
