#include "inspect/diff/diff.hpp"
#include "python/model.hpp"
#include "python/waiting.hpp"

namespace clc::python {
namespace {

// `details` is the document of clinspect diff --json.
struct Diff {
  py::dict details;
};

template <typename Compare>
Diff compared(const std::shared_ptr<OpenCapture>& a, const std::shared_ptr<OpenCapture>& b,
              const Keywords& given, Compare compare) {
  return {json_object(on_own_thread([a, b, rules = given.rules(), compare] {
    const std::vector<std::string> warnings = check_rules(rules, std::array{&a->capture, &b->capture});
    const inspect::Diff diff = compare(a->capture, b->capture, rules);
    require_no_trouble(diff);
    Json document = inspect::diff_json(diff);
    for (const std::string& warning : warnings) document["notes"].push_back(warning);
    return document;
  }))};
}

Diff diff_of_runs(py::handle a, py::handle b, const py::kwargs& keywords) {
  const Keywords given(keywords, {"kernel", "launches", "process", "rtol", "atol", "ulp", "rules"});
  inspect::Filter filter{.kernel = given["kernel"] ? text_in(given["kernel"], "kernel") : "",
                         .process = given.number("process")};
  if (given["launches"])
    filter.launches = checking_value(
        [&] { return NumberSet::parse(numbers_in(given["launches"], "launches"), "launches"); });
  return compared(capture_in(a), capture_in(b), given,
                  [filter](const auto& first, const auto& second, const Rules& rules) {
                    return inspect::diff_selected(first, second, filter, rules);
                  });
}

Diff diff_of_launches(const Launch& a, const Launch& b, const py::kwargs& keywords) {
  return compared(a.owner, b.owner, Keywords(keywords, {"rtol", "atol", "ulp", "rules"}),
                  [a, b](const auto& first, const auto& second, const Rules& rules) {
                    return inspect::diff_launches(first, a.reference, second, b.reference, rules);
                  });
}

}  // namespace

void bind_diff(py::module_& module, py::class_<Launch>& launch) {
  py::class_<Diff> diff(module, "Diff", "How two runs or two launches differ.");
  const auto detail = [&](const char* key, const char* help) {
    diff.def_property_readonly(
        key, [key](const Diff& self) { return py::object(self.details[key]); }, help);
  };
  detail("same", "Whether results were compared, and no difference was found or left undecided.");
  detail("exit_status", "That of clinspect diff: 0 if the same, 1 if different, or 3 if undecided.");
  detail("conclusive", "Whether all memory was compared, and every comparison decided.");
  detail("verdict", "The finding, in words.");
  detail("first_divergence", "A dict of the first launches that differ, or None.");
  detail("culprits", "A dict for each kernel that adds an error of its own, the worst first.");
  diff.def_readonly("details", &Diff::details, "The document of clinspect diff --json.")
      .def("__repr__",
           [](const Diff& self) { return py::str("<Diff: {}>").format(self.details["verdict"]); });
  module.def("diff", diff_of_runs, py::arg("a"), py::arg("b"),
             R"(Compares two captures, open or by their folders.

kernel, launches, process    narrow it: a glob; numbers, or a text like '3-9'; a number
rtol, atol, ulp, rules       what counts as equal, as for clinspect diff)");
  launch.def("diff", diff_of_launches, py::arg("other"),
             "Compares it with a launch of any capture. It takes rtol, atol, ulp and rules.");
}

}  // namespace clc::python
