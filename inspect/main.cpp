#include <algorithm>
#include <cmath>
#include <functional>

#include "common/terminal/command_line.hpp"
#include "inspect/commands.hpp"
#include "launch/rules_file.hpp"

namespace clc::inspect {
namespace {

constexpr int kTrouble = 2;
constexpr const char* kEqualityGroup = "What counts as equal";

// CLI11's own conversion would read "010" as octal and let "-1" wrap around.
template <typename Number>
CLI::Option* add_number(CLI::App& command, const std::string& name, Number& into, const std::string& help) {
  const auto store = [&into, name](const std::string& text) { into = parse_number(text, name); };
  return command.add_option_function<std::string>(name, store, help)->type_name("N");
}

void add_numbers(CLI::App& command, const std::string& name, std::vector<uint64_t>& into,
                 const std::string& help) {
  const auto store = [&into, name](const std::string& text) { into.push_back(parse_number(text, name)); };
  command.add_option_function<std::string>(name, store, help)->type_name("N")->trigger_on_parse();
}

void add_top(CLI::App& command, uint64_t& top) {
  add_number(command, "--top", top, "Rows in each table (default: 20, or all with --json)");
}

CLI::Option* add_rules(
    CLI::App& command, Rules& rules,
    const char* help = "A TOML file with types, tolerances and ordering for single arguments") {
  const auto store = [&rules](const std::string& path) { rules.rules = read_rules(path); };
  return command.add_option_function<std::string>("--rules", store, help)->type_name("FILE");
}

void add_tolerance(CLI::App& command, Rules& rules) {
  Tolerance& tolerance = rules.tolerance;
  const auto add = [&](const std::string& name, std::optional<double>& into, const std::string& help) {
    const auto store = [&into, name](double value) {
      if (!std::isfinite(value) || value < 0) fail("{} must be a number of 0 or more", name);
      into = value;
    };
    command.add_option_function<double>(name, store, help)->type_name("X")->group(kEqualityGroup);
  };
  add("--rtol", tolerance.rtol, "Relative tolerance for floating-point values");
  add("--atol", tolerance.atol, "Absolute tolerance for floating-point values");
  add_number(command, "--ulp", tolerance.ulp,
             "Tolerance in units in the last place; 0 accepts only equal numbers")
      ->group(kEqualityGroup);
  add_rules(command, rules)->group(kEqualityGroup);
}

void add_capture(CLI::App& command, fs::path& folder) {
  command.add_option("DIR", folder, "The capture's folder")->type_name("")->required();
}

void add_json(CLI::App& command, bool& json) { command.add_flag("--json", json, "Print one JSON document"); }

void add_process(CLI::App& command, std::optional<uint64_t>& process) {
  add_number(command, "--process", process, "Only this process, counted from 0");
}

void add_launches(CLI::App& command, NumberSet& launches) {
  const auto store = [&launches](const std::string& text) {
    launches = NumberSet::parse(text, "--launches");
  };
  command.add_option_function<std::string>("--launches", store, "Only these launches")->type_name("A-B");
}

void add_filter(CLI::App& command, Filter& filter) {
  command.add_option("--kernel", filter.kernel, "Only kernels whose name matches")->type_name("GLOB");
  add_launches(command, filter.launches);
  add_process(command, filter.process);
}

void declare(CLI::App& command, SummaryOptions& options) {
  add_capture(command, options.folder);
  add_filter(command, options.filter);
  command
      .add_option("--by", options.by, "Break kernels down by size, args, arg:NAME, build, device or process")
      ->type_name("WHAT,...")
      ->delimiter(',')
      ->allow_extra_args(false);
  command.add_option("--sort", options.sort, "Order of the kernels")
      ->transform(CLI::IsMember({"total", "launches", "median", "max", "wait", "name"}, CLI::ignore_case));
  add_top(command, options.top);
  add_json(command, options.json);
}

void declare(CLI::App& command, LaunchesOptions& options) {
  add_capture(command, options.folder);
  add_filter(command, options.filter);
  command.add_flag("--args", options.arguments, "Add each launch's arguments (--json always has them)");
  add_json(command, options.json);
}

void declare(CLI::App& command, ShowOptions& options) {
  add_capture(command, options.folder);
  add_number(command, "LAUNCH", options.launch, "The launch's number")->required();
  add_process(command, options.process);
  add_number(command, "--elements", options.elements, "Elements to print of each buffer (default: 8)");
  add_number(command, "--from", options.from, "The first element to print (default: the first that changed)");
  add_json(command, options.json);
}

void declare(CLI::App& command, SourceOptions& options) {
  add_capture(command, options.folder);
  command.add_option("KERNEL", options.kernel, "A kernel's name, a glob, or a program's id from the summary")
      ->type_name("")
      ->required();
  add_number(command, "--launch", options.launch, "The build that this launch ran, where there are several");
  add_process(command, options.process);
  command.add_flag("--headers", options.headers, "Inline the included headers");
  command.add_flag("--log", options.log, "Print the build log instead");
  command
      .add_flag(
          "--binary", options.binary,
          "Print what the driver compiled instead, if it is text such as PTX; any other goes to -o or a pipe")
      ->excludes("--log", "--headers");
  command.add_option("-o,--output", options.output, "Write it to this file")->type_name("FILE");
  add_json(command, options.json);
}

void declare(CLI::App& command, DiffOptions& options) {
  command.add_option("A", options.a, "A capture")->type_name("")->required();
  command.add_option("B", options.b, "Another; leave it out to compare two launches of A")->type_name("");
  command.add_option("--kernel", options.kernel, "Only kernels whose name matches")->type_name("GLOB");
  add_launches(command, options.range);
  add_numbers(command, "--launch", options.launches, "Only this launch; given twice, A's and then B's");
  add_numbers(command, "--process", options.processes,
              "Only this process; with --launch, it may be given twice too");
  add_tolerance(command, options.rules);
  command
      .add_flag("--strict", options.strict,
                "Exit 2 unless all memory was compared and decided, with none ignored or undefined")
      ->group(kEqualityGroup);
  add_top(command, options.top);
  add_json(command, options.json);
}

void declare(CLI::App& command, NonfiniteOptions& options) {
  add_capture(command, options.folder);
  add_filter(command, options.filter);
  add_rules(command, options.rules, "A TOML file with types for untyped memory, and arguments to ignore");
  add_json(command, options.json);
}

void declare(CLI::App& command, ExportOptions& options) {
  add_capture(command, options.folder);
  command
      .add_option("--format", options.format,
                  "c, python, oclgrind and npy export one launch, c also a sequence; trace, csv and folded "
                  "export a whole run")
      ->transform(
          CLI::IsMember({"c", "python", "oclgrind", "npy", "trace", "csv", "folded"}, CLI::ignore_case))
      ->required();
  command
      .add_option("-o,--output", options.output,
                  "A folder for c, python, oclgrind and npy; otherwise a file, or - for stdout")
      ->type_name("PATH")
      ->required();
  add_filter(command, options.filter);
  add_number(command, "--launch", options.launch, "The launch to export")->excludes("--launches");
  add_rules(command, options.rules)->group(kEqualityGroup);
}

void declare(CLI::App& command, TrimOptions& options) {
  add_capture(command, options.folder);
  command.add_option("-o,--output", options.output, "A new or empty folder")->type_name("DIR")->required();
  add_filter(command, options.filter);
  command.add_flag("--anonymous", options.anonymous,
                   "Leave out the command line, the host's name, paths and build logs");
}

void declare(CLI::App& command, ReportOptions& options) {
  command
      .add_option("DIR", options.inputs,
                  "Captures: two are compared, and more show how kernels scale. After each, any files that "
                  "clreplay --json wrote for it")
      ->type_name("")
      ->required();
  command.add_option("-o,--output", options.output, "The file to write (default: report.html)")
      ->type_name("FILE");
  add_tolerance(command, options.rules);
  for (CLI::Option* option : command.get_options()) {
    if (option->get_group() != kEqualityGroup) continue;
    option->each([&flags = options.equality_flags, option](const std::string& value) {
      flags.insert(flags.end(), {option->get_name(), value});
    });
  }
}

void declare(CLI::App& command, CheckOptions& options) {
  add_capture(command, options.folder);
  add_json(command, options.json);
}

class CommandLine {
 public:
  explicit CommandLine(CLI::App& app) : app_(app) {
    app.require_subcommand(1);
    add("summary", "Where the time went (the default command)", run_summary);
    add("launches", "One row for each launch", run_launches);
    add("show", "A launch's typed arguments, and what it changed", run_show);
    add("source", "A kernel's source, its SPIR-V disassembly, or its binary", run_source);
    add("diff", "Where two runs first differ: exit 0 same, 1 different, 2 error, 3 undecided", run_diff);
    add("nonfinite", "The first launch that writes a NaN or an infinity: exit 0 none, 1 found, 2 error",
        run_nonfinite);
    add("export", "Launches as a standalone program, or the run for another tool", run_export);
    add("trim", "A smaller capture, with only some launches and what they need", run_trim);
    add("report", "One HTML file that works offline", run_report);
    add("check", "Verify every byte: exit 0 intact, 1 damaged, 2 unreadable", run_check);
  }

  int run(std::vector<std::string> words) {
    if (words.empty()) fail("name a capture, as in: clinspect DIR (see clinspect --help)");
    if (!names_command(words.front())) words.insert(words.begin(), "summary");
    std::reverse(words.begin(), words.end());  // as CLI11 takes them
    app_.parse(words);
    return chosen_();
  }

 private:
  template <typename Options>
  void add(const std::string& name, const std::string& help, int (*work)(const Options&)) {
    const auto options = std::make_shared<Options>();
    CLI::App& command = *app_.add_subcommand(name, help);
    declare(command, *options);
    command.callback([this, options, work] { chosen_ = [options, work] { return work(*options); }; });
  }

  bool names_command(const std::string& word) const {
    const auto is_named = [&](CLI::App* command) { return command->check_name(word); };
    return app_.get_option_no_throw(word) != nullptr || !app_.get_subcommands(is_named).empty();
  }

  CLI::App& app_;
  std::function<int()> chosen_;
};

}  // namespace
}  // namespace clc::inspect

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): run_tool catches them
  CLI::App app("Reads captures made by clcapture. Only export uses an OpenCL driver, to measure rounding.",
               "clinspect");
  return clc::run_tool(app, clc::inspect::kTrouble, [&] {
    return clc::inspect::CommandLine(app).run({argv + 1, argv + argc});
  });
}
