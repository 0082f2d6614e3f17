#include "inspect/diff/diff.hpp"

#include "common/base/error.hpp"
#include "inspect/commands.hpp"

namespace clc::inspect {
namespace {

bool lacks_records(const Capture& capture) {
  return std::ranges::any_of(capture.processes(), [](const auto& process) {
    const auto lost_its_snapshot = [](const Launch& launch) {
      return launch.choice == format::Choice::kChosen && launch.snapshot == nullptr &&
             launch.timing.state == format::State::kComplete;
    };
    return process->ending == format::Ending::kStopped || !process->damage.empty() ||
           process->launches_needing_newer_version > 0 || !process->unrecorded.empty() ||
           std::ranges::any_of(process->launches, lost_its_snapshot);
  });
}

Diff diff_named_launches(const Capture& a, const Capture& b, const DiffOptions& options) {
  if (!options.range.is_everything()) fail("--launches and --launch both choose launches; give one of them");
  if (!options.kernel.empty()) fail("--kernel and --launch both choose launches; give one of them");
  const std::vector<uint64_t>& processes = options.processes;
  const auto a_process = processes.empty() ? std::nullopt : std::optional(processes.front());
  const auto b_process = processes.empty() ? std::nullopt : std::optional(processes.back());
  return diff_launches(a, a.find_launch(options.launches.front(), a_process), b,
                       b.find_launch(options.launches.back(), b_process), options.rules);
}

Diff diff_runs(const Capture& a, const Capture& b, const DiffOptions& options) {
  if (options.processes.size() > 1) fail("two --process need a --launch to compare");
  Filter filter{.kernel = options.kernel, .launches = options.range};
  if (!options.processes.empty()) filter.process = options.processes.front();
  Diff diff = diff_captures(a, b, filter, options.rules);
  if (diff.launches.first + diff.launches.second == 0 && !options.kernel.empty()) {
    fail("neither capture launched a kernel that matches '{}'", options.kernel);
  }
  if (diff.launches.first + diff.launches.second == 0 && filter.narrows_launches())
    fail("neither capture has a launch in the range of --launches");
  return diff;
}

}  // namespace

int run_diff(const DiffOptions& options) {
  constexpr size_t kScreenful = 20;
  if (options.launches.size() > 2 || options.processes.size() > 2) {
    fail("give --launch and --process at most twice each: for A, then for B");
  }
  if (options.b.empty() &&
      (options.launches.empty() || options.launches.size() + options.processes.size() < 2)) {
    fail("name a second capture, or two launches of this one with --launch N --launch M");
  }
  const Capture a(options.a);
  const std::unique_ptr<const Capture> second =
      options.b.empty() ? nullptr : std::make_unique<Capture>(options.b);
  const Capture& b = second ? *second : a;
  for (const std::string& warning : check_rules(options.rules, std::array{&a, &b})) note(warning);
  const Diff diff = options.launches.empty() ? diff_runs(a, b, options) : diff_named_launches(a, b, options);
  if (options.json) {
    fmt::print("{}\n", json_text(diff_json(diff, options.top > 0 ? options.top : SIZE_MAX)));
  } else {
    print_diff(diff, options.top > 0 ? options.top : kScreenful);
  }
  for (const std::string& warning : a.warnings()) note("A: " + warning);
  for (const std::string& warning : second ? b.warnings() : std::vector<std::string>()) note("B: " + warning);
  if (diff.same() && options.launches.empty() && (lacks_records(a) || lacks_records(b))) {
    fail(
        "what is on record is the same, but a capture is damaged, stopped early, lost a snapshot, missed "
        "launches or needs a newer version, so the runs may not be");
  }
  if (diff.same() && options.strict && !diff.is_conclusive())
    fail("--strict: no difference was found, but some memory went uncompared or undecided");
  return diff.same() ? 0 : 1;
}

}  // namespace clc::inspect
