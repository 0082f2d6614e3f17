#include "launch/crash.hpp"

#include <csignal>
#include <cstring>

#include "common/base/error.hpp"
#include "common/base/signal_name.hpp"
#include "common/base/text.hpp"
#include "format/read/read_manifest.hpp"

namespace clc {
namespace {

std::string signal_text(int number) {
  return fmt::format("signal {}, {} ({})", number, signal_name(number), strsignal(number));
}

std::string failure_text(const format::Capture& capture, const format::Failure& failure, bool has_peers) {
  const std::string how = failure.signal != 0 ? "ended by " + signal_text(failure.signal)
                                              : fmt::format("exited with status {}", failure.status);
  if (failure.rank < 0) return "the application " + how;
  if (!capture.manifest().job.empty())
    return fmt::format("rank {} {}{}", failure.rank, has_peers ? "failed first: it " : "", how);
  // The status is that of mpirun, which reports a rank's signal as a shell would.
  const int number = failure.status - 128;
  return fmt::format("rank {} failed first, and the job {}{}", failure.rank, how,
                     number > 0 && number < SIGRTMIN ? ", which stands for " + signal_text(number) : "");
}

std::string owner_of(const format::Capture& capture, const Blame& blame) {
  const format::Process& process = *blame.first.process;
  if (capture.processes().size() == 1) return "";
  return process.info.rank >= 0 ? fmt::format("rank {}: ", process.info.rank)
                                : fmt::format("process {}: ", process.number);
}

}  // namespace

Crash::Crash(const format::Capture& capture) {
  try {
    if (const std::optional<format::Failure> seen = format::read_failure(capture.folder())) {
      const bool has_peers = std::ranges::any_of(capture.processes(), [&](const auto& process) {
        return process->info.rank >= 0 && process->info.rank != seen->rank;
      });
      failure = failure_text(capture, *seen, has_peers);
      if (has_peers) first_rank = seen->rank;
    }
  } catch (const Error& error) {
    failure = fmt::format("the application failed, and {}", error.what());
  }
  std::vector<Blame> all = blame_unfinished_launches(capture);
  std::ranges::stable_sort(all, {}, [](const Blame& blame) {
    return blame.first.process->info.start_unix_ns + blame.first.process->end_ns;
  });
  for (Blame& blame : all)
    (first_rank < 0 || blame.first.process->info.rank == first_rank ? blames : later)
        .push_back(std::move(blame));
}

std::string candidates_text(const Blame& blame) {
  constexpr size_t kMostNamed = 6;
  std::vector<std::string> parts;
  std::map<std::string, uint64_t> counts;
  for (const format::Launch* launch : blame.candidates) {
    const std::string& kernel = blame.first.process->kernel_of(*launch).name;
    ++counts[kernel];
    if (blame.candidates.size() <= kMostNamed)
      parts.push_back(fmt::format("{} ({})", launch->number, display_name(kernel)));
  }
  if (!parts.empty()) return join(parts, ", ");
  for (const auto& [kernel, count] : counts) {
    if (parts.size() < kMostNamed)
      parts.push_back(fmt::format("{} of {}", format_count(count), display_name(kernel)));
  }
  if (counts.size() > kMostNamed)
    parts.push_back("and " + count_of(counts.size() - kMostNamed, "more kernel"));
  return join(parts, ", ");
}

std::vector<std::string> crash_lines(const format::Capture& capture, const Crash& crash,
                                     size_t most_processes) {
  std::vector<std::string> lines;
  for (const Blame& blame : crash.blames) {
    lines.push_back(
        owner_of(capture, blame) + blame.what +
        (blame.command.empty() ? "" : fmt::format("; {}: {}", blame.aim, printable_command(blame.command))));
  }
  for (const Blame& blame : crash.later) {
    lines.push_back(fmt::format("{}it ended later, with these launches in flight: {}",
                                owner_of(capture, blame), candidates_text(blame)));
  }
  if (const size_t all = lines.size(); all > most_processes) {
    lines.resize(most_processes);
    lines.push_back(fmt::format("and {} more died with launches in flight; for all: {} --top {}",
                                all - most_processes, summary_command(capture.folder()), all));
  }
  if (crash.first_rank >= 0)
    lines.insert(lines.begin(), crash.failure + (crash.blames.empty() ? "; it had no launch in flight" : ""));
  return lines;
}

}  // namespace clc
