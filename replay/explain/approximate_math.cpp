#include "common/base/text.hpp"
#include "replay/engine/approximations.hpp"
#include "replay/explain/suspects.hpp"
#include "replay/plan/minimize.hpp"

namespace clc::replay {
namespace {

using Names = std::vector<std::string>;

Explanation blame(const Names& approximations, Cure cure) {
  Names functions;
  Names others;
  for (const std::string& name : approximations)
    (approximate_functions_in(name).empty() ? others : functions).push_back(name);
  Names changes;
  if (!functions.empty()) changes.push_back("with precise functions for " + join(functions, ", "));
  if (!others.empty()) changes.push_back("without " + join(others, ", "));
  const char* const remedy =
      others.empty() ? "OpenCL leaves their accuracy to the driver; call the precise ones"
      : others == Names{kContraction}
          ? "OpenCL lets a driver fuse a * b + c; put #pragma OPENCL FP_CONTRACT OFF in the source"
          : "OpenCL lets the result differ by driver; build without";
  return {Cause::kApproximateMath,
          fmt::format("{} {}", cure == Cure::kHere ? "it passes" : "this device and the captured one agree",
                      join(changes, " and ")),
          fmt::format("{}, or allow the error with --rules (a plain replay suggests them)", remedy)};
}

}  // namespace

Suspicion suspect_approximate_math(Inquiry& inquiry) {
  if (inquiry.failure.status() != Status::kMismatch) return std::nullopt;
  if (inquiry.has_binary() && !inquiry.replayer.request.change.new_source) {
    inquiry.not_tried.emplace_back(
        "the program is a binary, so it cannot be rebuilt (capture with --reject-binaries)");
    return std::nullopt;
  }
  const auto without = [&](const Names& approximations) {
    Experiment experiment = inquiry.as_failed();
    experiment.variant.without = approximations;
    return experiment;
  };
  const Names functions = approximate_functions_in(inquiry.code());
  const Names options = fast_math_options_in(inquiry.code());
  Names all = functions;
  all.insert(all.end(), options.begin(), options.end());
  all.emplace_back(kContraction);

  Names& known = inquiry.history.approximations;
  std::vector<Names> guesses{known, functions, options, {kContraction}, all};
  std::erase(guesses, Names());
  for (const Cure how : {Cure::kHere, Cure::kBetweenDevices}) {
    const auto cures = [&](const Names& approximations) {
      return !approximations.empty() && inquiry.is_cured(without(approximations), how);
    };
    const auto guess = std::ranges::find_if(guesses, cures);
    if (guess == guesses.end()) continue;
    // Builds are kept, so for a kernel's later launches this takes only runs.
    known = minimized(*guess, cures);
    return blame(known, how);
  }
  const Evidence precise = inquiry.retry(without(all));
  if (is_one_of(precise.status(), {Status::kBuildFailed, Status::kSkipped})) {
    inquiry.not_tried.push_back("it could not be built with precise math: " + precise.reason());
  } else if (inquiry.home() == nullptr && !inquiry.replayer.request.changes_launches() &&
             inquiry.replayer.reference == nullptr) {
    inquiry.ruled_out.emplace_back("approximate math on this device");
  } else {
    inquiry.ruled_out.emplace_back("approximate math");
  }
  return std::nullopt;
}

}  // namespace clc::replay
