#include "format/read/capture.hpp"

#include <algorithm>

#include "common/base/error.hpp"
#include "common/base/text.hpp"
#include "format/read/process_loader.hpp"
#include "format/read/read_manifest.hpp"
#include "format/read/stored_files.hpp"

namespace clc::format {
namespace {

bool reaches_binary(const Program& program) {
  return program.build.origin == Origin::Binary || !is_known(program.build.origin) ||
         std::ranges::any_of(program.inputs, [](const Program* input) { return reaches_binary(*input); });
}

// Only builds with no binary beneath them are origins, so tracing can form no cycle.
void trace_binaries(const std::vector<std::unique_ptr<Process>>& processes) {
  std::map<std::string, const Program*> origins;
  for (const auto& process : processes) {
    for (const auto& [id, program] : process->programs) {
      if (program.binaries.empty() || reaches_binary(program)) continue;
      for (const Binary& binary : program.binaries) origins.emplace(binary.file, &program);
    }
  }
  // A binary may be saved again after it was loaded, and come out different.
  for (bool found_more = true; found_more;) {
    found_more = false;
    for (const auto& process : processes) {
      for (auto& [id, program] : process->programs) {
        if (program.build.origin != Origin::Binary || program.traced != nullptr) continue;
        const auto origin = origins.find(program.build.files.front()->file);
        if (origin == origins.end()) continue;
        program.traced = origin->second;
        for (const Binary& binary : program.binaries)
          found_more |= origins.emplace(binary.file, program.traced).second;
      }
    }
  }
}

void add_warnings(const fs::path& folder, const Process& process, std::vector<std::string>& lines) {
  for (const Damage& damage : process.damage) {
    lines.push_back(damage.what + (damage.launches.empty() ? ""
                                                           : "; for the launches affected: clinspect check " +
                                                                 shell_path(folder)));
  }
  for (const Notice& notice : process.notices) lines.push_back(notice.text);
  std::ranges::move(process.unrecorded_launches(), std::back_inserter(lines));
  if (const uint64_t count = process.launches_needing_newer_version; count > 0) {
    lines.push_back(fmt::format("reading {} needs a newer version of clcapture", count_of(count, "launch")));
  }
  if (process.ending == Ending::kRunning) lines.emplace_back("the application is still running");
  if (process.ending == Ending::kDied && process.damage.empty()) {
    const auto unfinished = std::ranges::count(process.launches, State::kUnfinished,
                                               [](const Launch& launch) { return launch.timing.state; });
    lines.push_back(fmt::format("the application ended by a signal, _exit or exec, with {} not seen to end",
                                count_of(unfinished, "launch")));
  }
  if (process.torn_tail) lines.emplace_back("the journal's last record was half written, and is dropped");
}

}  // namespace

Capture::Capture(fs::path folder, Extent extent)
    : folder_(std::move(folder)), manifest_(read_manifest(folder_)) {
  for (const fs::path& entry : list_processes(folder_))
    processes_.push_back(extent == Extent::kOutline ? load_outline(entry) : load_process(entry));
  std::ranges::stable_sort(processes_, {}, [](const auto& process) {
    // What may be no process at all goes last, where it changes no other's number.
    const bool is_unknown = process->info.pid == 0 && !process->damage.empty();
    return std::tuple(is_unknown, process->info.rank, process->info.start_unix_ns);
  });
  for (size_t number = 0; number < processes_.size(); ++number) processes_[number]->number = number;
  trace_binaries(processes_);
}

Capture::Capture(const Excerpt& excerpt) : folder_(excerpt.folder) {
  for (const auto& [folder, offsets] : excerpt.journals) {
    processes_.push_back(load_process(folder, offsets));
    processes_.back()->number = processes_.size() - 1;
  }
  trace_binaries(processes_);
}

Excerpt Capture::excerpt() const {
  Excerpt excerpt{absolute_folder_};
  for (const auto& process : processes_) {
    excerpt.journals.push_back(
        {absolute_folder_ / kProcessesFolder / process->folder.filename(), process->excerpt});
  }
  return excerpt;
}

const Process& Capture::process(uint64_t number) const {
  if (processes_.empty()) fail("{} is empty: no process used OpenCL", folder_.string());
  if (number >= processes_.size()) {
    fail("there is no process {}: {} has {}, counted from 0", number, folder_.string(),
         count_of(processes_.size(), "process"));
  }
  return *processes_[number];
}

LaunchRef Capture::find_launch(uint64_t launch, std::optional<uint64_t> process_number) const {
  const Process* const named = process_number ? &process(*process_number) : nullptr;
  std::vector<LaunchRef> found;
  uint64_t most = 0;
  for (const auto& candidate : processes_) {
    if (named != nullptr && named != candidate.get()) continue;
    if (!candidate->launches.empty()) most = std::max(most, candidate->launches.back().number + 1);
    if (const Launch* match = candidate->find_launch(launch)) found.push_back({candidate.get(), match});
  }
  if (found.size() > 1)
    fail("{} processes have a launch {}; choose one with --process N", found.size(), launch);
  if (!found.empty()) return found.front();
  if (std::ranges::any_of(processes_, [](const auto& each) { return !each->cuts.empty(); }))
    fail("{} is trimmed, and has no launch {}; for those that it has: clinspect launches {}",
         folder_.string(), launch, shell_path(folder_));
  if (launch < most) fail("launch {} is lost: the journal is damaged", launch);
  fail("there is no launch {}: {} has {}, counted from 0", launch,
       named != nullptr ? fmt::format("process {}", named->number) : folder_.string(),
       count_of(most, "launch"));
}

bool Capture::complete() const {
  return std::ranges::all_of(processes_, [](const auto& process) {
    return process->ending == Ending::kExited && process->damage.empty() && !process->torn_tail &&
           process->unrecorded.empty();
  });
}

std::vector<std::string> Capture::unmatched_changes() const {
  std::vector<std::string> lines;
  for (const char* flag : kChangeFlags) {
    if (!manifest_.options.contains(flag)) continue;
    for (const std::string& given : split(manifest_.options.at(flag), '\n')) {
      const std::string subject = change_subject(flag, given);
      bool is_settled = false;
      std::string why = "it matches no kernel that was launched";
      for (const auto& process : processes_) {
        for (const Notice& notice : process->notices) {
          if (!notice.text.starts_with(subject)) continue;
          why = notice.text.substr(subject.size());
          is_settled |= why.starts_with(kChangeInEffect) || why.starts_with(kChangeNotApplied);
        }
      }
      if (!is_settled) lines.push_back(printable(fmt::format("{}{}: {}", subject, kChangeNotApplied, why)));
    }
  }
  return lines;
}

std::vector<std::string> Capture::warnings() const {
  // Ranks tend to fail alike, so each text is given once, with its processes.
  std::vector<std::pair<std::string, LaunchRuns>> texts;
  std::map<std::string, size_t> places;
  for (const auto& process : processes_) {
    std::vector<std::string> lines;
    add_warnings(folder_, *process, lines);
    for (const std::string& line : lines) {
      const auto [place, is_new] = places.emplace(line, texts.size());
      if (is_new) texts.push_back({line, {}});
      texts[place->second].second.emplace_back(process->number, process->number);
    }
  }
  std::vector<std::string> warnings = unmatched_changes();
  for (auto& [text, numbers] : texts) {
    merge_runs(numbers);
    warnings.push_back(printable(
        processes_.size() == 1 ? text : fmt::format("process {}: {}", describe_runs(numbers), text)));
  }
  return warnings;
}

uint64_t Capture::size_on_disk() const {
  uint64_t total = 0;
  const auto add = [&](const fs::path& path) {
    std::error_code gone;
    const uint64_t size = fs::is_regular_file(fs::symlink_status(path, gone)) ? fs::file_size(path, gone) : 0;
    if (!gone) total += size;
  };
  add(folder_ / kManifestFile);
  if (fs::is_directory(stored_status(folder_ / kProgramsFolder))) {
    for (const fs::path& program : list_programs(folder_)) add(program);
  }
  for (const auto& process : processes_) {
    if (fs::is_symlink(process->folder)) continue;
    add(process->folder / kJournalFile);
    add(process->folder / kChunksFile);
    add(process->folder / kLanesFile);
  }
  return total;
}

std::string Capture::read_program_file(const std::string& file) const try {
  const fs::path programs = folder_ / kProgramsFolder;
  if (!is_program_file_name(file)) {
    fail("the capture is damaged: '{}' is not the name of a program file", printable(file));
  }
  if (fs::is_symlink(stored_status(programs))) fail("{} is not a plain folder", programs.string());
  std::string content = read_stored(programs / file, kMaxProgramFileSize);
  if (!file.starts_with(hash128(bytes_of(content)).hex())) {
    fail("the capture is damaged: {}/{} was changed (to replay an edit, use clreplay --source)",
         kProgramsFolder, file);
  }
  return content;
} catch (const Error& error) {
  throw Unreadable(error);
}

SourceTree Capture::source_tree(const Program& program) const try {
  SourceTree tree;
  uint64_t total = 0;
  for (const auto& stored : program.build.files) {
    SourceFile& file = tree.emplace_back(
        SourceFile{stored->name, read_program_file(stored->file), {}, stored->file_macro, stored->findable});
    total += file.text.size();
    if (total > kMaxSourceSize) fail("a source is larger than the limit of {}", format_bytes(kMaxSourceSize));
    uint64_t position = 0;
    for (const auto& include : stored->includes) {
      const bool is_in_order = include.offset() >= position;
      position = uint64_t{include.offset()} + include.length();
      if (!is_in_order || position > file.text.size() || include.file() >= program.build.files.size()) {
        fail("the capture is damaged: a program's includes make no sense");
      }
      file.includes.push_back({include.offset(), include.length(), include.file()});
    }
  }
  return tree;
} catch (const Error& error) {
  throw Unreadable(error);
}

}  // namespace clc::format
