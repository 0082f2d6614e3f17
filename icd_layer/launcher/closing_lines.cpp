#include "icd_layer/launcher/closing_lines.hpp"

#include <fmt/core.h>

#include <cstring>

#include "common/base/text.hpp"
#include "common/opencl/icd_loader.hpp"
#include "common/opencl/version.hpp"
#include "format/read/capture.hpp"
#include "format/write/capture_folder.hpp"
#include "frontend/text/options.hpp"
#include "launch/capture_types.hpp"

namespace clc::launcher {
namespace {

constexpr size_t kMostReasonsShown = 6;

void say(const std::string& line) { fmt::print(stderr, "clcapture: {}\n", printable(line)); }

void explain_empty_capture(const Run& run) {
  say("nothing was captured: no process created an OpenCL context through the layer");
  const std::string loader = run.loader.string();
  if (run.loader.empty()) return say("no OpenCL loader (libOpenCL.so.1) was found");
  if (run.options.door == Options::Door::kLayer && !loader_has_layers(run.loader)) {
    return say(fmt::format("{} has no layers: leave out --via layer", loader));
  }
  if (run.options.door == Options::Door::kIcd && !loader_takes_filenames(run.loader)) {
    return say(fmt::format("{} ignores OCL_ICD_FILENAMES: leave out --via icd", loader));
  }
  say("the application may not have used OpenCL, found no device, cleared its environment, or brought a "
      "loader "
      "of its own (try --via icd); clcapture doctor checks this machine");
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

struct Tally {
  void add(const format::Process& process, CaptureTypes& types) {
    launches += process.launches.size();
    snapshots += process.snapshots.size();
    std::map<format::Choice, uint64_t> passed_over;
    for (const format::Launch& launch : process.launches) {
      if (launch.timing.state == format::State::kUnfinished && first_unfinished.launch == nullptr &&
          process.ending == format::Ending::kDied) {
        first_unfinished = {&process, &launch};
      }
      if (launch.choice != format::Choice::kChosen) {
        ++passed_over[launch.choice];
      } else if (launch.snapshot == nullptr) {
        ++gaps["without a snapshot: " + process.why_no_snapshot(launch)];
      } else {
        add_snapshot(process, launch, types);
      }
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
  std::map<std::string, uint64_t> gaps;
  format::LaunchRef first_unfinished;
};

void explain_death(const Run& run, const format::Capture& capture, format::LaunchRef unfinished) {
  if (run.ending.signal != 0)
    say(fmt::format("the application ended by signal {} ({})", run.ending.signal,
                    strsignal(run.ending.signal)));
  if (unfinished.launch == nullptr) return;
  const format::Process& process = *unfinished.process;
  const uint64_t number = unfinished.launch->number;
  const std::string folder = run.options.output;
  if (unfinished.launch->snapshot == nullptr && unfinished.launch->choice == format::Choice::kChosen) {
    return say(
        fmt::format("launch {} ({}) never finished, and its inputs were not stored yet: it was still waiting "
                    "for its turn, or a user event or callback kept the layer from waiting for them",
                    number, demangle(process.kernel_of(*unfinished.launch).name)));
  }
  std::vector<std::string> command;
  if (unfinished.launch->snapshot != nullptr) {
    command = {"clreplay", folder, "--launches", std::to_string(number)};
    if (capture.processes().size() > 1)
      command.insert(command.end(), {"--process", std::to_string(process.number)});
  } else {
    // A crash may take timings with it, so the launches after the first unfinished one are suspects too.
    const uint64_t last = process.launches.back().number;
    command = {"clcapture",  "run",
               "-o",         fs::path(folder + "/").parent_path().string() + "-crash",
               "--launches", format::describe_runs({{number, last}})};
    if (process.info.rank >= 0) command.insert(command.end(), {"--ranks", std::to_string(process.info.rank)});
    command.emplace_back("--");
    command.insert(command.end(), run.command.begin(), run.command.end());
  }
  say(fmt::format("launch {} ({}) never finished; to {} it: {}", number,
                  demangle(process.kernel_of(*unfinished.launch).name),
                  unfinished.launch->snapshot != nullptr ? "replay" : "snapshot", shell_command(command)));
}

}  // namespace

void print_closing_lines(const Run& run) {
  const std::string folder = shell_quote(run.options.output.string());
  // Every rank has a launcher, and none knows when the others are done.
  if (run.place.size.value_or(1) > 1 && !run.place.job.empty()) {
    if (run.place.rank == 0)
      say(fmt::format("{} ranks share this capture; when all have ended: clinspect {}", *run.place.size,
                      folder));
    return;
  }
  const format::Capture capture(run.options.output);
  if (capture.processes().empty()) {
    if (run.place.job.empty()) format::withdraw_empty_capture(run.options.output);
    return explain_empty_capture(run);
  }

  Tally tally;
  CaptureTypes types(capture);
  for (const auto& process : capture.processes()) tally.add(*process, types);
  const size_t processes = capture.processes().size();
  say(fmt::format("{}{}, {}, {} in {}", count_of(tally.launches, "launch"),
                  processes > 1 ? " in " + count_of(processes, "process") : "",
                  count_of(tally.snapshots, "snapshot"), format_bytes(capture.size_on_disk()), folder));
  size_t shown = 0;
  for (const auto& [reason, count] : tally.gaps) {
    if (shown++ < kMostReasonsShown) say(fmt::format("{} {}", count_of(count, "launch"), reason));
  }
  if (shown > kMostReasonsShown)
    say(fmt::format("and {} more reasons, which clreplay lists", shown - kMostReasonsShown));
  explain_death(run, capture, tally.first_unfinished);
  say(tally.snapshots > 0 ? fmt::format("next: clinspect {0}, or clreplay {0}", folder)
                          : "next: clinspect " + folder);
}

}  // namespace clc::launcher
