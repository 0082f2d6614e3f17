#include "common/terminal/command_line.hpp"
#include "replay/api/options.hpp"
#include "replay/api/rows.hpp"
#include "replay/api/run.hpp"
#include "replay/cli/console.hpp"
#include "replay/plan/device_choice.hpp"
#include "results/junit_file.hpp"
#include "results/report_json.hpp"
#include "results/report_text.hpp"
#include "results/shards.hpp"

namespace clc::replay {
namespace {

constexpr const char* kFooter =
    R"(Exit status: 0 if every launch is exact or close; 1 for mismatch, fault, build_failed, crashed, timeout,
a sanitizer fault, or a slowdown past --max-slowdown; 2 for a usage error; 3 if nothing failed, but something is
unverified, skipped or not checked.

Replaying a capture runs the code in it. Replay only captures that you would run as programs.)";

bool tells_of_change(const std::string& warning) {
  return std::ranges::any_of(
      std::array{format::kChangeInEffect, format::kChangeNotApplied},
      [&](const char* outcome) { return warning.find(fmt::format(": {}", outcome)) != std::string::npos; });
}

class CommandLine {
 public:
  explicit CommandLine(CLI::App& app) {
    app.footer(kFooter);
    app.add_option("DIR", capture_, "The capture's folder")->type_name("");
    app.add_flag("--json", as_json_, "Print one JSON document");
    app.add_flag("--from-run", is_from_run_)->group("");
    app.add_flag("--list-devices", lists_devices_, "List the devices and exit")
        ->group(options().front().group);
    for (const Option& option : options()) add(app, option)->group(option.group);
    app.add_option("--merge", merged_, "Give one verdict from a --results folder, or from shards' JSON files")
        ->type_name("PATH")
        ->group(options().back().group);
  }

  int run(const JunitFile& junit) {
    Request request = std::move(builder_).finish();
    if (!merged_.empty() && !capture_.empty()) fail("--merge cannot be used with DIR");
    if (lists_devices_ && junit.is_wanted()) fail("--list-devices cannot be used with --junit");
    if (lists_devices_) return list_devices();
    if (!merged_.empty()) return conclude(merge_shards(merged_), junit);
    if (capture_.empty()) fail("name a capture to replay (see clreplay --help)");
    request.timing.is_for_baseline |= as_json_;
    // A shard that cannot even open the capture must not leave an earlier run's report to stand for it.
    if (std::error_code none; !request.results_folder.empty())
      fs::resize_file(results_file(request), 0, none);
    const format::Capture capture(capture_);
    for (const std::string& warning : capture.warnings()) {
      if (!is_from_run_ || !tells_of_change(warning)) console_.note(warning);
    }
    Engine engine;
    const Report report = replay::run(engine, capture, request, console_);
    Console::clear_progress();
    if (request.results_folder.empty()) return conclude(report, junit);
    junit.write(report);
    console_.note(fmt::format("wrote {}; for the verdict: clreplay --merge {}",
                              results_file(request).string(), shell_path(request.results_folder)));
    return 0;
  }

 private:
  CLI::Option* add(CLI::App& app, const Option& option) {
    const auto give = [this, &option](const std::string& text) { builder_.give(option, text); };
    if (option.kind == Option::Kind::kSwitch)
      return app.add_flag_callback(
          option.flag(), [give] { give(""); }, option.help);
    if ((option.traits & Option::kRepeats) == 0)
      return app.add_option_function<std::string>(option.flag(), give, option.help)->type_name(option.value);
    const auto give_each = [give](const std::vector<std::string>& texts) {
      std::ranges::for_each(texts, give);
    };
    return app.add_option_function<std::vector<std::string>>(option.flag(), give_each, option.help)
        ->type_name(option.value)
        ->allow_extra_args(false);
  }

  int list_devices() {
    const Engine engine;
    std::vector<DeviceRow> rows;
    std::ranges::transform(usable_devices(engine, console_), std::back_inserter(rows), device_row);
    as_json_ ? fmt::print("{}\n", json_text(devices_json(rows))) : print_device_table(rows);
    return 0;
  }

  int conclude(const Report& report, const JunitFile& junit) const {
    as_json_ ? fmt::print("{}\n", json_text(report_json(report))) : print_report_text(report);
    junit.write(report);
    return report.exit_status();
  }

  RequestBuilder builder_;
  Console console_;
  std::string capture_;
  bool as_json_ = false;
  bool is_from_run_ = false;  // clcapture run, which itself says what came of each change
  bool lists_devices_ = false;
  std::vector<std::string> merged_;
};

}  // namespace
}  // namespace clc::replay

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  CLI::App app("Verifies and benchmarks the kernel launches of a capture, on any OpenCL device.", "clreplay");
  return clc::run_tool(app, 2, [&] {
    clc::replay::CommandLine command_line(app);
    const std::exception_ptr wrong_call = clc::parse_deferring_error(app, argc, argv);
    const clc::results::JunitFile junit(clc::typed_value(app, "--junit"), clc::typed_value(app, "DIR"));
    return junit.during([&] {
      if (wrong_call) std::rethrow_exception(wrong_call);
      return command_line.run(junit);
    });
  });
}
