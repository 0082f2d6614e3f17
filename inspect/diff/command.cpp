#include "inspect/diff/diff.hpp"

#include <algorithm>

#include "common/base/error.hpp"
#include "inspect/commands.hpp"
#include "inspect/model/chain_advice.hpp"

namespace clc::inspect {
namespace {

Diff diff_named_launches(const Capture& a, const Capture& b, const DiffOptions& options) {
  if (!options.range.is_everything()) fail("--launches and --launch both choose launches; give one of them");
  if (!options.kernel.empty()) fail("--kernel and --launch both choose launches; give one of them");
  const std::vector<uint64_t>& processes = options.processes;
  const auto a_process = processes.empty() ? std::nullopt : std::optional(processes.front());
  const auto b_process = processes.empty() ? std::nullopt : std::optional(processes.back());
  const format::LaunchRef first = a.find_launch(options.launches.front(), a_process);
  const format::LaunchRef second = b.find_launch(options.launches.back(), b_process);
  note_how_to_save(a, first);
  note_how_to_save(b, second);
  return diff_launches(a, first, b, second, options.rules);
}

Diff diff_runs(const Capture& a, const Capture& b, const DiffOptions& options) {
  if (options.processes.size() > 1) fail("two --process need a --launch to compare");
  Filter filter{.kernel = options.kernel, .launches = options.range};
  if (!options.processes.empty()) filter.process = options.processes.front();
  return diff_selected(a, b, filter, options.rules);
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
  const auto warn = [&](const std::string& line) {
    if (std::ranges::count(diff.trouble, line) == 0) note(line);
  };
  for (const std::string& warning : a.warnings()) warn("A: " + warning);
  for (const std::string& warning : second ? b.warnings() : std::vector<std::string>()) warn("B: " + warning);
  require_no_trouble(diff);
  if (!diff.differs() && options.strict && !diff.is_conclusive())
    fail("--strict: no difference was found, but some memory went uncompared or undecided");
  return static_cast<int>(diff.outcome());
}

}  // namespace clc::inspect
