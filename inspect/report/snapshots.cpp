#include "inspect/report/snapshots.hpp"

#include "inspect/model/change.hpp"
#include "inspect/model/sections.hpp"
#include "inspect/report/pictures.hpp"
#include "inspect/report/plots.hpp"
#include "launch/unwritten/tally.hpp"

namespace clc::inspect {
namespace {

// Reading takes time, and a small capture may stand for terabytes.
constexpr uint64_t kBytesReadForEachOfTheFile = 1000;
constexpr size_t kLongestQuote = 400;
constexpr size_t kMostRangesOfNoArgument = 8;

// Every kernel's first snapshot, then every kernel's second, and so on.
std::vector<format::LaunchRef> snapshots_in_turns(const Capture& capture) {
  std::vector<std::pair<size_t, format::LaunchRef>> turns;
  for (const auto& process : capture.processes()) {
    std::map<std::string_view, size_t> counts;
    for (const Launch& launch : process->launches) {
      if (launch.snapshot != nullptr)
        turns.push_back({counts[process->kernel_of(launch).name]++, {process.get(), &launch}});
    }
  }
  std::ranges::stable_sort(turns, {}, [](const auto& turn) { return turn.first; });
  std::vector<format::LaunchRef> launches;
  launches.reserve(turns.size());
  for (const auto& turn : turns) launches.push_back(turn.second);
  return launches;
}

// What changed is counted as it was captured.
void show_with_blanks(Change& change, const format::ContentReader& blanked, unwritten::Tally& tally) {
  const auto show = [&](StoredBytes& bytes, std::vector<std::byte>& quoted) {
    bytes.reader = &blanked;
    if (bytes.marks() == nullptr) return;
    quoted = bytes.read(change.from * change.range.type->size, quoted.size());
    tally.add(change.range.name, bytes);
  };
  try {
    show(change.range.before, change.before);
    if (change.range.after) show(*change.range.after, change.after);
  } catch (const Error& error) {
    change.damage = error.what();
  }
}

class SnapshotWriter {
 public:
  SnapshotWriter(CaptureTypes& types, size_t most_bytes)
      : types_(types),
        room_(most_bytes),
        room_for_pictures_(most_bytes / 2),
        bytes_to_read_(most_bytes * kBytesReadForEachOfTheFile) {}

  bool is_full() const { return is_full_ || bytes_read_ > bytes_to_read_; }

  void add(format::LaunchRef launch) {
    const std::string key = fmt::format("{}/{}", launch.process->number, launch.launch->number);
    if (!added_.insert(launch.launch).second) return;
    Json entry = launch_json(launch);
    is_full_ |= !room_.take(entry);
    if (!is_full_) launches_.push_back(Json::array({key, std::move(entry)}));
  }

  Json json() && { return {{"launches", std::move(launches_)}, {"plots", std::move(plots_)}}; }

 private:
  Json launch_json(format::LaunchRef launch) {
    const format::ContentReader reader(*launch.process);
    const format::ContentReader blanked(*launch.process, format::ContentReader::View::kBlanked);
    const CapturedLaunch captured(types_, reader, launch);
    std::vector<std::string> notes;
    if (const std::string gap = snapshot_gap(*launch.process, *launch.launch); !gap.empty())
      notes.push_back("No whole snapshot: " + gap);
    for (const format::Caveat& caveat : captured.caveats) notes.push_back("Flagged: " + caveat.reason);
    Json memory = Json::array();
    size_t others = 0;
    unwritten::Tally blanks;
    for (Change& change : changes_of(captured, {.elements = 4})) {
      if (!change.range.argument && (!change.changed() || ++others > kMostRangesOfNoArgument)) continue;
      show_with_blanks(change, blanked, blanks);
      memory.push_back(change_json(change));
    }
    for (const std::string& line : blanks.lines()) notes.push_back("Note: " + line);
    if (others > kMostRangesOfNoArgument)
      notes.push_back(fmt::format("It changed {} more allocations that are not arguments.",
                                  others - kMostRangesOfNoArgument));
    return {{"notes", notes}, {"memory", std::move(memory)}};
  }

  Json change_json(const Change& change) {
    const MemoryRange& range = change.range;
    Json entry{{"argument", range.argument},
               {"name", range.name},
               {"change", change.summary()},
               {"changed", change.changed()}};
    if (!change.damage.empty()) return entry;
    const auto half = [&](const StoredBytes& bytes, ByteView quoted) -> Json {
      return {{"quote", shortened(change.quote(quoted), kLongestQuote)},
              {"plot", plot_of(*range.type, bytes)}};
    };
    try {
      entry["before"] = half(range.before, change.before);
      if (change.changed()) entry["after"] = half(*range.after, change.after);
    } catch (const Error& damage) {
      entry["change"] = fmt::format("unreadable: {}", damage.what());
    }
    if (change.changed()) bytes_read_ += 2 * range.size();
    if (range.argument && range.memory->kind == format::MemoryKind::Image) {
      Json pictures = room_for_pictures_.left() > 0 ? pictures_json(range) : Json();
      const bool fits = room_for_pictures_.take(pictures);
      if (!fits) room_for_pictures_ = Budget(0);
      entry["pictures"] = fits ? std::move(pictures) : Json();
    }
    return entry;
  }

  // What one launch leaves, the next often begins with.
  size_t plot_of(const Type& type, const StoredBytes& bytes) {
    const std::vector<Hash> hashes = bytes.hashed().hashes;
    const std::string key = fmt::format("{} {} {} {} {}", hash128(std::as_bytes(std::span(hashes))).hex(),
                                        bytes.offset, bytes.size, type.size, type.name);
    if (const auto known = plot_indices_.find(key); known != plot_indices_.end()) return known->second;
    plots_.push_back(plot_json(type, bytes));
    bytes_read_ += bytes.size;
    is_full_ |= !room_.take(plots_.back());
    return plot_indices_[key] = plots_.size() - 1;
  }

  CaptureTypes& types_;
  Budget room_;
  Budget room_for_pictures_;
  uint64_t bytes_to_read_;
  uint64_t bytes_read_ = 0;
  bool is_full_ = false;
  LaunchList::Wanted added_;
  Json launches_ = Json::array();
  Json plots_ = Json::array();
  std::map<std::string, size_t> plot_indices_;
};

}  // namespace

Json snapshots_json(const Capture& capture, CaptureTypes& types, std::span<const format::LaunchRef> first,
                    size_t most_bytes, LaunchList::Wanted& wanted) {
  std::vector<format::LaunchRef> launches = snapshots_in_turns(capture);
  launches.insert(launches.begin(), first.begin(), first.end());
  SnapshotWriter writer(types, most_bytes);
  for (size_t i = 0; i < launches.size() && !writer.is_full(); ++i) {
    if (launches[i].launch->snapshot == nullptr) continue;
    writer.add(launches[i]);
    wanted.insert(launches[i].launch);
  }
  return std::move(writer).json();
}

}  // namespace clc::inspect
