#include "replay/verify/first_difference.hpp"

namespace clc::replay {

void find_first_difference(Replayer& replayer, const Workload& chain, Evidence& evidence) {
  const Variant& change = replayer.request.change;
  std::optional<ChainPoint>& first = evidence.chain.value().first_difference;
  const std::vector<ChainPoint> own = replayer.run(chain, {change}, Trace(), replayer.target).trace;
  const auto parts_from = [&](const Variant& variant, const Target& device, const char* how) {
    const std::vector<ChainPoint> other = replayer.run(chain, {variant}, Trace(), device).trace;
    const auto [point, counterpart] =
        std::ranges::mismatch(own, other, {}, &ChainPoint::state, &ChainPoint::state);
    if (point == own.end() || counterpart == other.end()) return false;
    if (!first) first = {point->launch, point->kernel, point->argument, how};
    return true;
  };
  if (parts_from(change, replayer.target, "it differs from run to run") &&
      !std::exchange(evidence.disagrees_with_itself, true))
    evidence.add(Unsteady{true});
  if (!first && replayer.reference != nullptr)
    parts_from(change, *replayer.reference, "its bits differ from those on the reference");
  if (!first && change != Variant()) parts_from({}, replayer.target, "its bits differ from the original's");
  if (const Target* home = replayer.captured_device(chain); !first && home != nullptr)
    parts_from({}, *home, "its bits differ from those on the captured device");
}

}  // namespace clc::replay
