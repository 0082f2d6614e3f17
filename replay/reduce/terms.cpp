#include "replay/reduce/terms.hpp"

#include "common/base/text.hpp"
#include "replay/plan/checker.hpp"
#include "replay/reduce/steps.hpp"

namespace clc::replay {
namespace {

constexpr double kQuickCheckSeconds = 5;
constexpr double kSlowCheckSeconds = 60;

// Undefined behaviour that a run need not show, and what C has long allowed and newer compilers refuse.
constexpr const char* kWarningsToRefuse =
    "return-type uninitialized unsequenced division-by-zero array-bounds implicit-int "
    "implicit-function-declaration int-conversion pointer-to-int-cast incompatible-pointer-types "
    "integer-overflow null-dereference";

// Less those that a build log has, since the launch as captured must pass.
std::string strict_options(const std::string& log) {
  std::string options;
  for (const std::string& warning : split(kWarningsToRefuse, ' ')) {
    if (log.find("-W" + warning) == std::string::npos) options += " -Werror=" + warning;
  }
  return options;
}

// Parameters are dropped along the way, so an index would come to mean another.
Rules rules_by_name(Rules rules, const CapturedLaunch& captured) {
  for (Rule& rule : rules.rules) {
    if (rule.index && *rule.index < captured.arguments.size())
      rule.argument = captured.arguments[*std::exchange(rule.index, std::nullopt)].name;
  }
  return rules;
}

// The captured device first, and the checker last.
const Target& device_that_passes(Engine& engine, const ReductionOrder& order) {
  const LaunchRef launch = order.launch;
  std::vector<const Target*> devices{
      &nearest_device(engine.devices(), launch.process->device_of(*launch.launch))};
  for (const Target& device : engine.devices()) devices.push_back(&device);
  devices.push_back(engine.checker());
  for (const Target* device : devices) {
    if (device == nullptr || device == &order.replayer.target) continue;
    const Evidence evidence = order.replayer.run(launch, {}, Verify(), *device).evidence;
    if (evidence.passed() || (evidence.ran && !launch.launch->snapshot->outputs)) return *device;
  }
  fail(
      "launch {} passes on no device here, so nothing can say what is right; try --explain, or name a "
      "--reference",
      launch.launch->number);
}

void refuse_own_fault(const Evidence& checked) {
  if (checked.fault() != Fault::kNone)
    fail("the kernel has a fault of its own, which must be mended before a driver can be blamed; {}",
         checked.reason());
}

// Sets the strictest checks that the launch passes.
void choose_checks(Engine& engine, const Specimen& specimen, bool sees_races, double deadline,
                   StartingPoint& start) {
  Terms& terms = start.terms;
  Checks checks{sees_races, true, false, strict_options(""), true};
  const auto check = [&](double seconds) {
    terms.checks = checks;
    terms.checker_seconds = std::clamp(deadline - seconds_now(), kQuickCheckSeconds, seconds);
    return SpecimenRuns(engine, terms, specimen).on_checker();
  };
  Evidence evidence = check(3 * kQuickCheckSeconds);
  if (evidence.status() == Status::kBuildFailed) {
    checks.compiler_options = strict_options(evidence.log);
    evidence = check(3 * kQuickCheckSeconds);
  }
  checks.only_outer_groups = evidence.status() == Status::kTimeout;
  if (checks.only_outer_groups) evidence = check(kSlowCheckSeconds);
  std::string undefined_value;
  // That check is slow, knows few functions, and takes copied padding for a fault.
  if (!evidence.passed() && is_one_of(evidence.fault(), {Fault::kNone, Fault::kUninitialized})) {
    undefined_value = evidence.reason();
    checks.uninitialized = false;
    evidence = check(kSlowCheckSeconds);
  }
  refuse_own_fault(evidence);
  if (!evidence.passed()) {
    start.remarks.insert("Oclgrind could not check it, so it has lost only what it cannot reach: " +
                         evidence.reason());
    return terms.checks.reset();
  }
  if (!sees_races) start.remarks.emplace("its memory was too large for Oclgrind to look for races");
  if (!checks.uninitialized)
    start.remarks.insert("uninitialised values were not looked for, since the launch as captured gives: " +
                         undefined_value);
}

}  // namespace

StartingPoint find_terms(Engine& engine, const ReductionOrder& order, const CapturedLaunch& captured) {
  const double deadline = seconds_now() + order.study.time_limit;
  const Target& reference =
      order.replayer.reference != nullptr ? *order.replayer.reference : device_that_passes(engine, order);
  const Specimen specimen(order.replayer.capture, captured);
  StartingPoint start{{order.replayer.target, reference, &reference == engine.checker(),
                       rules_by_name(order.replayer.request.rules, captured), order.replayer.request.timeout,
                       &order.interrupted, order.drivers_cache},
                      {specimen}};
  // A note, since the cuts may leave none of those bytes.
  for (const std::string& line : specimen.blanks.lines()) order.replayer.listener.note(line);
  Terms& terms = start.terms;
  refuse_own_fault(order.failure);
  terms.checker_seconds = default_timeout(order.launch, reference);
  SpecimenRuns runs(engine, terms, specimen);
  const Evidence right = runs.on_reference();
  if (!right.passed()) fail("the reference, {}, gives no result: {}", reference.info.name, right.reason());
  // A kernel that hangs would take the whole default for each step.
  if (!terms.timeout) terms.timeout = 5 + 50e-9 * right.run_ns;
  terms.failure = runs.suspect_against_reference();
  if (!is_failure(terms.failure.status()))
    fail("launch {} no longer fails when held against {}; try --explain", captured.launch.number,
         reference.info.name);

  if (engine.checker() != nullptr) {
    choose_checks(engine, without_unreachable(specimen), is_small_enough_for_races(order.launch), deadline,
                  start);
  } else {
    start.remarks.emplace(
        "Oclgrind (Debian's oclgrind) is not installed, so it has lost only what it cannot reach");
  }
  terms.checker_agrees = terms.is_checked_whole();
  std::optional<Witness> witness = examine(engine, terms, specimen);
  // Oclgrind's approximate functions need not be the reference's.
  if (!witness && std::exchange(terms.checker_agrees, false)) witness = examine(engine, terms, specimen);
  if (!witness) fail("launch {} does not fail in the same way twice; try --explain", captured.launch.number);
  start.witness = std::move(*witness);
  return start;
}

void check_whole_launch(Shrinker& shrinker) {
  if (!shrinker.terms.checks || shrinker.terms.is_checked_whole() || shrinker.must_stop()) return;
  Terms whole = shrinker.terms;
  whole.checks->only_outer_groups = false;
  whole.checker_seconds = std::min(kSlowCheckSeconds, shrinker.seconds_left());
  SpecimenRuns runs(shrinker.engine, whole, shrinker.specimen());
  const Evidence checked = runs.on_checker();
  if (checked.fault() != Fault::kNone)
    fail("with less work, Oclgrind finds a fault, which may be the kernel's own; {}", checked.reason());
  if (!checked.passed()) return;
  whole.checker_agrees = runs.reference_against_checker().passed();
  shrinker.terms = whole;
  shrinker.expect_checker_to_take(checked.run_ns * 1e-9);
}

}  // namespace clc::replay
