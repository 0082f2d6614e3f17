#include "launch/rerun.hpp"

#include <algorithm>

#include "common/base/fmt.hpp"
#include "common/base/one_of.hpp"
#include "common/base/text.hpp"

namespace clc {
namespace {

void append_words(Words& words, const Words& more) { words.insert(words.end(), more.begin(), more.end()); }

Words starter_of(const format::Capture& capture) {
  const format::Manifest& manifest = capture.manifest();
  if (!manifest.directory.empty()) return manifest.starter;
  int ranks = 0;
  for (const auto& process : capture.processes())
    ranks = std::max(ranks, std::min(process->info.rank, INT32_MAX - 1) + 1);
  return usual_starter(manifest.job, ranks);
}

// Those that say how the application runs, and not what is saved of it.
Words flags_to_keep(const format::Manifest& manifest, const Words& given_anew) {
  const auto given = [&](const std::string& name) {
    return manifest.options.contains(name) ? manifest.options.at(name) : "";
  };
  Words flags;
  for (const std::string name : {"via", "max-size"}) {
    if (!given(name).empty()) append_words(flags, {"--" + name, given(name)});
  }
  for (const std::string name : {"poison", "reject-binaries"}) {
    if (is_one_of<std::string>(lowercase(trim(given(name))), {"1", "yes", "on", "true"}) &&
        std::ranges::count(given_anew, "--" + name) == 0)
      flags.push_back("--" + name);
  }
  for (const std::string name : format::kChangeFlags) {
    for (const std::string& line : split(given(name), '\n')) append_words(flags, {"--" + name, line});
  }
  return flags;
}

}  // namespace

Words application_of(const format::Capture& capture, const format::Process* process) {
  if (!capture.manifest().command.empty() || capture.processes().empty()) return capture.manifest().command;
  return (process != nullptr ? *process : capture.process(0)).info.command;
}

Words usual_starter(const std::string& job, int ranks) {
  if (job.empty() || ranks < 2) return {};
  const char* const program = job.starts_with("slurm:")  ? "srun"
                              : job.starts_with("ompi:") ? "mpirun"
                                                         : "mpiexec";
  return {program, "-n", std::to_string(ranks)};
}

std::string unused_folder(const format::Capture& capture, const std::string& suffix) {
  fs::path given = (capture.folder() / "").parent_path();
  if (given.filename() == "." || given.filename() == "..") given = fs::canonical(given);
  const std::string name =
      fmt::format("{}{}-{}", given.native().starts_with('-') ? "./" : "", given.string(), suffix);
  std::string folder = name;
  std::error_code unknown;
  for (int taken = 2; fs::exists(fs::symlink_status(folder, unknown)); ++taken)
    folder = fmt::format("{}-{}", name, taken);
  return folder;
}

std::string rerun_command(const format::Capture& capture, const Words& flags, const Words& changes,
                          const format::Process* process) {
  const Words application = application_of(capture, process);
  if (application.empty()) return "";
  Words words = starter_of(capture);
  for (const Words& part :
       {Words{"clcapture", "run"}, flags, flags_to_keep(capture.manifest(), changes), changes})
    append_words(words, part);
  words.emplace_back("--");
  const std::string& directory = !capture.manifest().command.empty()
                                     ? capture.manifest().directory
                                     : (process != nullptr ? *process : capture.process(0)).info.directory;
  // Only the application goes there, so the paths of the flags still count from here.
  if (std::error_code gone; fs::is_directory(directory, gone) && !fs::equivalent(directory, ".", gone))
    append_words(words, {"env", "-C", directory});
  append_words(words, application);
  return shell_command(words);
}

Words equality_flags(const Rules& rules) {
  Words flags;
  const auto add = [&](const char* flag, const auto& value) {
    if (value) append_words(flags, {flag, fmt::format("{}", *value)});
  };
  add("--rtol", rules.tolerance.rtol);
  add("--atol", rules.tolerance.atol);
  add("--ulp", rules.tolerance.ulp);
  const std::string place = rules.rules.empty() ? "" : rules.rules.front().place;
  if (const std::string file = place.substr(0, place.rfind(':')); !file.empty() && can_be_read_again(file))
    append_words(flags, {"--rules", file});
  return flags;
}

bool can_be_read_again(const fs::path& file) {
  const std::string path = fs::absolute(file).lexically_normal();
  std::error_code missing;
  return fs::is_regular_file(file, missing) && path != "/dev/stdin" && !path.starts_with("/dev/fd/") &&
         !path.starts_with("/proc/");
}

}  // namespace clc
