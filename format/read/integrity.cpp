#include "format/read/integrity.hpp"

#include <algorithm>
#include <set>

#include "common/base/error.hpp"
#include "common/base/text.hpp"
#include "format/read/content_reader.hpp"
#include "format/read/stored_files.hpp"

namespace clc::format {
namespace {

template <typename Predicate>
LaunchRuns launches_where(const Process& process, Predicate is_affected) {
  LaunchRuns runs;
  for (const Launch& launch : process.launches) {
    if (is_affected(launch)) runs.emplace_back(launch.number, launch.number);
  }
  merge_runs(runs);
  return runs;
}

class ChunkCheck {
 public:
  explicit ChunkCheck(const Process& process) : process_(process), reader_(process) {}

  std::optional<Damage> run() {
    for (const auto& [id, place] : process_.contents) check_content(id, place.size);
    if (damaged_contents_.empty()) return check_tail();
    const std::set<const RecordedChain*> chains = damaged_chains();
    const auto any_damaged = [&](const std::vector<Region>& regions) {
      return std::ranges::any_of(
          regions, [&](const Region& each) { return damaged_contents_.contains(each.content()); });
    };
    const auto bad = std::ranges::count(soundness_, false, [](const auto& entry) { return entry.second; });
    return Damage{fmt::format("the chunks file is damaged: {} missing or changed", count_of(bad, "chunk")),
                  launches_where(process_, [&](const Launch& launch) {
                    const Snapshot* snapshot = launch.snapshot;
                    if (chains.contains(process_.links.chain_at(launch.place))) return true;
                    return snapshot != nullptr &&
                           (any_damaged(snapshot->inputs.regions) ||
                            (snapshot->outputs && any_damaged(snapshot->outputs->regions)));
                  })};
  }

 private:
  std::set<const RecordedChain*> damaged_chains() const {
    const Links& links = process_.links;
    std::set<const RecordedChain*> chains;
    const auto add_from = [&](const auto& records) {
      for (const auto& [place, record] : records) {
        if (damaged_contents_.contains(record.content)) chains.insert(links.chain_at(place));
      }
    };
    add_from(links.routes);
    add_from(links.holdings);
    chains.erase(nullptr);
    return chains;
  }

  void check_content(Id id, uint64_t size) {
    for (const ChunkRef& chunk : reader_.chunks(id)) {
      const uint64_t held = std::min<uint64_t>(size, kChunkSize);
      size -= held;
      used_size_ = std::max(used_size_, chunk.offset() + chunk.stored_size());
      const auto [entry, is_new] =
          soundness_.emplace(hash64(std::as_bytes(std::span(&chunk, 1)), held), true);
      try {
        if (is_new) reader_.read_chunk(chunk, std::span(buffer_).first(held));
      } catch (const Error&) {
        entry->second = false;
      }
      if (!entry->second) damaged_contents_.insert(id);
    }
  }

  // A snapshot that was cut short leaves bytes that nothing refers to. Otherwise there are none.
  std::optional<Damage> check_tail() const {
    if (process_.ending != Ending::kExited || !process_.omissions.empty() || !process_.damage.empty() ||
        !std::ranges::all_of(process_.links.chains, &std::string::empty, &RecordedChain::problem))
      return {};
    const uint64_t size = open_stored(process_.folder / kChunksFile).size();
    if (size <= used_size_) return {};
    return Damage{fmt::format("the chunks file has {} appended", count_of(size - used_size_, "byte")), {}};
  }

  const Process& process_;
  const ContentReader reader_;
  std::vector<std::byte> buffer_ = std::vector<std::byte>(kChunkSize);
  std::map<uint64_t, bool> soundness_;
  std::set<Id> damaged_contents_;
  uint64_t used_size_ = 0;
};

// `known` keeps the answers, since libraries can be shared at every level of a link.
bool is_built_from(const Program& program, const std::string& file, std::map<const Program*, bool>& known) {
  if (const auto answer = known.find(&program); answer != known.end()) return answer->second;
  const auto is_it = [&](const auto& each) { return each->file == file; };
  const auto needs_it = [&](const Program* other) {
    return other != nullptr && is_built_from(*other, file, known);
  };
  const bool answer = std::ranges::any_of(program.build.files, is_it) || needs_it(program.traced) ||
                      std::ranges::any_of(program.inputs, needs_it);
  return known[&program] = answer;
}

std::set<std::string> program_files(const Capture& capture) {
  std::set<std::string> files;
  for (const fs::path& path : list_programs(capture.folder())) files.insert(path.filename());
  for (const auto& process : capture.processes()) {
    for (const auto& [id, program] : process->programs) {
      for (const auto& file : program.build.files) files.insert(file->file);
      for (const Binary& binary : program.binaries) files.insert(binary.file);
      if (program.result) files.insert(program.result->logs.begin(), program.result->logs.end());
    }
  }
  files.erase("");
  return files;
}

void report_program_file(const Capture& capture, const std::string& file, const std::string& what,
                         std::vector<Finding>& findings) {
  const size_t before = findings.size();
  std::map<const Program*, bool> known;
  for (const auto& process : capture.processes()) {
    std::set<Id> builds;
    for (const auto& [id, program] : process->programs) {
      if (is_built_from(program, file, known)) builds.insert(id);
    }
    if (builds.empty()) continue;
    const auto uses_it = [&](const Launch& launch) {
      return builds.contains(process->kernel_of(launch).build);
    };
    findings.push_back({process.get(), {what, launches_where(*process, uses_it)}});
  }
  if (findings.size() == before) findings.push_back({nullptr, {what, {}}});
}

}  // namespace

std::vector<Finding> check_integrity(const Capture& capture) {
  std::vector<Finding> findings;
  for (const auto& process : capture.processes()) {
    for (const Damage& damage : process->damage) findings.push_back({process.get(), damage});
    try {
      if (auto damage = ChunkCheck(*process).run()) findings.push_back({process.get(), std::move(*damage)});
    } catch (const Error& error) {
      findings.push_back({process.get(), {error.what(), {}}});
    }
  }
  for (const std::string& file : program_files(capture)) {
    try {
      capture.read_program_file(file);
    } catch (const Error& error) {
      report_program_file(capture, file, error.what(), findings);
    }
  }
  return findings;
}

}  // namespace clc::format
