#include "common/base/text.hpp"
#include "common/terminal/command_line.hpp"
#include "launch/rules_file.hpp"
#include "replay/cli/commands.hpp"

namespace clc::replay {
namespace {

constexpr const char* kFooter =
    R"(Exit status: 0 if every launch is exact or close; 1 for mismatch, build_failed, crashed, timeout or a
slowdown past --max-slowdown; 3 if some are unverified or skipped and none failed; 2 for a wrong call.

Replaying a capture runs the code in it. Replay only captures that you would run as programs.)";

class CommandLine {
 public:
  explicit CommandLine(CLI::App& app) : app_(app) {
    app.footer(kFooter);
    app.add_option("DIR", capture_, "The capture")->type_name("");
    app.add_flag("--json", options_.json, "Print one JSON document");
    add_selection();
    add_verification();
    add_diagnosis();
    add_benchmarks();
    add_changes();
    add_shards();
  }

  int run() {
    refuse_together("--no-bench", {"--tune", "--tune-local", "--baseline", "--max-slowdown", "--counters"});
    refuse_together("--tune", {"--shard", "--baseline"});
    refuse_together("--tune-local", {"--shard", "--baseline", "--local"});
    refuse_together("--reference", {"--tune", "--tune-local"});
    refuse_together("--reduce", {"--source", "--options", "--local", "--global", "--arg", "--tune",
                                 "--tune-local", "--shard", "--baseline"});
    std::ranges::transform(arguments_, std::back_inserter(options_.change.arguments), ArgumentEdit::parse);
    if (app_.count("--time-limit") > 0 && options_.reduce_folder.empty()) fail("--time-limit needs --reduce");
    refuse_together("--merge", {"DIR"});
    if (!options_.results_folder.empty() && !options_.shard) fail("--results needs --shard");
    if (list_devices_) return list_devices(options_.json);
    if (!merged_.empty()) return merge_results(merged_, options_.json);
    if (capture_.empty()) fail("name a capture to replay (see clreplay --help)");
    if (options_.max_slowdown && options_.baseline.empty() && !options_.changes_launches()) {
      fail("--max-slowdown needs something to compare with: --baseline, or an edit such as --source");
    }
    const auto is_given = [this](const char* flag) { return app_.count(flag) > 0; };
    options_.no_bench |=
        (options_.explain || is_given("--reduce")) &&
        std::ranges::none_of(std::array{"--repeat", "--cold", "--counters", "--baseline", "--max-slowdown"},
                             is_given);
    for (const char* flag :
         {"--reference", "--dump", "--explain", "--reduce", "--cold", "--baseline", "--max-slowdown",
          "--tune", "--tune-local", "--shard", "--global", "--arg", "--counters"}) {
      if (is_given(flag)) options_.single_launch_flag = flag;
    }
    options_.criteria = as_given(
        {"--rtol", "--atol", "--ulp", "--rules", "--timeout", "--cold", "--baseline", "--max-slowdown"});
    options_.capture = capture_;
    options_.tuned_macros = parse_tuned_macros(tuned_);
    options_.is_for_baseline = options_.json || !options_.baseline.empty();
    return replay_capture(options_);
  }

 private:
  using Text = const std::string&;

  void value(const char* flag, const char* name, const char* help, const std::function<void(Text)>& take) {
    app_.add_option_function<std::string>(flag, take, help)->type_name(name);
  }

  void repeatable(const char* flag, const char* name, const char* help, std::vector<std::string>& into) {
    app_.add_option(flag, into, help)->type_name(name)->allow_extra_args(false);
  }

  void refuse_together(const char* flag, std::initializer_list<const char*> others) const {
    for (const char* other : others) {
      if (app_.count(flag) > 0 && app_.count(other) > 0) fail("{} cannot be used with {}", flag, other);
    }
  }

  std::string as_given(std::initializer_list<const char*> flags) const {
    std::vector<std::string> words;
    for (const char* flag : flags) {
      const CLI::Option& option = *app_.get_option(flag);
      if (option.count() == 0) continue;
      words.emplace_back(flag);
      if (option.get_expected_min() > 0) words.push_back(option.results().back());
    }
    return shell_command(words);
  }

  void add_selection() {
    app_.option_defaults()->group("What to replay, and where");
    app_.add_flag("--list-devices", list_devices_, "List the devices and exit");
    repeatable("--device", "SPEC", "An index, cpu, gpu, part of a name, or all (default: the captured one)",
               options_.devices);
    value("--kernel", "GLOB", "Only these kernels", [this](Text text) { options_.kernel = text; });
    value("--program", "ID", "Only this program's kernels, where several have one name", [this](Text text) {
      options_.program = lowercase(trim(text));
      if (options_.program.size() < 4)
        fail("--program takes a program's id, or its first four digits or more");
    });
    value("--launches", "A-B", "Only these launches, like 7, 3-9 or 0,4-6",
          [this](Text text) { options_.launches = NumberSet::parse(text, "--launches"); });
    value("--process", "N", "Only this process",
          [this](Text text) { options_.process = parse_number(text, "--process"); });
    app_.add_flag("--chain", options_.chain,
                  "Run consecutive launches as one sequence, with the transfers between them");
  }

  void add_verification() {
    app_.option_defaults()->group("Verification");
    Tolerance& tolerance = options_.rules.tolerance;
    value("--rtol", "X", "Relative tolerance for floating-point elements",
          [&](Text text) { tolerance.rtol = parse_amount(text, "--rtol"); });
    value("--atol", "X", "Absolute tolerance",
          [&](Text text) { tolerance.atol = parse_amount(text, "--atol"); });
    value("--ulp", "N", "Tolerance in units in the last place",
          [&](Text text) { tolerance.ulp = parse_number(text, "--ulp"); });
    value("--rules", "FILE", "Types, tolerances and order for single arguments, in TOML",
          [this](Text text) { options_.rules.rules = read_rules(text); });
    value("--reference", "DEVICE", "Expect what the same program, edits included, computes on this device",
          [this](Text text) { options_.reference = text; });
    value("--timeout", "SECONDS", "End a kernel that runs longer (default: 60, more for slow ones)",
          [this](Text text) {
            options_.timeout = parse_amount(text, "--timeout");
            if (options_.timeout == 0) fail("--timeout must be more than 0");
          });
    value("--dump", "DIR", "Write each memory argument, after the replay, to DIR/<launch>/arg<N>.bin",
          [this](Text text) { options_.dump_folder = text; });
  }

  void add_diagnosis() {
    app_.option_defaults()->group("When a launch fails");
    app_.add_flag("--explain", options_.explain,
                  "Find each failure's cause by experiments, in place of the benchmarks");
    value("--reduce", "FOLDER", "Shrink the first failing launch into a reproducer for a bug report",
          [this](Text text) {
            if (text.empty()) fail("--reduce takes a new or empty folder");
            options_.reduce_folder = text;
          });
    value("--time-limit", "SECONDS", "End --reduce with the best so far (default: 900)", [this](Text text) {
      options_.time_limit = parse_amount(text, "--time-limit");
      if (options_.time_limit == 0) fail("--time-limit must be more than 0");
    });
  }

  void add_benchmarks() {
    app_.option_defaults()->group("Benchmarks");
    app_.add_flag("--no-bench", options_.no_bench, "Only verify");
    value("--repeat", "N", "Take exactly N samples (default: until the median is precise)",
          [this](Text text) {
            options_.repeat = parse_number(text, "--repeat");
            if (options_.repeat == 0) fail("--repeat must be at least 1; --no-bench leaves the timing out");
          });
    app_.add_flag("--cold", options_.cold, "Flush the device's cache before each sample");
    app_.add_flag("--counters", options_.counters,
                  "Add Linux's performance counters, and Oclgrind's counts of operations and bytes");
    value("--baseline", "CAPTURE|FILE.json",
          "Compare with another capture, in turns; or with an earlier run's --json",
          [this](Text text) { options_.baseline = text; });
    value("--max-slowdown", "PERCENT", "Exit 1 for a slowdown beyond both this and the noise",
          [this](std::string_view text) {
            options_.max_slowdown =
                parse_amount(text.substr(0, text.size() - text.ends_with('%')), "--max-slowdown");
          });
  }

  void add_changes() {
    app_.option_defaults()->group("Edits and tuning");
    value("--source", "FILE", "Replay with this OpenCL C or SPIR-V, against the original", [this](Text text) {
      options_.source = read_source_edit(text);
      options_.change.new_source = true;
    });
    value("--options", "TEXT", "Append these build options",
          [this](Text text) { options_.change.options = trim(text); });
    value("--local", "X[,Y[,Z]]", "Use this work-group size, or auto", [this](Text text) {
      options_.change.local = parse_local_size(text);
      options_.change.driver_picks_local = options_.change.local.empty();
    });
    value("--global", "X[,Y[,Z]]", "Use this global size",
          [this](Text text) { options_.change.global = parse_global_size(text); });
    repeatable("--arg", "NAME=VALUE",
               "Give an argument, by name or index, this scalar, vector or size of local memory", arguments_);
    app_.add_flag("--tune-local", options_.tune_local,
                  "Search for the fastest work-group size, and a global size to go with it");
    repeatable("--tune", "NAME=V1,V2", "Search these values of a macro", tuned_);
  }

  void add_shards() {
    app_.option_defaults()->group("Shards");
    value("--shard", "I/N", "Replay part I of N, from 0; auto takes them from MPI or Slurm",
          [this](Text text) { options_.shard = parse_shard(text); });
    value("--results", "DIR", "Save this shard's report there, and leave the verdict to --merge",
          [this](Text text) { options_.results_folder = text; });
    app_.add_option("--merge", merged_,
                    "Give one verdict from a --results folder, or from shards' JSON files")
        ->type_name("PATH");
  }

  CLI::App& app_;
  Options options_;
  std::string capture_;
  bool list_devices_ = false;
  std::vector<std::string> tuned_;
  std::vector<std::string> arguments_;
  std::vector<std::string> merged_;
};

}  // namespace
}  // namespace clc::replay

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  CLI::App app("Verifies and benchmarks the kernel launches of a capture, on any OpenCL device.", "clreplay");
  return clc::run_tool(app, 2, [&] {
    clc::replay::CommandLine command_line(app);
    app.parse(argc, argv);
    return command_line.run();
  });
}
