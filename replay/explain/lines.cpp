#include "replay/explain/lines.hpp"

#include "common/base/one_of.hpp"
#include "replay/follow/parting.hpp"
#include "replay/trail/event_text.hpp"

namespace clc::replay {
namespace {

constexpr size_t kMostRangesTraced = 3;

Side side_on(const Target& device, const Variant& variant) {
  return {variant, &device, fmt::format("on device {}", device.index)};
}

// The run that gives the expected result, and is most like the failing one.
std::optional<Side> right_side(Inquiry& inquiry, Cause cause) {
  Replayer& replayer = inquiry.replayer;
  const Variant& change = replayer.request.change;
  if (replayer.reference != nullptr) return side_on(*replayer.reference, change);
  if (replayer.request.changes_launches() && !is_failure(inquiry.retry({}).status()))
    return Side{{}, &replayer.target, "in the original"};
  Experiment unoptimized = inquiry.as_failed();
  unoptimized.variant.options += " -cl-opt-disable";
  if (cause == Cause::kOptimizer && inquiry.retry(unoptimized).passed())
    return Side{unoptimized.variant, &replayer.target, "with -cl-opt-disable"};
  if (const Target* const home = inquiry.home()) return side_on(*home, {});
  for (const Target& device : replayer.engine.devices()) {
    if (&device != &replayer.target && !device.info.quirks().is_simulator &&
        replayer.run(inquiry.workload, {}, Verify{.looks_for_chance = false}, device).evidence.passed())
      return side_on(device, {});
  }
  return std::nullopt;
}

std::optional<Parting> parting_from(Inquiry& inquiry, const Side& right) {
  const Side own{inquiry.replayer.request.change, &inquiry.replayer.target};
  std::optional<Parting> best;
  size_t traced = 0;
  for (const RangeComparison& each : inquiry.failure.differences) {
    if (!is_wrong(each) || each.comparison.reordered || traced++ >= kMostRangesTraced) continue;
    std::optional<Parting> found =
        find_parting(inquiry.replayer, inquiry.workload.front(), {own, right}, first_wrong_in(each));
    if (found && found->is_certain) return found;
    if (!best) best = found;
  }
  return best;
}

// Halves the statements that have notes, for as long as the failure stays away.
probe::Statements fewest_to_hide(uint32_t count, const std::function<bool(probe::Statements)>& hides) {
  probe::Statements range{0, count};
  while (range.end - range.begin > 1) {
    const uint32_t middle = range.begin + (range.end - range.begin) / 2;
    if (hides({range.begin, middle})) {
      range.end = middle;
    } else if (hides({middle, range.end})) {
      range.begin = middle;
    } else {
      break;
    }
  }
  return range;
}

// Whether notes on one side make it agree with the other.
bool look_for_hiding(Inquiry& inquiry, const Side& noted,
                     const std::function<Evidence(const Experiment&)>& judge, Explanation& found) {
  const auto hides = [&](probe::Statements statements) {
    Experiment experiment = inquiry.as_failed();
    experiment.variant = noted.variant;
    experiment.variant.noted = statements;
    return judge(experiment).passed();
  };
  if (!hides({})) return false;
  const std::string subject = fmt::format("the difference goes away when the values are followed{}",
                                          noted.name.empty() ? "" : " " + noted.name);
  const std::vector<Trail> trails = trails_of(inquiry.replayer, inquiry.workload, noted, {});
  if (trails.empty() || trails[0].notes.empty() || hides({0, 0})) {
    found.evidence += fmt::format(
        "; {}, which points to the compiler; it does so already for the preprocessed source, with no value "
        "followed",
        subject);
    return true;
  }
  const std::vector<probe::Note>& notes = trails[0].notes;
  const probe::Statements range =
      fewest_to_hide(std::ranges::max(notes, {}, &probe::Note::statement).statement + 1, hides);
  std::vector<SourceLine> places;
  for (const probe::Note& note : notes) {
    if (range.begin <= note.statement && note.statement < range.end)
      places.push_back(place_of(trails[0], note));
  }
  found.evidence += fmt::format("; {}, which points to the compiler", subject);
  if (places.empty()) return true;
  if (range.end - range.begin > 1) {
    found.evidence += fmt::format("; that takes several statements, from {} to {}", places.front().brief(),
                                  places.back().brief());
  } else {
    found.hidden_by = places.back();
    found.evidence +=
        fmt::format("; it is enough to follow {} ({})", places.back().brief(), places.back().text);
  }
  return true;
}

}  // namespace

void look_for_line(Inquiry& inquiry, Explanation& found) try {
  const Replayer& replayer = inquiry.replayer;
  const bool is_sound = is_one_of(
      found.cause, {Cause::kUnknown, Cause::kOptimizer, Cause::kApproximateMath, Cause::kWorkGroupSize});
  // A fault of the captured kernel has its line already. One of an edit may show far from the line that was
  // edited.
  if (inquiry.workload.is_chain || inquiry.failure.status() != Status::kMismatch ||
      replayer.target.info.quirks().is_simulator ||
      std::ranges::none_of(inquiry.failure.differences, is_wrong) ||
      !(is_sound || replayer.request.change.changes_program()))
    return;
  const std::optional<Side> right = right_side(inquiry, found.cause);
  if (right) found.parting = parting_from(inquiry, *right);
  if (found.parting && !found.parting->is_certain && !is_sound) found.parting.reset();
  if ((found.parting && found.parting->is_certain) ||
      !is_one_of(found.cause, {Cause::kUnknown, Cause::kOptimizer}))
    return;

  bool is_hidden = look_for_hiding(
      inquiry, {replayer.request.change, &replayer.target},
      [&](const Experiment& noted) { return inquiry.retry(noted); }, found);
  if (!is_hidden && right && right->device != &replayer.target) {
    // The expected result may be the wrong one.
    const SavedRun here = inquiry.failed_run();
    const Verify job{.expected = here.folder->path(), .origin = replayer.target.info.record};
    is_hidden = look_for_hiding(
        inquiry, *right,
        [&](const Experiment& noted) {
          return inquiry.replayer.run(inquiry.workload, noted, job, *right->device).evidence;
        },
        found);
  }
  if (is_hidden) found.parting.reset();
  if (!is_hidden && !right)
    found.evidence += "; finding the line needs a device that gives the expected result";
} catch (const Error& error) {
  found.evidence += fmt::format("; its values could not be followed: {}", error.what());
}

}  // namespace clc::replay
