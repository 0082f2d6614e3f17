#include "replay/worker/costs/patterns.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "probe/runtime/counts.h"

namespace clc::replay {
namespace {

using Kind = probe::Sample::Kind;

// What a GPU fetches at least, and the width of a bank.
constexpr uint64_t kSector = 32;
constexpr uint64_t kBankWord = 4;

std::set<uint64_t> pieces_touched(std::span<const uint64_t> addresses, uint64_t bytes, uint64_t piece) {
  std::set<uint64_t> pieces;
  for (const uint64_t address : addresses) {
    for (uint64_t each = address / piece; each <= (address + bytes - 1) / piece; ++each) pieces.insert(each);
  }
  return pieces;
}

uint64_t most_alike(const auto& values, uint64_t modulus) {
  std::map<uint64_t, uint64_t> times;
  uint64_t most = 0;
  for (const uint64_t value : values) most = std::max(most, ++times[value % modulus]);
  return most;
}

// What it costs a warp whose active lanes have these values, and what it would at best.
std::pair<uint64_t, uint64_t> cost_of(const probe::Sample& sample, std::span<const uint64_t> values,
                                      const SampledWords& samples) {
  const auto rounded_up = [](uint64_t amount, uint64_t unit) { return (amount + unit - 1) / unit; };
  uint64_t changes = 0;
  for (size_t lane = 1; lane < values.size(); ++lane) changes += values[lane] != values[lane - 1] ? 1 : 0;
  switch (sample.kind) {
    case Kind::kGlobal:
      return {pieces_touched(values, sample.bytes, kSector).size(),
              rounded_up(std::set(values.begin(), values.end()).size() * sample.bytes, kSector)};
    case Kind::kLocal: {
      const std::set<uint64_t> words = pieces_touched(values, sample.bytes, kBankWord);
      return {most_alike(words, samples.widths.banks), rounded_up(words.size(), samples.widths.banks)};
    }
    case Kind::kAtomic:
      return {most_alike(values, UINT64_MAX), 1};
    case Kind::kGuard:
      // Lanes that sit out at the ends of their rows could not be put to better use.
      return {changes > 2 * rounded_up(values.size(), samples.row_length) ? 1 : 0, 0};
    case Kind::kChoice:
      return {changes > 0 ? 1 : 0, 0};
    case Kind::kLoop:
      break;
  }
  return {values.size() * std::ranges::max(values), std::reduce(values.begin(), values.end())};
}

}  // namespace

std::vector<Pattern> patterns_in(const SampledWords& samples, const probe::Listing& listing) {
  const size_t of_sample = 1 + 2 * size_t{samples.depth};
  const size_t of_lane = CLC_ID_WORDS + listing.samples.size() * of_sample;
  std::vector<Pattern> patterns(listing.samples.size());
  for (size_t warp = 0; warp < CLC_SAMPLED_WARPS && !patterns.empty(); ++warp) {
    const std::span<const uint64_t> lanes =
        samples.words.subspan(warp * samples.widths.warp * of_lane, samples.widths.warp * of_lane);
    std::set<uint64_t> cached;
    for (size_t index = 0; index < patterns.size(); ++index) {
      const probe::Sample& sample = listing.samples[index];
      std::map<uint64_t, std::vector<uint64_t>> by_key;
      for (size_t lane = 0; lane < samples.widths.warp; ++lane) {
        const std::span<const uint64_t> own =
            lanes.subspan(lane * of_lane + CLC_ID_WORDS + index * of_sample, of_sample);
        for (size_t time = 0; time < std::min<uint64_t>(own[0], samples.depth); ++time)
          by_key[own[1 + 2 * time]].push_back(own[2 + 2 * time]);
        if (own[0] > 0 && patterns[index].work_item.empty())
          patterns[index].work_item.assign(&lanes[lane * of_lane], &lanes[lane * of_lane + samples.axes]);
      }
      Pattern& pattern = patterns[index];
      for (const auto& [key, values] : by_key) {
        const auto [cost, least] = cost_of(sample, values, samples);
        ++pattern.times;
        pattern.lanes += values.size();
        pattern.cost += cost;
        pattern.least_cost += least;
        if (sample.kind != Kind::kGlobal) continue;
        for (const uint64_t line : pieces_touched(values, sample.bytes, kCacheLine))
          pattern.new_lines += cached.insert(line).second ? 1 : 0;
      }
    }
  }
  return patterns;
}

}  // namespace clc::replay
