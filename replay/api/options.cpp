#include "replay/api/options.hpp"

#include "common/base/job.hpp"
#include "frontend/expressions.hpp"
#include "launch/change/build_options.hpp"
#include "launch/rules_file.hpp"

namespace clc::replay {
namespace {

using Typed = const std::string&;

bool is_auto(Typed text) { return lowercase(trim(text)) == "auto"; }

double positive_amount(Typed text, const char* flag) {
  const double amount = parse_amount(text, flag);
  if (amount == 0) fail("{} must be more than 0", flag);
  return amount;
}

fs::path new_folder(Typed text, const char* flag) {
  if (text.empty()) fail("{} takes a new or empty folder", flag);
  return text;
}

void take_source(Request& request, SourceEdit source) {
  request.source = std::move(source);
  request.change.new_source = true;
}

void take_tuned_macro(Request& request, Typed text) {
  const size_t equals = std::min(text.find('='), text.size());
  Tune::Macro macro{std::string(trim(text.substr(0, equals)))};
  for (const std::string& piece :
       frontend::split_expressions(text.substr(std::min(equals + 1, text.size())))) {
    const std::string value(trim(piece));
    if (!value.empty() && std::ranges::count(macro.values, value) == 0) macro.values.push_back(value);
  }
  const auto in_name = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; };
  if (macro.name.empty() || macro.values.empty() || !std::ranges::all_of(macro.name, in_name))
    fail("--tune takes a macro and its values, like TILE=8,16,32, not '{}'", text);
  std::vector<Tune::Macro>& macros = request.study<Tune>().macros;
  if (std::ranges::count(macros, macro.name, &Tune::Macro::name) > 0)
    fail("--tune names {} twice; list all its values in one flag", macro.name);
  macros.push_back(std::move(macro));
}

bool is_of_tuned_macros(const Request& request, Typed text) {
  const Tune* const tune = request.find<Tune>();
  return tune != nullptr && std::ranges::any_of(tune->macros, [&](const Tune::Macro& each) {
           return mentions(text, each.name);
         });
}

// While macros are tuned, so is all that is no plain size.
bool is_size_expression(const Request& request, Typed text) {
  const Tune* const tune = request.find<Tune>();
  return is_of_tuned_macros(request, text) || (tune != nullptr && !tune->macros.empty() && !is_auto(text) &&
                                               text.find_first_not_of("0123456789,xX ") != std::string::npos);
}

std::vector<std::string> size_expressions(Typed text, const char* flag) {
  std::vector<std::string> axes = frontend::split_expressions(text);
  if (axes.size() > 3) fail("{} takes one to three sizes, not '{}'", flag, text);
  return axes;
}

void take_shard(Request& request, Typed text) {
  Shard& shard = request.selection.shard.emplace();
  if (is_auto(text)) {
    const JobPlace place = job_place();
    if (!place.rank || !place.size) fail("--shard auto needs mpirun or srun; without one, give --shard I/N");
    shard = {static_cast<uint64_t>(*place.rank), static_cast<uint64_t>(*place.size)};
  } else {
    const size_t slash = text.find('/');
    if (slash == std::string::npos) fail("--shard takes I/N, like 0/4, or auto, not '{}'", text);
    shard = {parse_number(text.substr(0, slash), "the I of --shard I/N"),
             parse_number(text.substr(slash + 1), "the N of --shard I/N")};
  }
  if (shard.index >= shard.count || shard.count > INT32_MAX)
    fail("there is no shard {}/{}: shards count from 0 to N-1", shard.index, shard.count);
}

constexpr const char* kWhat = "What to replay, and where";
constexpr const char* kVerifying = "Verification";
constexpr const char* kFailing = "Faults and their causes";
constexpr const char* kTiming = "Benchmarks";
constexpr const char* kEditing = "Edits and tuning";
constexpr const char* kSharding = "CI and shards";

constexpr auto table_of_options() {
  using enum Option::Kind;
  using enum Option::Trait;
  return std::to_array<Option>({
      {kWhat, "device", kDevice, "SPEC",
       "An index, cpu, gpu, part of a name, or all (default: the captured one)",
       [](Request& into, Typed text) { into.devices.push_back(text); }, kRepeats},
      {kWhat, "kernel", kText, "GLOB", "Only these kernels",
       [](Request& into, Typed text) { into.selection.kernel = text; }},
      {kWhat, "program", kText, "ID",
       "Only this program's kernels, where several programs use the same kernel name",
       [](Request& into, Typed text) {
         into.selection.program = lowercase(trim(text));
         if (into.selection.program.size() < 4)
           fail("--program takes a program's id, or its first four digits or more");
       }},
      {kWhat, "launches", kNumbers, "A-B", "Only these launches, like 7, 3-9 or 0,4-6",
       [](Request& into, Typed text) { into.selection.launches = NumberSet::parse(text, "--launches"); }},
      {kWhat, "process", kWhole, "N", "Only this process",
       [](Request& into, Typed text) { into.selection.process = parse_number(text, "--process"); }},
      {kWhat, "chain", kSwitch, "",
       "Run consecutive launches as one sequence, with the transfers between them",
       [](Request& into, Typed) { into.selection.grouping = Selection::Grouping::kChains; }},

      {kVerifying, "rtol", kAmount, "X", "Relative tolerance for floating-point elements",
       [](Request& into, Typed text) { into.rules.tolerance.rtol = parse_amount(text, "--rtol"); }, kDecides},
      {kVerifying, "atol", kAmount, "X", "Absolute tolerance",
       [](Request& into, Typed text) { into.rules.tolerance.atol = parse_amount(text, "--atol"); }, kDecides},
      {kVerifying, "ulp", kWhole, "N", "Tolerance in units in the last place",
       [](Request& into, Typed text) { into.rules.tolerance.ulp = parse_number(text, "--ulp"); }, kDecides},
      {kVerifying, "rules", kPath, "FILE",
       "A TOML file with types, tolerances and ordering for single arguments, and findings to allow",
       [](Request& into, Typed text) { into.rules.rules = read_rules(text); }, kDecides},
      {kVerifying, "reference", kDevice, "DEVICE",
       "Compare with what the same program, edits included, computes on this device, not with the capture",
       [](Request& into, Typed text) { into.reference = text; }, 0, "tune tune-local"},
      {kVerifying, "timeout", kAmount, "SECONDS",
       "Stop a kernel that runs longer than this (default: 60, more for slow ones)",
       [](Request& into, Typed text) { into.timeout = positive_amount(text, "--timeout"); }, kDecides},
      {kVerifying, "dump", kPath, "DIR",
       "Write each memory argument, after the replay, to DIR/<launch>/arg<N>.bin",
       [](Request& into, Typed text) { into.dump_folder = text; }},
      {kVerifying, "save", kPath, "FOLDER",
       "Write the launches, as replayed and with any edit, as a capture with snapshots",
       [](Request& into, Typed text) { into.study<SaveTo>().folder = new_folder(text, "--save"); },
       kSparesTimes, "shard tune tune-local"},

      {kFailing, "sanitize", kSwitch, "",
       "Check every work-item for bad accesses, races, divergence, uninitialised values and overflow, and "
       "check the host's calls as far as the capture has them",
       [](Request& into, Typed) { into.study<Sanitize>(); }, kSparesTimes},
      {kFailing, "explain", kSwitch, "",
       "Like --sanitize, and also find the cause and the line of each failure",
       [](Request& into, Typed) {
         into.study<Sanitize>();
         into.study<Explain>();
       },
       kSparesTimes},
      {kFailing, "follow", kNumbers, "X[,Y[,Z]]", "Show each line that this work-item runs, with its values",
       [](Request& into, Typed text) { into.study<Follow>().work_item = parse_work_item(text); },
       kSparesTimes, "tune tune-local"},
      {kFailing, "reduce", kPath, "FOLDER",
       "Shrink the first failing launch into a reproducer; with --sanitize, keep its finding",
       [](Request& into, Typed text) { into.study<Reduce>().folder = new_folder(text, "--reduce"); },
       kSparesTimes, "source options local global arg tune tune-local shard baseline"},
      {kFailing, "time-limit", kAmount, "SECONDS",
       "Stop --reduce or tuning after this long, with the best result so far (default: 900)",
       [](Request& into, Typed text) { into.time_limit = positive_amount(text, "--time-limit"); }, 0, "",
       "reduce tune tune-local"},

      {kTiming, "no-bench", kSwitch, "", "Verify the results, but do not time the kernels",
       [](Request&, Typed) {}, 0, "tune tune-local baseline max-slowdown counters"},
      {kTiming, "repeat", kWhole, "N", "Take exactly N samples (default: until the median is precise)",
       [](Request& into, Typed text) {
         into.timing.repeat = parse_number(text, "--repeat");
         if (into.timing.repeat == 0) fail("--repeat must be at least 1; --no-bench leaves the timing out");
       },
       kWantsTimes},
      {kTiming, "cold", kSwitch, "", "Flush the device's cache before each sample",
       [](Request& into, Typed) { into.timing.cold = true; }, kDecides | kWantsTimes},
      {kTiming, "lines", kSwitch, "",
       "Show what each line of source costs, what limits the kernel, and advice for a GPU",
       [](Request& into, Typed) { into.study<Lines>(); }, 0, "tune tune-local"},
      {kTiming, "counters", kSwitch, "",
       "Add Linux's performance counters, and counts of operations and bytes",
       [](Request& into, Typed) { into.timing.counters = true; }, kWantsTimes},
      {kTiming, "baseline", kPath, "CAPTURE|FILE.json",
       "Compare times and results with another capture, run interleaved, or with an earlier run's --json",
       [](Request& into, Typed text) {
         into.study<Gate>().baseline = text;
         into.timing.is_for_baseline = true;
       },
       kDecides | kWantsTimes},
      {kTiming, "max-slowdown", kAmount, "PERCENT",
       "Exit 1 if a kernel slows down by more than this, and by more than the timing noise",
       [](Request& into, Typed text) {
         into.study<Gate>().max_slowdown =
             parse_amount(text.substr(0, text.size() - text.ends_with('%')), "--max-slowdown");
       },
       kDecides | kWantsTimes},

      {kEditing, "source", kSource, "FILE",
       "Replay with this OpenCL C or SPIR-V, and compare it with the original",
       [](Request& into, Typed text) { take_source(into, read_source_edit(text)); }},
      {kEditing, "options", kText, "TEXT", "Append these build options",
       [](Request& into, Typed text) { into.change.options = trim(text); }},
      {kEditing, "local", kNumbers, "X[,Y[,Z]]", "Use this work-group size, or auto",
       [](Request& into, Typed text) {
         if (is_size_expression(into, text))
           return void(into.study<Tune>().local_size = size_expressions(text, "--local"));
         into.change.local = parse_local_size(text);
         into.change.driver_picks_local = into.change.local.empty();
       },
       kMayBeExpression},
      {kEditing, "global", kNumbers, "X[,Y[,Z]]", "Use this global size",
       [](Request& into, Typed text) {
         if (is_size_expression(into, text))
           return void(into.study<Tune>().global_size = size_expressions(text, "--global"));
         into.change.global = parse_global_size(text);
       },
       kMayBeExpression},
      {kEditing, "arg", kPairs, "NAME=VALUE",
       "Set an argument, by name or index, to this scalar, vector or size of local memory",
       [](Request& into, Typed text) {
         const ArgumentEdit edit = ArgumentEdit::parse(text);
         (is_of_tuned_macros(into, edit.value) ? into.study<Tune>().arguments : into.change.arguments)
             .push_back(edit);
       },
       kRepeats | kMayBeExpression},
      {kEditing, "tune-local", kSwitch, "",
       "Search for the fastest work-group size, and a global size to go with it",
       [](Request& into, Typed) { into.study<Tune>().local = true; }, 0, "shard baseline local"},
      {kEditing, "tune", kPairs, "NAME=V1,V2",
       "Try these values of a macro. The values, --global, --local and --arg may be expressions of tuned "
       "macros",
       take_tuned_macro, kRepeats, "shard baseline"},
      {kEditing, "tune-where", kText, "EXPR", "Only configurations for which this C expression holds",
       [](Request& into, Typed text) { into.study<Tune>().conditions.push_back(text); }, kRepeats, "",
       "tune"},

      // Its callers read it themselves, since the file must also tell of a request that cannot be built.
      {kSharding, "junit", kPath, "FILE", "Also write JUnit XML, with a test case for each launch or chain",
       [](Request&, Typed text) {
         if (text.empty()) fail("--junit takes a file");
       }},
      {kSharding, "shard", kText, "I/N",
       "Replay part I of N, counted from 0; auto takes I and N from MPI or Slurm", take_shard},
      {kSharding, "results", kPath, "DIR", "Save this shard's report there, and leave the verdict to --merge",
       [](Request& into, Typed text) { into.results_folder = text; }, 0, "", "shard"},
  });
}

}  // namespace

std::span<const Option> options() {
  static constexpr auto kOptions = table_of_options();
  return kOptions;
}

const Option& option_named(std::string_view name) {
  const auto found = std::ranges::find(options(), name, &Option::name);
  if (found == options().end()) fail("there is no option --{}", name);
  return *found;
}

void RequestBuilder::give(const Option& option, const std::string& text) {
  (option.traits & Option::kMayBeExpression) != 0 ? void(deferred_.emplace_back(&option, text))
                                                  : option.take(request_, text);
  given_[option.name] = text;
}

void RequestBuilder::give_source(SourceEdit source) {
  take_source(request_, std::move(source));
  given_["source"];
}

Request RequestBuilder::finish() && {
  for (const auto& [option, text] : deferred_) option->take(request_, text);
  unsigned traits = 0;
  std::vector<std::string> criteria;
  for (const Option& option : options()) {
    if (!given_.contains(option.name)) continue;
    for (const std::string& other : split(option.excludes, ' ')) {
      if (given_.contains(other))
        fail("{} cannot be used with {}", option.flag(), option_named(other).flag());
    }
    const std::vector<std::string> needed = split(option.needs, ' ');
    if (!needed.empty() && std::ranges::none_of(needed, [&](Typed each) { return given_.contains(each); }))
      fail("{} needs --{}", option.flag(), join(needed, " or --"));
    traits |= option.traits;
    if ((option.traits & Option::kDecides) == 0) continue;
    criteria.push_back(option.flag());
    if (option.kind != Option::Kind::kSwitch) criteria.push_back(given_[option.name]);
  }
  if (const Gate* gate = request_.find<Gate>();
      gate != nullptr && gate->max_slowdown && gate->baseline.empty() && !request_.changes_launches())
    fail("--max-slowdown needs something to compare with: --baseline, or an edit such as --source");
  if (given_.contains("junit") && given_.contains("shard") && is_auto(given_["shard"]))
    fail("all ranks of --shard auto would write the same --junit file; give it to --merge instead");
  const bool spares_times = (traits & (Option::kSparesTimes | Option::kWantsTimes)) == Option::kSparesTimes;
  if (!spares_times && !given_.contains("no-bench") && request_.find<Tune>() == nullptr)
    request_.study<Bench>();
  request_.criteria = shell_command(criteria);
  return std::move(request_);
}

}  // namespace clc::replay
