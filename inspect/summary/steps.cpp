#include "inspect/summary/steps.hpp"

#include <algorithm>

#include "common/base/statistics.hpp"
#include "common/base/text.hpp"
#include "host/timeline/window.hpp"

namespace clc::inspect {
namespace {

constexpr size_t kMostSearched = 50'000;  // launches, from the middle of the run
constexpr size_t kMostStartsInStep = 16;  // launches of its first kernel
constexpr size_t kFewestRepeats = 3;
constexpr double kLeastShare = 0.4;
// Start-up gives some kernels a few launches more, which must not decide.
constexpr double kNearlyAsGood = 0.9;

using Kernels = std::span<const uint32_t>;  // a number for each launch's name

// What follows a launch of one kernel most often, up to its `starts`-th next launch.
struct Cycle {
  size_t starts = 0;
  size_t first = 0;
  size_t length = 0;
  size_t repeats = 0;
  size_t in_a_row = 0;       // of those, the ones that touch another
  bool is_in_a_row = false;  // the latest

  size_t covered() const { return repeats >= kFewestRepeats ? repeats * length : 0; }
};

// A step may do a little more or less now and then, such as drawing new random numbers.
bool is_alike(Kernels one, Kernels other) {
  constexpr size_t kLaunchesForEachExtra = 7;
  if (one.size() > other.size()) std::swap(one, other);
  if (other.size() - one.size() > one.size() / kLaunchesForEachExtra) return false;
  size_t matched = 0;
  for (const uint32_t kernel : other) matched += matched < one.size() && one[matched] == kernel ? 1 : 0;
  return matched == one.size();
}

// The stretches like `pattern` that run from a launch of its first kernel, at `places`, to the `starts`-th
// next.
std::vector<Kernels> repeats_of(Kernels pattern, size_t starts, Kernels all,
                                const std::vector<size_t>& places) {
  std::vector<Kernels> repeats;
  repeats.reserve(places.size() / starts);
  for (size_t i = 0; i + starts <= places.size(); ++i) {
    const size_t end = i + starts < places.size() ? places[i + starts] : all.size();
    if (!is_alike(pattern, all.subspan(places[i], end - places[i]))) continue;
    repeats.push_back(all.subspan(places[i], end - places[i]));
    i += starts - 1;
  }
  return repeats;
}

// Steps follow each other. Part of a step repeats just as often, but with the rest of the step in between.
size_t count_in_a_row(const std::vector<Kernels>& repeats) {
  const auto is_joined = [&](size_t later) {
    return later > 0 && later < repeats.size() && repeats[later - 1].end() == repeats[later].begin();
  };
  size_t count = 0;
  for (size_t i = 0; i < repeats.size(); ++i) count += is_joined(i) || is_joined(i + 1) ? 1 : 0;
  return count;
}

class CycleFinder {
 public:
  explicit CycleFinder(Kernels kernels) : kernels_(kernels) {
    for (size_t i = 0; i < kernels.size(); ++i) {
      places_[kernels[i]].push_back(i);
      hashes_.push_back(hashes_.back() * kBase + kernels[i] + 1);
      powers_.push_back(powers_.back() * kBase);
    }
  }

  // Of those that cover most, the shortest, and then the earliest.
  std::optional<Cycle> best() const {
    std::vector<Cycle> cycles;
    size_t most = 0;
    for (const auto& [kernel, places] : places_) {
      for (size_t starts = 1; starts <= kMostStartsInStep && starts * kFewestRepeats < places.size();
           ++starts)
        most = std::max(most, cycles.emplace_back(commonest(places, starts)).covered());
    }
    if (most == 0 || most < kLeastShare * kernels_.size()) return std::nullopt;
    std::erase_if(cycles, [&](const Cycle& cycle) { return cycle.covered() < kNearlyAsGood * most; });
    return std::ranges::min(
        cycles, {}, [](const Cycle& cycle) { return std::tuple(cycle.length, cycle.starts, cycle.first); });
  }

 private:
  static constexpr uint64_t kBase = 0x9e3779b97f4a7c15;

  Cycle commonest(const std::vector<size_t>& places, size_t starts) const {
    std::unordered_map<uint64_t, std::pair<Cycle, size_t>> seen;  // each with where its latest repeat ended
    Cycle found;
    for (size_t i = 0; i + starts < places.size(); ++i) {
      const size_t begin = places[i];
      const size_t end = places[i + starts];
      const uint64_t hash = hashes_[end] - hashes_[begin] * powers_[end - begin];
      auto& [cycle, counted_to] = seen.try_emplace(hash, Cycle{starts, begin, end - begin}, 0).first->second;
      if (begin < counted_to) continue;
      const bool is_joined = cycle.repeats > 0 && begin == counted_to;
      if (is_joined) cycle.in_a_row += cycle.is_in_a_row ? 1 : 2;
      cycle.is_in_a_row = is_joined;
      counted_to = end;
      ++cycle.repeats;
      if (cycle.covered() > found.covered()) found = cycle;
    }
    if (found.starts == 1) {
      found.repeats =
          count_in_a_row(repeats_of(kernels_.subspan(found.first, found.length), 1, kernels_, places));
    } else {
      found.repeats = found.in_a_row;
    }
    return found;
  }

  Kernels kernels_;
  std::map<uint32_t, std::vector<size_t>> places_;  // by kernel
  std::vector<uint64_t> hashes_{0};                 // of each prefix
  std::vector<uint64_t> powers_{1};
};

std::vector<uint32_t> kernel_numbers(const Process& process) {
  std::map<std::string_view, uint32_t> by_name;
  std::unordered_map<Id, uint32_t> by_id;
  for (const auto& [id, kernel] : process.kernels)
    by_id[id] = by_name.try_emplace(kernel.name, by_name.size()).first->second;
  std::vector<uint32_t> numbers;
  numbers.reserve(process.launches.size());
  for (const Launch& launch : process.launches) numbers.push_back(by_id.at(launch.site->kernel));
  return numbers;
}

std::optional<uint64_t> median_time(const Process& process, const Clocks& clocks, Kernels all,
                                    const std::vector<Kernels>& repeats) {
  const Coverage overhead = overhead_of(process);
  std::vector<double> times;
  for (size_t i = 0; i < repeats.size(); i += repeats.size() / kMostSearched + 1) {
    if (repeats[i].end() == all.end()) continue;
    const auto own = clocks.execution(process.launches[repeats[i].begin() - all.begin()]);
    const auto next = clocks.execution(process.launches[repeats[i].end() - all.begin()]);
    if (own && next && next->begin > own->begin)
      times.push_back(next->begin - own->begin - overhead.overlap({own->begin, next->begin}));
  }
  return times.empty() ? std::nullopt : std::optional<uint64_t>(estimate_median(std::move(times)).median);
}

}  // namespace

std::optional<Step> find_step(const Process& process, const Clocks& clocks) {
  const std::vector<uint32_t> numbers = kernel_numbers(process);
  const size_t searched = std::min(numbers.size(), kMostSearched);
  const Kernels middle = Kernels(numbers).subspan((numbers.size() - searched) / 2, searched);
  const std::optional<Cycle> cycle = CycleFinder(middle).best();
  if (!cycle) return std::nullopt;

  const Kernels pattern = middle.subspan(cycle->first, cycle->length);
  std::vector<size_t> places;
  places.reserve(std::ranges::count(numbers, pattern[0]));
  for (size_t at = 0; at < numbers.size(); ++at) {
    if (numbers[at] == pattern[0]) places.push_back(at);
  }
  const std::vector<Kernels> repeats = repeats_of(pattern, cycle->starts, numbers, places);
  const auto usual = std::find_if(repeats.begin() + repeats.size() / 2, repeats.end(),
                                  [&](Kernels each) { return each.size() == pattern.size(); });
  const size_t example = (usual != repeats.end() ? *usual : pattern).data() - numbers.data();
  const Launch& launch = process.launches[example];
  const uint64_t step = std::ranges::lower_bound(places, example) - places.begin();
  const std::string& name = process.kernel_of(launch).name;
  return Step{&process,
              name,
              pattern.size(),
              repeats.size(),
              median_time(process, clocks, numbers, repeats),
              launch.number,
              {"--step", as_glob(display_name(name)), "--steps",
               fmt::format("{}-{}", step, step + cycle->starts - 1)}};
}

std::string capture_command(const Capture& capture, const Step& step) {
  if (!step.process->cuts.empty()) return "";
  Words flags = step.flags;
  flags.insert(flags.end(), {"-o", unused_folder(capture, "step")});
  return rerun_command(capture, flags, {}, step.process);
}

}  // namespace clc::inspect
