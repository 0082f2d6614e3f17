#include <csignal>

#include "common/base/error.hpp"
#include "common/base/job.hpp"
#include "common/base/one_of.hpp"
#include "common/base/text.hpp"
#include "format/read/read_manifest.hpp"
#include "format/schema/layout.hpp"
#include "format/write/capture_folder.hpp"
#include "icd_layer/launcher/closing_lines.hpp"
#include "icd_layer/launcher/commands.hpp"
#include "icd_layer/launcher/ending_order.hpp"
#include "icd_layer/launcher/piped_sources.hpp"
#include "icd_layer/launcher/ranks.hpp"
#include "icd_layer/launcher/sanitizing.hpp"
#include "icd_layer/launcher/variables.hpp"
#include "launch/rules_file.hpp"
#include "launch/unapplied_changes.hpp"

namespace clc::launcher {
namespace {

// Only the ranks of one job share a folder.
void claim_folder(const Options& options, const std::vector<std::string>& command, const JobPlace& place) {
  format::Manifest manifest = options.manifest(place.job, command);
  std::error_code deleted;
  manifest.directory = fs::current_path(deleted);
  manifest.starter = find_starter(place);
  if (format::create_capture(options.output, manifest)) return;
  if (!place.job.empty() && format::read_manifest(options.output).job == place.job) return;
  fail("{} is in use: it holds a capture already; remove it, or choose another folder with -o",
       options.output.string());
}

int cannot_run(const std::string& name, const std::system_error& error) {
  fmt::print(stderr, "clcapture: cannot run {}: {}\n", printable(name), error.code().message());
  return error.code().value() == ENOENT ? kNotFound : kCannotRun;
}

void complain(const std::exception& error) {
  std::fputs(fmt::format("clcapture: {}\n", printable(error.what())).c_str(), stderr);
}

void record_failure(const Run& run, std::optional<EndingOrder>& order) try {
  const auto [status, signal] = run.ending;
  // A job that is interrupted has no rank to blame.
  const bool is_interrupted = signal != 0 || is_one_of(status - 128, {SIGINT, SIGTERM, SIGHUP});
  const int rank = !order           ? run.place.rank.value_or(-1)
                   : is_interrupted ? -1
                                    : order->first_failed_rank(status);
  format::record_failure(run.options.output, {status, signal, rank});
} catch (const std::exception& error) {
  complain(error);
}

}  // namespace

int run_command(const Options& given, const std::vector<std::string>& command) {
  if (command.empty()) fail("name the application to run: clcapture run [OPTIONS] APP [ARGS...]");
  const PipedSources piped(given, given.output / format::kProgramsFolder);
  const Options& options = piped.options;
  // A mistake in them must not cost a whole run.
  if (!options.rules.empty()) read_rules(options.rules);
  Run run{options, command, job_place()};
  fs::path program;
  try {
    program = find_program(command.front());
  } catch (const std::system_error& error) {
    return cannot_run(command.front(), error);
  }
  run.loader = find_loader(program);
  Variables variables = capture_variables(options, run.loader);
  claim_folder(options, command, run.place);
  piped.store();
  std::optional<RunningRank> rank;
  if ((!options.changes.empty() || options.sanitize) && !run.place.job.empty() && run.place.size != 1)
    rank.emplace(options.output, run.place);
  const auto caches = hide_binary_caches(options, variables);
  std::optional<EndingOrder> order;
  if (!run.place.rank || run.place.job.empty()) order.emplace(options.output);

  try {
    run.ending = run_in_foreground(program, command, variables);
  } catch (const std::system_error& error) {
    if (run.place.job.empty()) format::withdraw_empty_capture(options.output);
    return cannot_run(command.front(), error);
  }
  // From here on, a failure of the application is the answer whatever goes wrong.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  // At once, since the first rank to tell is the one that counts.
  if (run.ending.status != 0) record_failure(run, order);
  order.reset();
  int own_status = options.changes.empty() && !options.sanitize ? 0 : kNotDone;
  try {
    std::vector<std::string> unapplied;
    if (!options.changes.empty() || rank) {
      unapplied = rank
                      ? rank->finish()
                      : unapplied_changes(format::Capture(options.output, format::Capture::Extent::kOutline));
    }
    if (!options.sanitize && unapplied.empty()) own_status = 0;
    print_closing_lines(run);
    const bool sanitizes = options.sanitize && run.ending.signal != SIGINT;
    if (sanitizes) {
      own_status = !rank || rank->was_last() ? sanitize_capture(options, unapplied) : 0;
      if (own_status == 0 && !unapplied.empty()) own_status = kNotDone;
    }
    // The layer has said most of it already, but amid the application's own output. It comes last, so that
    // the original's faults are not taken for the edit's.
    for (const std::string& line : unapplied) fmt::print(stderr, "clcapture: {}\n", line);
    if (sanitizes && !unapplied.empty())
      fmt::print(stderr,
                 "clcapture: where a change was not applied, the application ran its original kernels, and "
                 "those were checked\n");
  } catch (const std::exception& error) {
    complain(error);
  }
  return run.ending.status != 0 ? run.ending.status : own_status;
}

}  // namespace clc::launcher
