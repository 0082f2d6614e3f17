#include "replay/bench/launch_match.hpp"

#include "launch/judge.hpp"
#include "replay/engine/result_files.hpp"

namespace clc::replay {
namespace {

constexpr size_t kNoRegion = SIZE_MAX;

const format::Memory& memory_of(LaunchRef launch, size_t region) {
  return launch.process->memory.at(launch.launch->snapshot->inputs.regions.at(region).memory());
}

std::vector<std::byte> input_of(LaunchRef launch, size_t region) {
  return format::ContentReader(*launch.process)
      .read(launch.launch->snapshot->inputs.regions.at(region).content(), 0, memory_of(launch, region).size);
}

}  // namespace

std::optional<LaunchMatch> LaunchMatch::of(Replayer& replayer, LaunchRef launch, Replayer& of_baseline,
                                           LaunchRef before) {
  const format::ContentReader own_reader(*launch.process);
  const format::ContentReader other_reader(*before.process);
  const CapturedLaunch own(replayer.types, own_reader, launch);
  const CapturedLaunch other(of_baseline.types, other_reader, before);
  LaunchMatch match;
  match.launch = launch;
  match.before = before;
  if (!match.pair_regions(own, other) || !match.has_like_values(replayer.request.rules, own, other))
    return std::nullopt;
  match.compare_memory(replayer.request.rules, own, other);
  return match;
}

// Two builds may allocate in another order, so regions pair by the arguments that lead to them.
bool LaunchMatch::pair_regions(const CapturedLaunch& own, const CapturedLaunch& other) {
  own_region_.assign(before.launch->snapshot->inputs.regions.size(), kNoRegion);
  const auto pairs_with = [&](const MemoryRange& mine, const MemoryRange& theirs) {
    const size_t earlier = std::exchange(own_region_.at(theirs.region), mine.region);
    return mine.argument == theirs.argument && mine.size() == theirs.size() &&
           mine.before.offset == theirs.before.offset &&
           memory_of(launch, mine.region).size == memory_of(before, theirs.region).size &&
           is_one_of(earlier, {kNoRegion, mine.region});
  };
  if (launch.launch->snapshot->inputs.regions.size() != regions() ||
      !std::ranges::equal(own.ranges, other.ranges, pairs_with) ||
      std::ranges::count(own_region_, kNoRegion) > 0)
    return false;
  for (size_t region = 0; region < regions(); ++region) {
    const format::Memory& mine = memory_of(launch, own_region_[region]);
    if (format::is_pointer_memory(mine.kind))
      to_baseline_.add(mine.address, mine.size, memory_of(before, region).address);
  }
  return true;
}

bool LaunchMatch::has_like_values(const Rules& rules, const CapturedLaunch& own,
                                  const CapturedLaunch& other) const {
  size_t index = 0;
  return std::ranges::equal(
      own.arguments, other.arguments, [&](const TypedArgument& mine, const TypedArgument& theirs) {
        const Standard standard =
            rules.standard_for(own.kernel.name, own.arguments, mine.name, index++, mine.type);
        if (mine.kind != theirs.kind || mine.bytes.size() != theirs.bytes.size()) return false;
        if (mine.kind == TypedArgument::Kind::kSampler) {
          return std::tie(mine.sampler->normalized, mine.sampler->addressing, mine.sampler->filter) ==
                 std::tie(theirs.sampler->normalized, theirs.sampler->addressing, theirs.sampler->filter);
        }
        if (mine.kind != TypedArgument::Kind::kValue) return true;
        std::string bytes = mine.bytes;
        to_baseline_.apply(std::as_writable_bytes(std::span(bytes)));
        return compare({.type = standard.type}, bytes_of(theirs.bytes), bytes_of(bytes)).differing == 0;
      });
}

void LaunchMatch::compare_memory(const Rules& rules, const CapturedLaunch& own, const CapturedLaunch& other) {
  using Found = Comparison::Verdict;
  const auto relocate = [&](uint64_t, std::span<std::byte>, std::span<std::byte> mine) {
    to_baseline_.apply(mine);
  };
  std::vector<Found> worst(regions(), Found::kExact);
  has_equal_outputs = true;
  for (size_t index = 0; index < own.ranges.size(); ++index) {
    const MemoryRange& mine = own.ranges[index];
    const MemoryRange& theirs = other.ranges[index];
    const Standard standard{.type = rules.standard_for(own.kernel.name, own.arguments, mine).type};
    Found& found = worst[theirs.region];
    found =
        std::max(found, judge(standard, {theirs.before.hashed(), mine.before.hashed(), relocate}).verdict);
    has_equal_outputs &=
        mine.after && theirs.after && mine.after->hashed().hashes == theirs.after->hashed().hashes;
  }
  for (size_t region = 0; region < regions(); ++region) {
    if (worst[region] != Found::kExact) (worst[region] == Found::kMismatch ? far : near).push_back(region);
  }
}

std::vector<std::byte> LaunchMatch::own_input(size_t region) const {
  std::vector<std::byte> bytes = input_of(launch, own_region_.at(region));
  to_baseline_.apply(bytes);
  return bytes;
}

std::vector<std::byte> LaunchMatch::input_of_baseline(size_t region) const {
  return input_of(before, region);
}

void LaunchMatch::write_inputs(const std::vector<size_t>& regions, const fs::path& folder) const {
  for (const size_t region : regions) save_region(folder, region, own_input(region));
}

void LaunchMatch::write_result(const fs::path& kept, const fs::path& folder) const {
  for (size_t region = 0; region < regions(); ++region) {
    std::string bytes = read_file(region_file(kept, own_region_[region]));
    to_baseline_.apply(std::as_writable_bytes(std::span(bytes)));
    save_region(folder, region, bytes_of(bytes));
  }
}

}  // namespace clc::replay
