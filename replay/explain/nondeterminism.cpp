#include "replay/explain/suspects.hpp"

namespace clc::replay {
namespace {

// Threads may take their turns alike many times over, so a quick kernel gets many runs.
constexpr int kFewestRuns = 3;
constexpr int kMostRuns = 200;
constexpr double kSecondsOfRuns = 0.5;

// Runs it until it differs from a saved run.
Suspicion differs_from_itself(Inquiry& inquiry, const SavedRun& first, std::string_view where,
                              bool order_counts = true) {
  const double start = seconds_now();
  for (int run = 1; run < kFewestRuns || (run < kMostRuns && seconds_now() - start < kSecondsOfRuns); ++run) {
    const Evidence again = inquiry.hold_against(first, inquiry.as_failed());
    if (std::ranges::none_of(again.differences, is_wrong) ||
        !inquiry.is_all_among(again, "varies from run to run"))
      continue;
    const std::string runs = fmt::format("two runs {} from the same inputs", where);
    if (is_only_reordered(again)) {
      if (!order_counts) return std::nullopt;
      return Explanation{Cause::kNondeterministic,
                         runs + " give the same elements, and only their order changes",
                         "if the order does not matter, say so with unordered = true in --rules"};
    }
    return Explanation{Cause::kNondeterministic, runs + " give different results",
                       "look for atomics whose order affects the result; if that is intended, loosen or "
                       "ignore those arguments with --rules"};
  }
  return std::nullopt;
}

}  // namespace

Suspicion suspect_variation(Inquiry& inquiry, bool order_counts) {
  if (!inquiry.failed_run().evidence.ran) return std::nullopt;
  return differs_from_itself(inquiry, inquiry.failed_run(), "on this device", order_counts);
}

Suspicion suspect_nondeterminism(Inquiry& inquiry) {
  const Evidence& failure = inquiry.failure;
  if (failure.ended_in_build() || failure.status() == Status::kTimeout || failure.fault() != Fault::kNone)
    return std::nullopt;
  Suspicion found = suspect_variation(inquiry, true);
  if (!found && inquiry.set_aside.empty() && inquiry.retry(inquiry.as_failed()).passed()) {
    found = {Cause::kNondeterministic,
             is_only_reordered(failure)
                 ? "it passes when run again, and only the order of the elements had changed"
                 : "it passes when run again from the same inputs",
             "look for atomics whose order affects the result; if that is intended, say so with --rules"};
  }
  // The expected result may be the one that varies.
  const Target* const other = inquiry.replayer.reference;
  if (!found && other != nullptr && failure.ran)
    found = differs_from_itself(inquiry, inquiry.save(inquiry.as_failed(), *other), "on the reference");
  if (!found) inquiry.ruled_out.emplace_back("nondeterminism");
  return found;
}

}  // namespace clc::replay
