#include "icd_layer/launcher/closing_lines.hpp"

#include <unistd.h>

#include <cstring>
#include <fstream>

#include "common/base/fmt.hpp"
#include "common/base/installation.hpp"
#include "common/base/text.hpp"
#include "common/opencl/icd_loader.hpp"
#include "common/opencl/version.hpp"
#include "format/read/capture.hpp"
#include "format/read/read_manifest.hpp"
#include "format/write/capture_folder.hpp"
#include "frontend/text/options.hpp"
#include "host/review/review.hpp"
#include "icd_layer/launcher/find_loader.hpp"
#include "icd_layer/launcher/triggers.hpp"
#include "launch/capture_types.hpp"
#include "launch/crash.hpp"
#include "results/finding_text.hpp"

namespace clc::launcher {
namespace {

constexpr size_t kMostReasonsShown = 6;
constexpr size_t kMostProcessesNamed = 4;

void say(const std::string& line) { fmt::print(stderr, "clcapture: {}\n", printable(line)); }

// The id of one that has this capture's variables, as a daemon would; empty if there is none.
std::string process_left_running(const Run& run) {
  const std::string ours =
      variable_of("output") + "=" + fs::absolute(run.options.output).lexically_normal().string();
  const std::string layer = layer_path();
  std::error_code no_proc;
  for (const fs::path& process : fs::directory_iterator("/proc", no_proc)) {
    std::string id = process.filename();
    if (std::isdigit(id[0]) == 0 || id == std::to_string(getpid())) continue;
    std::ifstream variables(process / "environ");
    bool has_folder = false;
    bool has_layer = false;
    for (std::string variable; std::getline(variables, variable, '\0');) {
      has_folder |= variable == ours;
      has_layer |= variable.find(layer) != std::string::npos ||
                   variable.find(preload_path().filename()) != std::string::npos;
    }
    if (has_folder && has_layer) return id;
  }
  return "";
}

void explain_empty_capture(const Run& run) {
  say("nothing was captured: no process created an OpenCL context through the layer");
  const std::string loader = run.loader.string();
  if (run.loader.empty()) return say("no OpenCL loader (libOpenCL.so.1 or libOpenCL.so) was found");
  if (run.options.door == Options::Door::kLayer && !loader_has_layers(run.loader)) {
    return say(fmt::format("{} has no layers: leave out --via layer", loader));
  }
  if (run.options.door == Options::Door::kIcd && !loader_takes_filenames(run.loader)) {
    return say(fmt::format("{} ignores OCL_ICD_FILENAMES: leave out --via icd", loader));
  }
  const Options::Door door = chosen_door(run.options.door, run.loader);
  say(fmt::format(
      "the application may not have used OpenCL, found no device, cleared its environment, or {}; "
      "clcapture doctor checks this machine",
      door == Options::Door::kPreload ? "set LD_PRELOAD without keeping what was in it"
                                      : "opened a loader or a driver of its own (try --via preload)"));
}

// Parsing a program takes a while, and only these can hold state or enqueue kernels of their own.
bool may_have_opencl_2_features(const format::Program& program) {
  const format::Build& build = program.portable().build;
  const std::string language = frontend::language_in(build.options);
  return build.origin == format::Origin::Il || opencl_version(language) >= 200 ||
         language.starts_with("clc++") ||
         std::ranges::any_of(program.portable().inputs,
                             [](const auto* input) { return may_have_opencl_2_features(*input); });
}

void name_unfinished_launches(const format::Capture& capture) {
  for (const std::string& line : crash_lines(capture, Crash(capture), kMostProcessesNamed)) say(line);
}

// The job is kept from ending while the capture is read, which for many ranks takes too long.
void speak_as_failed_rank(const Run& run) {
  constexpr int kMostRanksRead = 64;
  const std::optional<format::Failure> failure = format::read_failure(run.options.output);
  if (!failure || failure->rank != run.place.rank) return;
  if (run.place.size > kMostRanksRead)
    return say(fmt::format("rank {} failed first; for its launches: {}", failure->rank,
                           summary_command(run.options.output)));
  name_unfinished_launches(format::Capture(run.options.output, format::Capture::Extent::kOutline));
}

// Under --sanitize, the faults among them come later, with all others.
void name_failed_calls(const format::Capture& capture, bool with_faults) {
  constexpr size_t kMostNamed = 3;
  const host::Review review = host::review(capture, {.only_failed_calls = true});
  std::vector<std::string> lines;
  for (const host::FailedCalls& each : review.failed_calls) {
    std::string line = each.text() + (each.record->retried > 0 ? "; it was retried" : "");
    if (!each.is_fault() && std::ranges::count(lines, line) == 0) lines.push_back(std::move(line));
  }
  for (const std::string& line : std::span(lines).first(std::min(lines.size(), kMostNamed)))
    say("not a fault: " + line);
  if (lines.size() > kMostNamed)
    say(fmt::format("and {} more such calls, which clinspect lists", lines.size() - kMostNamed));
  if (with_faults && !review.findings.empty())
    fmt::print(stderr, "{}\n", findings_text(review.findings, capture.processes().size() > 1));
}

struct Tally {
  void add(const format::Process& process, CaptureTypes& types) {
    launches += process.launches.size();
    snapshots += process.snapshots.size();
    for (std::string& line : process.unrecorded_launches()) unrecorded.insert(std::move(line));
    std::map<format::Choice, uint64_t> passed_over = process.launches_not_loaded;
    for (const auto& [choice, count] : passed_over) launches += count;
    for (const format::Launch& launch : process.launches) {
      const bool is_chained = process.links.reaches.contains(launch.place);
      chained += is_chained ? 1 : 0;
      if (is_chained) {
        if (launch.snapshot != nullptr)
          ++gaps["with a snapshot too: the host may write that memory without a call"];
        if (launch.snapshot == nullptr && launch.choice == format::Choice::kChosen)
          ++gaps["without a snapshot: " + process.why_no_snapshot(launch)];
      } else if (launch.snapshot != nullptr) {
        add_snapshot(process, launch, types);
      } else if (launch.choice == format::Choice::kChosen) {
        ++gaps["without a snapshot: " + process.why_no_snapshot(launch)];
      } else if (launch.choice == format::Choice::kChecked && process.omissions.contains(launch.number)) {
        ++gaps["not fully checked: " + process.why_no_snapshot(launch)];
      } else {
        ++passed_over[launch.choice];
      }
    }
    chains += process.links.chains.size();
    for (const format::RecordedChain& chain : process.links.chains) {
      if (!chain.problem.empty())
        chain_problems.insert("a chain lacks its memory at the end: " + chain.problem);
    }
    for (const auto& [choice, count] : passed_over)
      gaps["without a snapshot: " + format::describe(choice)] += count;
  }

  void add_snapshot(const format::Process& process, const format::Launch& launch, CaptureTypes& types) {
    const format::Program* const program = process.program_of(process.kernel_of(launch));
    if (program != nullptr && may_have_opencl_2_features(*program)) {
      for (const format::Caveat& caveat : types.caveats(process, launch))
        ++gaps["cannot be verified: " + caveat.reason];
    } else {
      for (const auto& caveat : launch.snapshot->inputs.caveats)
        ++gaps["cannot be verified: " + caveat->reason];
    }
    if (process.omissions.contains(launch.number))
      ++gaps["without outputs: " + process.omissions.at(launch.number)];
  }

  uint64_t launches = 0;
  uint64_t snapshots = 0;
  uint64_t chains = 0;
  uint64_t chained = 0;
  std::set<std::string> chain_problems;
  std::map<std::string, uint64_t> gaps;
  std::set<std::string> unrecorded;
};

}  // namespace

void print_closing_lines(const Run& run) {
  const std::string folder = shell_path(run.options.output);
  const std::string summary = summary_command(run.options.output);
  // Every rank has a launcher, and none knows when the others are done.
  if (run.place.size.value_or(1) > 1 && !run.place.job.empty()) {
    if (run.place.rank == 0)
      say(fmt::format("{} ranks share this capture; when all have ended: {}", *run.place.size, summary));
    if (run.ending.status != 0) speak_as_failed_rank(run);
    return;
  }
  // Some launchers do not tell how many ranks there are.
  if (!run.place.size && run.place.rank > 0 && !run.place.job.empty() && run.ending.signal == 0) return;
  // What is said of triggers and chains takes every launch.
  const bool needs_whole = run.options.has_trigger || run.options.snapshots == Options::Snapshots::kChain;
  const format::Capture capture(
      run.options.output, needs_whole ? format::Capture::Extent::kWhole : format::Capture::Extent::kOutline);
  if (capture.processes().empty()) {
    if (const std::string left = process_left_running(run); !left.empty()) {
      return say(
          fmt::format("no OpenCL context yet, but the application left process {} running, which is captured "
                      "if it makes one; then: {}",
                      left, summary));
    }
    if (run.place.job.empty()) format::withdraw_empty_capture(run.options.output);
    return explain_empty_capture(run);
  }

  Tally tally;
  CaptureTypes types(capture);
  for (const auto& process : capture.processes()) tally.add(*process, types);
  const size_t processes = capture.processes().size();
  say(fmt::format("{}{}, {}, {} in {}", count_of(tally.launches, "launch"),
                  processes > 1 ? " in " + count_of(processes, "process") : "",
                  tally.chained > 0 ? fmt::format("{} of them in {}", format_count(tally.chained),
                                                  count_of(tally.chains, "chain"))
                                    : count_of(tally.snapshots, "snapshot"),
                  format_bytes(capture.size_on_disk()), folder));
  if (const std::string cause = unfired_trigger(run.options, capture); !cause.empty())
    say("the trigger never fired: " + cause);
  // The sanitizer's summary counts these launches, and names a cheaper way to check them.
  if (run.options.sanitize) {
    using enum format::Choice;
    for (const format::Choice choice : {kAutoLimit, kSameValues, kDistinctLimit})
      tally.gaps.erase("without a snapshot: " + format::describe(choice));
  }
  size_t shown = 0;
  for (const auto& [reason, count] : tally.gaps) {
    if (shown++ < kMostReasonsShown) say(fmt::format("{} {}", count_of(count, "launch"), reason));
  }
  if (shown > kMostReasonsShown)
    say(fmt::format("and {} more reasons, which clreplay lists", shown - kMostReasonsShown));
  for (const std::string& line : tally.unrecorded) say(line);
  for (const std::string& line : tally.chain_problems) say(line);
  if (run.ending.signal != 0)
    say(fmt::format("the application ended by signal {} ({})", run.ending.signal,
                    strsignal(run.ending.signal)));
  name_unfinished_launches(capture);
  name_failed_calls(capture, !run.options.sanitize);
  if (std::ranges::count(capture.processes(), format::Ending::kRunning, &format::Process::ending) > 0)
    say("a process is still running, and goes on adding to the capture");
  if (run.options.sanitize) return;
  if (run.options.snapshots == Options::Snapshots::kNonfinite) {
    return say(fmt::format("{} wrote a NaN or an infinity; next: clinspect nonfinite {}",
                           tally.snapshots > 0 ? "a launch" : "no launch that could be checked", folder));
  }
  if (run.options.has_trigger && tally.snapshots > 1 && tally.chained == 0)
    return say(fmt::format("next: {0}, clreplay {1}, or clreplay --chain {1}", summary, folder));
  say(tally.snapshots + tally.chained > 0 ? fmt::format("next: {}, or clreplay {}", summary, folder)
                                          : "next: " + summary);
}

}  // namespace clc::launcher
