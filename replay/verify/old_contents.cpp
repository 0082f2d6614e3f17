#include "replay/verify/old_contents.hpp"

namespace clc::replay {
namespace {

// As floats these are a NaN, and nearly the largest of either sign. A product with zero shows only the first,
// and a maximum or a minimum only one of the others.
constexpr uint8_t kFillOfNans = 0xff;
constexpr uint8_t kHighFill = 0x7f;
constexpr uint8_t kLowFill = 0xfe;
// Beside twenty times a version's own time. Other contents may make a loop endless.
constexpr double kSecondsOnOtherContents = 5;

using Overwritten = Replayer::Overwritten;

// Null if the original does not run here.
std::shared_ptr<const Overwritten> overwritten_by_original(Replayer& replayer, LaunchRef launch,
                                                           const Variant& variant) {
  const std::vector<Variant> originals = replayer.originals_of(launch, variant);
  if (const auto& known = replayer.overwritten;
      known && known->launch == launch.launch && std::ranges::count(originals, known->original) > 0)
    return known;
  std::set<size_t>& fatal = replayer.lessons[kernel_id(launch)].fatal_ranges;
  const double patience = replayer.request.timeout.value_or(default_timeout(launch, replayer.target));
  for (const Variant& original : originals) {
    const auto found = std::make_shared<Overwritten>();
    Observation seen;
    do {
      seen = replayer.run(launch, {.variant = original, .timeout = kSecondsOnOtherContents},
                          FindOverwritten{found->masks.path(), fatal, patience}, replayer.target);
      // Any other end shows that the original reads the range.
      const auto* const death = std::get_if<Death>(&seen.evidence.ending);
      if (seen.culprit > 0 &&
          (seen.evidence.status() == Status::kSkipped || (death != nullptr && death->cause == "SIGKILL"))) {
        replayer.listener.note(fmt::format("an argument of {} was tried only with its captured contents: {}",
                                           display_name(kernel_id(launch).first), seen.evidence.reason()));
      }
    } while (!seen.evidence.ran && seen.culprit > 0 && fatal.insert(seen.culprit - 1).second);
    if (!seen.evidence.ran) continue;
    found->launch = launch.launch;
    found->original = original;
    found->ranges.insert(seen.overwritten.begin(), seen.overwritten.end());
    found->run_ns = seen.evidence.run_ns;
    return replayer.overwritten = found;
  }
  return nullptr;
}

// One version of a launch, held against what it gives on the captured memory.
class Version {
 public:
  Version(Replayer& replayer, LaunchRef launch, const Variant& variant, const Overwritten& overwritten,
          double run_ns, bool gives_captured_result)
      : replayer_(replayer), launch_(launch), variant_(variant), overwritten_(overwritten), run_ns_(run_ns) {
    if (gives_captured_result) return;
    expected_ = own_result_.emplace().path();
    has_result_ = replayer.run(launch, {variant}, Keep{expected_}, replayer.target).evidence.ran;
  }

  Evidence with_fill(std::vector<size_t> ranges, uint8_t fill, bool looks_for_chance = false) const {
    if (!has_result_) return {Lack{"it gave no result"}};
    const double seconds = kSecondsOnOtherContents + 20e-9 * run_ns_;
    const Experiment experiment{.variant = variant_,
                                .timeout = ranges.empty() ? std::nullopt : std::optional(seconds),
                                .memory = {.prefill = {overwritten_.masks.path(), std::move(ranges), fill}}};
    const Verify job{.expected = expected_, .looks_for_chance = looks_for_chance};
    return replayer_.run(launch_, experiment, job, replayer_.target).evidence;
  }

 private:
  Replayer& replayer_;
  const LaunchRef launch_;
  const Variant& variant_;
  const Overwritten& overwritten_;
  const double run_ns_;
  std::optional<ScratchFolder> own_result_;
  fs::path expected_;
  bool has_result_ = true;
};

// The search may have been wrong about a range, so a failure counts only where the original does not mind.
std::optional<Evidence> blame_one_range(Replayer& replayer, LaunchRef launch, const Version& edit,
                                        const Overwritten& overwritten, uint8_t fill,
                                        std::vector<size_t>& ranges) {
  const Version original(replayer, launch, overwritten.original, overwritten, overwritten.run_ns, false);
  for (const size_t range : std::vector(ranges)) {
    const auto original_passes = [&](uint8_t byte) { return original.with_fill({range}, byte).passed(); };
    if (!original_passes(kHighFill) || !original_passes(kLowFill)) {
      std::erase(ranges, range);
      continue;
    }
    if (fill == kFillOfNans && !original_passes(fill)) continue;
    Evidence failure = edit.with_fill({range}, fill, true);
    if (!is_failure(failure.status()) || failure.disagrees_with_itself || !edit.with_fill({}, 0).passed())
      continue;
    for (RangeComparison& difference : failure.differences) difference.rule.reset();
    return failure.add(UsesOldContents{overwritten.ranges.at(range), fill});
  }
  return std::nullopt;
}

}  // namespace

std::optional<Evidence> use_of_old_contents(Replayer& replayer, const Workload& workload, Samples& samples,
                                            const Variant& variant, double run_ns) {
  const auto note_gap = [&] {
    replayer.listener.note(
        fmt::format("the original does not run on device {}, so the change was tried only on the captured "
                    "contents of its "
                    "outputs",
                    replayer.target.index));
  };
  if (samples.launches.empty()) note_gap();
  Replayer& of_samples = samples.replayer();
  for (const LaunchRef launch : samples.launches) {
    const std::shared_ptr<const Overwritten> overwritten =
        overwritten_by_original(of_samples, launch, variant);
    if (!overwritten) note_gap();
    if (!overwritten || overwritten->ranges.empty()) continue;
    const Version edit(of_samples, launch, variant, *overwritten, run_ns, of_samples.judges_by_capture());
    // An edit of several kernels may change what they hand to each other.
    if (workload.is_chain && !edit.with_fill({}, 0).passed()) continue;
    std::vector<size_t> ranges;
    for (const auto& [range, name] : overwritten->ranges) ranges.push_back(range);
    for (const uint8_t fill : {kHighFill, kLowFill, kFillOfNans}) {
      if (ranges.empty() || !is_failure(edit.with_fill(ranges, fill).status())) continue;
      std::optional<Evidence> failure = blame_one_range(of_samples, launch, edit, *overwritten, fill, ranges);
      if (failure && workload.is_chain)
        failure->add(InLaunch{launch.launch->number, kernel_id(launch).first});
      if (failure) return failure;
    }
    replayer.lessons[kernel_id(launch)].has_shown_stores |= !ranges.empty();
  }
  return std::nullopt;
}

}  // namespace clc::replay
