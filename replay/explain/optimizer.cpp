#include "replay/explain/suspects.hpp"

#include "launch/argument_text.hpp"

namespace clc::replay {
namespace {

// The optimiser is ruled out only if each wrong argument is wrong without it too.
void note_what_stays_wrong(Inquiry& inquiry, const Evidence& unoptimized) {
  const auto is_put_right = [&](const RangeComparison& each) {
    return is_wrong(each) && !is_wrong_in(unoptimized, each.name);
  };
  const auto put_right = std::ranges::find_if(inquiry.failure.differences, is_put_right);
  if (unoptimized.status() != Status::kMismatch || put_right == inquiry.failure.differences.end()) {
    inquiry.ruled_out.emplace_back("the optimizer");
    return;
  }
  inquiry.not_tried.push_back(fmt::format("with -cl-opt-disable, {} is right, but {} is not",
                                          argument_text(put_right->name), first_difference(unoptimized)));
}

// What the kernel then computes has no bearing on why its build failed.
Cure cure_of_build(Inquiry& inquiry, const Experiment& unoptimized) {
  constexpr int kBuilds = 2;  // once may be luck
  for (int build = 0; build < kBuilds; ++build) {
    if (inquiry.replayer.run(inquiry.workload, unoptimized, Verify(), inquiry.replayer.target)
            .evidence.ended_in_build())
      return Cure::kNone;
  }
  return Cure::kHere;
}

}  // namespace

Suspicion suspect_optimizer(Inquiry& inquiry, const Inspection& inspection) {
  if (inquiry.has_binary() && !inquiry.replayer.request.change.new_source) return std::nullopt;
  Experiment unoptimized = inquiry.as_failed();
  unoptimized.variant.options += " -cl-opt-disable";
  const bool is_of_build = inquiry.failure.ended_in_build();
  const Cure cure = is_of_build ? cure_of_build(inquiry, unoptimized) : inquiry.cure_by(unoptimized);
  if (cure == Cure::kNone) {
    note_what_stays_wrong(inquiry, inquiry.retry(unoptimized));
    return std::nullopt;
  }
  // Where two devices had the option, the one whose result it changes is at fault.
  const Target* const other = cure == Cure::kBetweenDevices ? inquiry.home() : inquiry.replayer.reference;
  const bool is_others = other != nullptr && inquiry.hold_against(inquiry.failed_run(), unoptimized).passed();
  const std::string evidence =
      is_others
          ? fmt::format(
                "the expected result is the wrong one: with -cl-opt-disable, device {} agrees with this one",
                other->index)
          : fmt::format("it {} with -cl-opt-disable", is_of_build ? "builds" : "passes");
  if (inspection.overflow)
    return Explanation{Cause::kOverflow, inspection.overflow->evidence + "; " + evidence,
                       inspection.overflow->next_step};
  if (inspection.all_clear.empty()) {
    inquiry.not_tried.push_back(evidence + ", but so may a kernel with a fault of its own");
    return std::nullopt;
  }
  const Replayer& replayer = inquiry.replayer;
  const std::string command = is_others ? inquiry.how_to_shrink(*other, &replayer.target)
                                        : inquiry.how_to_shrink(replayer.target, replayer.reference);
  return Explanation{Cause::kOptimizer, evidence + ", and " + inspection.all_clear,
                     "shrink it for a bug report: " + command};
}

}  // namespace clc::replay
