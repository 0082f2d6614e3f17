#include "replay/sanitize/faults.hpp"

#include "replay/explain/suspects.hpp"

namespace clc::replay {
namespace {

// A driver that gets the kernel wrong may get the probed one wrong too, so any other will do.
const Sanitizing& faults_on_some_device(Inquiry& inquiry) {
  Replayer& replayer = inquiry.replayer;
  const Variant& variant = replayer.request.change;
  const Sanitizing& here = find_faults(replayer, inquiry.workload, variant);
  if (here.row.unchecked.empty() || !here.faults().empty()) return here;
  for (const Target& device : replayer.engine.devices()) {
    if (&device == &replayer.target || device.info.quirks().is_simulator) continue;
    const Sanitizing& there = find_faults(replayer, inquiry.workload, variant, {&device});
    if (there.row.unchecked.empty()) return there;
  }
  return here;
}

// Two stores to one place decide only what is there.
bool is_beside_the_failure(const Inquiry& inquiry, const Finding& finding) {
  const Evidence& failure = inquiry.failure;
  return finding.is_between_stores && !inquiry.workload.is_chain && failure.status() == Status::kMismatch &&
         !is_wrong_in(failure, finding.variable);
}

Cause cause_of(Fault fault) {
  return fault == Fault::kRace            ? Cause::kRace
         : fault == Fault::kUninitialized ? Cause::kUninitialized
                                          : Cause::kBadAccess;
}

}  // namespace

Explanation explanation_of(const Finding& finding) {
  constexpr std::array kCauses{Cause::kDivergence, Cause::kBadAccess, Cause::kRace, Cause::kUninitialized,
                               Cause::kOverflow};
  std::string lines = finding.place.text;
  if (finding.kind == FindingKind::kRace && finding.other.value().text != lines)
    lines += " ... " + finding.other.value().text;
  return {
      kCauses.at(static_cast<size_t>(finding.stray_address != 0 ? FindingKind::kBadAccess : finding.kind)),
      fmt::format("{}: {} ({})", finding.place.brief(), finding.message, lines), finding.advice};
}

Inspection inspect_for_faults(Inquiry& inquiry) {
  if (inquiry.failure.ended_in_build())
    return {std::nullopt, "without it, the driver fails before the kernel runs"};
  const Sanitizing& found = faults_on_some_device(inquiry);
  Inspection inspection;
  std::vector<Finding> faults = found.findings;
  std::erase_if(faults, [](const Finding& each) { return each.is_advice; });
  std::ranges::stable_sort(faults, {}, &Finding::kind);
  // A fault that a rule allows is still a cause.
  for (const Finding& finding : faults) {
    if (is_beside_the_failure(inquiry, finding)) {
      inquiry.not_tried.push_back("the kernel has a race, though not in the memory that is wrong: " +
                                  finding.brief());
    } else if (Suspicion& place =
                   finding.kind == FindingKind::kOverflow ? inspection.overflow : inspection.finding;
               !place) {
      place = explanation_of(finding);
    }
  }
  for (const Finding& copy : found.copies) {
    if (!inspection.finding && is_wrong_in(inquiry.failure, copy.variable))
      inspection.finding = explanation_of(copy);
  }
  if (!inspection.finding && inquiry.failure.fault() != Fault::kNone)
    inspection.finding = {cause_of(inquiry.failure.fault()), inquiry.failure.reason(), "fix that line"};

  if (!found.row.unchecked.empty()) {
    inquiry.not_tried.push_back("it could not be checked for faults: " + found.row.unchecked.front().reason);
  } else if (faults.empty()) {
    constexpr const char* kFaults = "bad access, race, divergence, uninitialised value or overflow";
    inquiry.ruled_out.push_back(fmt::format("a {}", kFaults));
    inspection.all_clear = fmt::format("the sanitizer finds no {}", kFaults);
  }
  return inspection;
}

}  // namespace clc::replay
