#include "replay/experiments/explain/suspects.hpp"

namespace clc::replay {

Finding suspect_optimizer(Inquiry& inquiry, const Inspection& inspection) {
  if (needs_foreign_binary(*inquiry.captured.program) && !inquiry.replayer.settings.change.new_source)
    return std::nullopt;
  Experiment unoptimized = inquiry.as_failed();
  unoptimized.variants[0].options += " -cl-opt-disable";
  const Cure cure = inquiry.cure_by(unoptimized);
  if (cure == Cure::kNone) {
    inquiry.ruled_out.emplace_back("the optimizer");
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
          : "it passes with -cl-opt-disable";
  if (inspection.all_clear.empty()) {
    inquiry.not_tried.push_back(evidence + ", but so may a kernel with a fault of its own");
    return std::nullopt;
  }
  const std::string devices =
      is_others ? fmt::format("--device {} --reference {} ", other->index, inquiry.replayer.target.index)
                : "";
  return Explanation{
      Cause::kOptimizer, evidence + ", and " + inspection.all_clear,
      fmt::format("{}shrink it for a bug report: {}--launches {} --reduce FOLDER",
                  inquiry.failure.ended_in_build ? "" : "unless it overflows a signed integer, ", devices,
                  inquiry.captured.launch.number)};
}

}  // namespace clc::replay
