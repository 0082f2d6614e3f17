#include "inspect/trim/extract.hpp"

#include <algorithm>

#include "launch/chain/span.hpp"

namespace clc::inspect {
namespace {

std::vector<const Launch*> launches_to_keep(const Process& process, const Filter& filter) {
  std::vector<const Launch*> kept;
  for_each_selected(process, filter, [&](const Launch& launch) {
    const uint64_t needed = ChainSpan{&process, launch.number, launch.number}.first_to_run();
    uint64_t first = kept.empty() ? needed : std::max(needed, kept.back()->number + 1);
    for (; first <= launch.number; ++first) {
      if (const Launch* earlier = process.find_launch(first)) kept.push_back(earlier);
    }
  });
  return kept;
}

void require_whole(const Process& process, const std::vector<const Launch*>& launches) {
  if (process.launches_needing_newer_version > 0)
    fail("trimming this capture needs a newer version of clcapture");
  for (const format::Damage& damage : process.damage) {
    for (const auto& [first, last] : damage.launches) {
      const auto hit = std::ranges::lower_bound(launches, first, {}, &Launch::number);
      if (hit != launches.end() && (*hit)->number <= last)
        fail("launch {} cannot be kept: {}", (*hit)->number, damage.what);
    }
  }
}

class ProgramKeeper {
 public:
  ProgramKeeper(const Capture& capture, std::map<size_t, Extract>& extracts) : extracts_(extracts) {
    for (const auto& process : capture.processes()) {
      for (const auto& [id, program] : process->programs) owners_[&program] = process->number;
    }
  }

  void keep(const format::Program* program) {
    if (program == nullptr || !extracts_[owners_.at(program)].programs.insert(program->build.id).second)
      return;
    for (const format::Program* input : program->inputs) keep(input);
    if (program->traced == nullptr) return;
    keep(program->traced);
    extracts_[owners_.at(program->traced)].binaries.emplace(program->traced->build.id,
                                                            program->build.files.front()->file);
  }

 private:
  std::map<size_t, Extract>& extracts_;
  std::map<const format::Program*, size_t> owners_;
};

}  // namespace

bool Extract::keeps(uint64_t place) const {
  const auto later = std::ranges::upper_bound(stretches, std::pair(place, UINT64_MAX));
  return later != stretches.begin() && place < std::prev(later)->second;
}

std::map<size_t, Extract> choose_extracts(const Capture& capture, const Filter& filter) {
  std::map<size_t, Extract> extracts;
  ProgramKeeper keeper(capture, extracts);
  for (const Process* process : selected_processes(capture, filter)) {
    const std::vector<const Launch*> launches = launches_to_keep(*process, filter);
    if (launches.empty()) continue;
    require_whole(*process, launches);
    Extract& extract = extracts[process->number];
    extract.launches = launches;
    for (const Launch* launch : launches) {
      keeper.keep(process->program_of(process->kernel_of(*launch)));
      const format::RecordedChain* chain = process->links.chain_at(launch->place);
      const uint64_t begin = chain != nullptr ? chain->begin : launch->place;
      if (extract.stretches.empty() || extract.stretches.back().second < begin)
        extract.stretches.emplace_back(begin, 0);
      extract.stretches.back().second = process->place_after(launch->number);
    }
  }
  // Only a process that is left out may tell what became of a change.
  for (const auto& process : capture.processes()) {
    const auto own = extracts.find(process->number);
    for (const format::Notice& notice : process->notices) {
      if (own != extracts.end()) own->second.notices.push_back(notice);
      if (own == extracts.end() && !extracts.empty() && notice.text.starts_with("--"))
        extracts.begin()->second.notices.push_back(notice);
    }
  }
  return extracts;
}

}  // namespace clc::inspect
