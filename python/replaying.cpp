#include <unistd.h>

#include "common/base/text.hpp"
#include "python/followed_values.hpp"
#include "python/launch_request.hpp"
#include "python/request_keywords.hpp"
#include "python/waiting.hpp"
#include "replay/api/rows.hpp"
#include "replay/api/run.hpp"
#include "results/junit_file.hpp"
#include "results/report_json.hpp"
#include "results/shards.hpp"

namespace clc::python {
namespace {

class Transcript : public replay::Listener {
 public:
  void note(const std::string& text) override {
    if (std::ranges::count(notes, text) == 0) notes.push_back(text);
  }
  void output(std::string_view text) override { printed += text; }
  void progress(size_t /*done*/, size_t /*total*/, std::string_view /*what*/) override {}

  std::vector<std::string> notes;
  std::string printed;
};

// Its workers last from call to call. It is never destroyed: they end when their sockets close, and the child
// of a fork must leave its parent's alone.
struct SharedEngine {
  const pid_t process = getpid();
  std::atomic<bool> is_busy = false;
  std::optional<replay::Engine> engine;
};

template <typename Work>
auto with_engine(Work work) {
  static SharedEngine* shared = nullptr;
  if (shared == nullptr || shared->process != getpid()) shared = new SharedEngine;
  SharedEngine* const own = shared;
  const Unlocked unlocked;
  for (; own->is_busy.exchange(true); Unlocked::check_signals())
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  const std::unique_ptr<SharedEngine, void (*)(SharedEngine*)> turn(
      own, [](SharedEngine* each) { each->is_busy = false; });
  if (!own->engine) own->engine.emplace(Unlocked::check_signals);
  return work(*own->engine);
}

// `details` is the launch's entry of clreplay --json, and `timing` its benchmark's.
struct Result {
  py::dict details;
  bool passed = false;
  py::dict outputs;
  py::str output;
  py::list notes;
};

struct Benchmark : Result {
  py::dict timing;
};

// `details` is the document of clreplay --json.
struct Report {
  py::dict details;
  py::list results;
  py::str output;
  py::list notes;
};

Report report_object(const results::Report& report, const Transcript& transcript) {
  Report object{json_object(report_json(report)), py::list(), text_object(transcript.printed),
                list_of_texts(transcript.notes)};
  for (const py::handle row : object.details["results"])
    object.results.append(Result{row.cast<py::dict>(), report.results[object.results.size()].verdict.passed(),
                                 py::dict(), py::str(), py::list()});
  return object;
}

Report run_request(const OpenCapture& owner, const replay::Request& request,
                   const results::JunitFile& junit = {{}, {}}) {
  Transcript transcript;
  const results::Report report =
      with_engine([&](replay::Engine& engine) { return run(engine, owner.capture, request, transcript); });
  junit.write(report);
  return report_object(report, transcript);
}

results::JunitFile junit_file_in(const py::kwargs& given, const fs::path& capture) {
  const py::object path = given.attr("get")("junit");
  return checking_value(
      [&] { return results::JunitFile(path.is_none() ? fs::path() : path_in(path), capture); });
}

py::dict outputs_in(const fs::path& folder, const CapturedLaunch& launch) {
  py::dict outputs;
  for (MemoryRange range : launch.ranges) {
    const fs::path file =
        folder / std::to_string(launch.launch.number) / fmt::format("arg{}.bin", range.argument.value_or(0));
    if (!range.argument || !fs::exists(file)) continue;
    // A dump has no padding between an image's rows.
    format::Memory dumped = *range.memory;
    dumped.row_pitch = 0;
    range.memory = &dumped;
    outputs[text_object(range.name)] = array_of(layout_of(range), bytes_of(read_file(file)));
  }
  return outputs;
}

Benchmark replay_launch(const Launch& launch, const py::kwargs& keywords, bool is_timed) {
  std::vector<std::string> known{"device",      "source",   "options",   "args",  "local_size",
                                 "global_size", "expected", "reference", "rtol",  "atol",
                                 "ulp",         "rules",    "timeout",   "follow"};
  if (is_timed) known.insert(known.end(), {"repeat", "cold"});
  LaunchRequest given(launch, Keywords(keywords, known));
  const ScratchFolder dump;
  given.request.dump_folder = dump.path();
  given.request.names_authors = false;
  if (is_timed) {
    given.request.study<replay::Bench>();
  } else {
    std::erase_if(given.request.studies,
                  [](const replay::Study& each) { return std::holds_alternative<replay::Bench>(each); });
  }
  Report report = run_request(*launch.owner, given.request);
  report.notes.attr("extend")(report.details["unchecked"]);
  const auto result = report.results[0].cast<Result>();
  const py::list timings = report.details["benchmarks"];
  return {{result.details, result.passed, outputs_in(dump.path(), *given.typed), report.output, report.notes},
          timings.empty() ? py::dict() : timings[0].cast<py::dict>()};
}

void bind_report(py::module_& module) {
  py::class_<Report> report(module, "Report", "What a replay of a capture found. It is true if it passed.");
  const auto detail = [&](const char* key, const char* help) {
    report.def_property_readonly(
        key, [key](const Report& self) { return self.details.attr("get")(key); }, help);
  };
  const auto passed = [](const Report& self) { return self.details["exit_status"].cast<int>() == 0; };
  detail("exit_status", "That of clreplay: 0, 1 for a failure, or 3 if something was not checked.");
  detail("findings", "A dict for each fault that the sanitizer found, or that a rule allowed.");
  detail("benchmarks", "A dict for each kernel and size that was timed. A chain's time is in its result.");
  detail("lines",
         "With lines=True: a dict for each line of source, the most expensive of each kernel first.");
  detail("profiles", "With lines=True: a dict for each kernel, with what limits it and its loops.");
  detail("tuning", "A dict for each kernel that was tuned.");
  detail("reduction", "A dict of what reduce made, or None.");
  detail("unchecked", "A line for each thing that was asked for and could not be checked.");
  report
      .def_property_readonly("passed", passed, "Whether everything that was asked for was done, and passed.")
      .def_readonly("results", &Report::results, "A Result for each launch or chain, on each device.")
      .def_readonly("output", &Report::output, "What kernels and drivers printed.")
      .def_readonly("notes", &Report::notes, "What clreplay would have said on stderr.")
      .def_readonly("details", &Report::details, "The document of clreplay --json.")
      .def("__bool__", passed)
      .def("__repr__", [](const Report& self) {
        return py::str("<Report: {}, exit status {}>")
            .format(count_of(self.results.size(), "result"), self.details["exit_status"]);
      });

  const py::object capture = module.attr("Capture");
  static const std::string help =
      "Does what clreplay does, and takes its flags as keywords. One that repeats takes a list or a dict.\n" +
      keyword_help();
  capture.attr("replay") = py::cpp_function(
      [](const OpenCapture& self, const py::kwargs& given) {
        const results::JunitFile junit = junit_file_in(given, self.capture.folder());
        return junit.during([&] {
          replay::Request request = request_in(Keywords(given, request_keywords()));
          request.timing.is_for_baseline = true;
          return run_request(self, request, junit);
        });
      },
      py::name("replay"), py::is_method(capture), help.c_str());
  module.def(
      "merge",
      [](const py::args& places, const py::kwargs& given) {
        const results::JunitFile junit = junit_file_in(given, {});
        return junit.during([&] {
          const Keywords checked(given, {"junit"});
          std::vector<std::string> paths;
          for (const py::handle place : places) paths.push_back(path_in(place));
          const results::Report report = results::merge_shards(paths);
          junit.write(report);
          return report_object(report, {});
        });
      },
      "One Report from the folder that shards were given as results, or from their JSON files. With junit, "
      "it "
      "also writes that file.");
}

void bind_results(py::module_& module) {
  py::class_<Result> result(module, "Result", "The verdict on a replay. It is true if it passed.");
  const auto detail = [&](const char* key, const char* help) {
    result.def_property_readonly(
        key, [key](const Result& self) { return self.details.attr("get")(key, ""); }, help);
  };
  detail("status", "exact, close, unverified, skipped, mismatch, fault, build_failed, timeout or crashed.");
  detail("reason", "Why it is not exact.");
  detail("log", "A build log, or a driver's diagnosis.");
  detail("device", "The name of the device that ran it.");
  detail("launch", "Its number; that of the first, for a chain.");
  detail("kernel", "That launch's kernel.");
  detail("cause", "Why it fails, with explain=True.");
  result.def_property_readonly(
      "line", [](const Result& self) { return self.details.attr("get")("line"); },
      "The line where it first differs from the expected result, with explain=True; None unless that is "
      "certain.");
  result.def_property_readonly(
      "values",
      [](const Result& self) { return arrays_of_values(self.details.attr("get")("values", py::list())); },
      "With follow: an array for each variable and each array, of the values that the work-item gave it or "
      "read there. A loop of over 128 iterations has only its first and last ones.");
  result.def_readonly("passed", &Result::passed, "Whether it is exact or close.")
      .def_readonly("outputs", &Result::outputs,
                    "Each memory argument after Launch.replay, by name. Empty unless it ran.")
      .def_readonly("output", &Result::output, "What the kernel and the driver printed.")
      .def_readonly("notes", &Result::notes, "What clreplay would have said on stderr.")
      .def_readonly("details", &Result::details, "Its entry among the results of clreplay --json.")
      .def("__bool__", [](const Result& self) { return self.passed; })
      .def("__repr__", [](const Result& self) {
        return py::str(py::len(self.details["reason"]) > 0 ? "<Result {status}: {reason}>"
                                                           : "<Result {status}>")
            .attr("format_map")(self.details);
      });

  py::class_<Benchmark, Result> benchmark(module, "Benchmark",
                                          "A verdict, and times. They are None if it did not run.");
  const auto figure = [&](const char* key, const char* help) {
    benchmark.def_property_readonly(
        key, [key](const Benchmark& self) { return self.timing.attr("get")(key); }, help);
  };
  figure("median_ns", "The median time of a launch.");
  figure("ci_low_ns", "Where the median's 95% interval begins.");
  figure("ci_high_ns", "Where the median's 95% interval ends.");
  figure("samples", "How many launches were timed.");
  benchmark
      .def_property_readonly(
          "ratio",
          [](const Benchmark& self) {
            return self.timing.attr("get")("change", py::dict()).attr("get")("ratio");
          },
          "Its time divided by the original's, which ran interleaved with it; None with no change.")
      .def_readonly("timing", &Benchmark::timing, "Its entry among the benchmarks of clreplay --json.")
      .def("__repr__", [](const Benchmark& self) {
        const std::string time =
            self.timing.empty() ? "not timed" : format_duration(self.timing["median_ns"].cast<double>());
        return py::str("<Benchmark {}, {}>").format(time, self.details["status"]);
      });
}

}  // namespace

void bind_replay(py::module_& module, py::class_<Launch>& launch) {
  bind_results(module);
  bind_report(module);
  launch.def(
      "replay",
      [](const Launch& self, const py::kwargs& given) -> Result { return replay_launch(self, given, false); },
      R"(Runs it again in another process, and compares the result. A crash or a hang is a Result too.

device       an index, 'cpu', 'gpu' or part of a name; by default, the captured one
source       OpenCL C or SPIR-V assembly as a str, a SPIR-V module as bytes, or a pathlib.Path
options      build options to append
args         by name or index: an array for memory, a value, or the bytes of local memory
local_size   a tuple, or 'auto'; global_size likewise
expected     arrays by argument. Only these are compared. With other inputs and no expected, it is 'unverified'
reference    a device whose result is taken as right
rtol, atol, ulp, rules    what counts as equal, as for clreplay
timeout      in seconds
follow       the global id of a work-item, whose values the result then has)");
  launch.def(
      "benchmark",
      [](const Launch& self, const py::kwargs& given) { return replay_launch(self, given, true); },
      R"(Like replay, and then times it. It takes the keywords of replay, and:

repeat       take exactly this many samples (default: until the median is precise)
cold         flush the device's cache before each sample)");
  module.def(
      "devices",
      [] {
        std::vector<results::DeviceRow> rows;
        with_engine([&](replay::Engine& engine) {
          std::ranges::transform(engine.devices(), std::back_inserter(rows), replay::device_row);
        });
        return json_object(devices_json(rows)["devices"]);
      },
      "The devices to replay on, as clreplay --list-devices --json has them.");
}

}  // namespace clc::python
