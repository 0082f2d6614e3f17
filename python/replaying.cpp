#include <unistd.h>

#include "common/base/text.hpp"
#include "python/replay_request.hpp"
#include "python/waiting.hpp"
#include "replay/experiments/device_choice.hpp"
#include "replay/experiments/survey.hpp"
#include "replay/report/report_json.hpp"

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

Benchmark run_request(const Launch& launch, const Keywords& given, bool is_timed) {
  ReplayRequest request(launch, given);
  replay::Settings& settings = request.settings;
  const ScratchFolder dump;
  settings.dump_folder = dump.path();
  settings.no_bench = !is_timed;
  Transcript transcript;
  const replay::Report report = with_engine([&](replay::Engine& engine) {
    const format::Capture& capture = launch.owner->capture;
    const replay::Plan plan(capture, settings, transcript);
    for (const std::string& warning : check_rules(settings.rules, std::array{&capture}))
      transcript.note(warning);
    const std::span devices = usable_devices(engine, transcript);
    const auto named = [&](const std::optional<std::string>& name) {
      return name ? chosen_devices(devices, *name, transcript).front() : nullptr;
    };
    const replay::Target* const target =
        request.device ? named(request.device) : &default_device(devices, launch.reference, transcript);
    const replay::Survey survey{.capture = capture,
                                .plan = plan,
                                .settings = settings,
                                .assignments = {{target, plan.tasks}},
                                .reference = named(request.reference),
                                .keeps_workers = true};
    return make_report(plan, settings, survey.run(engine, transcript));
  });
  for (const std::string& text : report.unchecked) transcript.note(text);
  const Json document = report_json(report);
  return {{json_object(document["results"].at(0)), report.results.at(0).outcome.passed(),
           outputs_in(dump.path(), *request.typed), text_object(transcript.printed),
           list_of_texts(transcript.notes)},
          json_object(document["benchmarks"].empty() ? Json::object() : document["benchmarks"].at(0))};
}

void bind_results(py::module_& module) {
  py::class_<Result> result(module, "Result", "The verdict on a replay. It is true if it passed.");
  const auto detail = [&](const char* key, const char* help) {
    result.def_property_readonly(
        key, [key](const Result& self) { return self.details.attr("get")(key, ""); }, help);
  };
  detail("status", "exact, close, unverified, skipped, mismatch, build_failed, timeout or crashed.");
  detail("reason", "Why it is not exact.");
  detail("log", "A build log, or a driver's diagnosis.");
  detail("device", "The name of the device that ran it.");
  result.def_readonly("passed", &Result::passed, "Whether it is exact or close.")
      .def_readonly("outputs", &Result::outputs,
                    "Each memory argument after the run, by name. Empty unless it ran.")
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
  figure("ci_high_ns", "Where it ends.");
  figure("samples", "How many launches were timed.");
  benchmark
      .def_property_readonly(
          "ratio",
          [](const Benchmark& self) {
            return self.timing.attr("get")("change", py::dict()).attr("get")("ratio");
          },
          "Its time over the original's, which took turns with it; None with no change.")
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
  launch.def(
      "replay",
      [](const Launch& self, const py::kwargs& given) -> Result {
        return run_request(
            self,
            Keywords(given, {"device", "source", "options", "args", "local_size", "global_size", "expected",
                             "reference", "rtol", "atol", "ulp", "rules", "timeout"}),
            false);
      },
      R"(Runs it again in another process, and judges the result. A crash or a hang is a Result too.

device       an index, 'cpu', 'gpu' or part of a name; by default, the captured one
source       OpenCL C or SPIR-V assembly as a str, a SPIR-V module as bytes, or a pathlib.Path
options      build options to append
args         by name or index: an array for memory, a value, or the bytes of local memory
local_size   a tuple, or 'auto'; global_size likewise
expected     arrays by argument. Only these are judged. With other inputs and none, it is 'unverified'
reference    a device whose result is taken as right
rtol, atol, ulp, rules    what counts as equal, as for clreplay
timeout      in seconds)");
  launch.def(
      "benchmark",
      [](const Launch& self, const py::kwargs& given) {
        return run_request(
            self,
            Keywords(given, {"device", "source", "options", "args", "local_size", "global_size", "expected",
                             "reference", "rtol", "atol", "ulp", "rules", "timeout", "repeat", "cold"}),
            true);
      },
      R"(Like replay, and then times it. Beside the keywords of that:

repeat       takes exactly so many samples, in place of as many as make the median precise
cold         flushes the device's cache before each)");
  module.def(
      "devices",
      [] {
        std::vector<replay::DeviceRow> rows;
        with_engine([&](replay::Engine& engine) {
          std::ranges::transform(engine.devices(), std::back_inserter(rows), replay::device_row);
        });
        return json_object(devices_json(rows)["devices"]);
      },
      "The devices to replay on, as clreplay --list-devices --json has them.");
}

}  // namespace clc::python
