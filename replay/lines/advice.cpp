#include "replay/lines/advice.hpp"

#include "common/base/fmt.hpp"

namespace clc::replay {

std::optional<results::Finding> advice_at(const Tally& tally, size_t sample) {
  using Kind = probe::Sample::Kind;
  // Nearly twice what is needed.
  constexpr double kWasteful = 1.9;
  constexpr double kOften = 0.25;
  constexpr double kFewLanes = 4;
  const probe::Sample& own = tally.listing.samples[sample];
  const Pattern& pattern = tally.patterns[sample];
  if (pattern.times == 0) return std::nullopt;
  const auto mean = [&](uint64_t sum) { return static_cast<double>(sum) / pattern.times; };
  const double lanes = mean(pattern.lanes);
  const double cost = mean(pattern.cost);
  const double least = mean(pattern.least_cost);
  const auto advice_if = [&](bool applies, FindingKind kind, std::string message, std::string cure) {
    return applies ? std::optional(results::Finding{.kind = kind,
                                                    .message = std::move(message),
                                                    .advice = std::move(cure),
                                                    .variable = own.name,
                                                    .is_advice = true})
                   : std::nullopt;
  };
  switch (own.kind) {
    case Kind::kGlobal:
      // A few rows of a work-group, each with an address of its own, are as good as it gets.
      return advice_if(
          cost >= kWasteful * least && cost >= kOften * tally.widths.warp * 0.9, FindingKind::kUncoalesced,
          fmt::format("on average, {:.0f} neighbouring work-items access {} in {:.3g} sectors of 32 bytes, "
                      "where {:.3g} would do",
                      lanes, own.name, cost, least),
          "let neighbouring work-items access neighbouring elements, if need be through local memory");
    case Kind::kLocal:
      return advice_if(cost >= kWasteful * least, FindingKind::kBankConflict,
                       fmt::format("on average, {:.0f} neighbouring work-items need {:.3g} serialised "
                                   "accesses to the {} banks of {}, where {:.3g} would do",
                                   lanes, cost, tally.widths.banks, own.name, least),
                       "let neighbouring work-items access neighbouring elements; or if it has rows, pad "
                       "them by one element");
    case Kind::kAtomic:
      return advice_if(
          cost >= kOften * tally.widths.warp, FindingKind::kContended,
          fmt::format("on average, {:.3g} of {:.0f} neighbouring work-items change the same element of {}, "
                      "one after the other",
                      cost, lanes, own.name),
          "combine their values first, and let one work-item of the group do the atomic operation");
    case Kind::kLoop:
      return advice_if(cost >= 1.6 * least && cost >= kFewLanes * lanes, FindingKind::kDivergent,
                       fmt::format("neighbouring work-items run {:.3g} iterations of this loop on average, "
                                   "but wait for the one that runs {:.3g}",
                                   least / lanes, cost / lanes),
                       "give neighbouring work-items equal amounts of work");
    default:
      return advice_if(
          cost >= kOften, FindingKind::kDivergent,
          fmt::format("neighbouring work-items take different branches here, {:.0f}% of the time",
                      100 * cost),
          "let neighbouring work-items take the same branch, or compute both and select");
  }
}

}  // namespace clc::replay
