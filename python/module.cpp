#include "common/base/installation.hpp"
#include "common/base/text.hpp"
#include "python/model.hpp"
#include "python/waiting.hpp"

// NOLINTNEXTLINE(performance-unnecessary-value-param, bugprone-exception-escape)
PYBIND11_MODULE(clcapture, module) {
  using namespace clc::python;
  module.doc() =
      "Reads captures of OpenCL kernels into NumPy arrays, and replays, times and compares their launches.";
  module.attr("__version__") = clc::version();
  static PyObject* const error_type = PyErr_NewExceptionWithDoc(
      "clcapture.Error", "A capture, a file or a device is missing or damaged.", PyExc_RuntimeError, nullptr);
  module.attr("Error") = py::handle(error_type);
  py::register_local_exception_translator([](std::exception_ptr thrown) {
    try {
      std::rethrow_exception(std::move(thrown));
    } catch (const Interrupted&) {
      return;
    } catch (const clc::Error& error) {
      PyErr_SetObject(error_type, text_object(clc::printable_lines(error.what())).ptr());
    }
  });
  py::module_::import("atexit").attr("register")(py::cpp_function(Unlocked::stop_other_threads));
  bind_arguments(module);
  py::class_<Launch> launch = bind_captures(module);
  bind_replay(module, launch);
  bind_diff(module, launch);
}
