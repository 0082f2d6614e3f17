#include "replay/cli/reduce.hpp"

#include <algorithm>
#include <csignal>

#include "format/write/capture_folder.hpp"
#include "launch/reproducer/output_folder.hpp"

namespace clc::replay {
namespace {

std::atomic<bool> is_reduction_interrupted = false;

}  // namespace

ReduceCommand::ReduceCommand(const Options& options) : options_(options) {
  format::require_outside(options.reduce_folder, options.capture);
  // A folder that cannot be written must not cost a quarter of an hour.
  reproducer::OutputFolder(options.reduce_folder).write("trial", "");
  // Thousands of programs would otherwise stay in the drivers' caches.
  setenv("XDG_CACHE_HOME", drivers_cache_.path().c_str(), 1);
}

Reduction ReduceCommand::run(Engine& engine, const format::Capture& capture, const Findings& findings,
                             Listener& listener) const {
  const auto failing = std::ranges::find_if(
      findings.results, [](const Result& result) { return is_failure(result.outcome.status); });
  if (failing == findings.results.end()) {
    fail(
        "no selected launch fails on {}, so there is nothing to reduce; name the device that gets it wrong "
        "with --device",
        findings.targets.size() == 1 ? findings.targets[0]->info.name : "these devices");
  }
  struct sigaction stop {};
  stop.sa_handler = [](int) { is_reduction_interrupted = true; };
  stop.sa_flags = SA_RESTART;
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) sigaction(signal, &stop, nullptr);
  try {
    return reduce_launch(engine, {capture, options_, *failing, findings.reference, is_reduction_interrupted},
                         listener);
  } catch (const Error&) {
    if (is_reduction_interrupted) fail("interrupted before the first step; nothing is written");
    throw;
  }
}

}  // namespace clc::replay
