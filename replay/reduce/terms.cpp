#include "replay/reduce/terms.hpp"

#include "common/base/text.hpp"

#include "replay/reduce/steps.hpp"
#include "replay/sanitize/faults.hpp"

namespace clc::replay {
namespace {

constexpr double kQuickCheckSeconds = 10;
// Oclgrind keeps about 50 bytes for each byte in which it looks for races.
constexpr uint64_t kMostBytesForChecker = 64 << 20;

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

[[noreturn]] void refuse_own_fault(const std::string& fault) {
  fail(
      "the kernel has a fault of its own, which must be fixed before a driver can be blamed; {}; --sanitize "
      "--reduce keeps that fault instead",
      fault);
}

// Sets the strictest checks that the launch passes on Oclgrind, or none. Returns the fault that it finds, if
// any.
Evidence choose_checks(Engine& engine, const Specimen& specimen, Terms& terms) {
  if (engine.checker() == nullptr || specimen.data_bytes() > kMostBytesForChecker) return {};
  Checks checks{true, true, strict_options(""), true};
  const auto check = [&] {
    terms.checks = checks;
    terms.checker_seconds = kQuickCheckSeconds;
    return SpecimenRuns(engine, terms, specimen).on_checker();
  };
  Evidence evidence = check();
  if (evidence.status() == Status::kBuildFailed) {
    checks.compiler_options = strict_options(evidence.log);
    evidence = check();
  }
  // That check knows few functions, and takes copied padding for a fault.
  if (!evidence.passed() && evidence.status() != Status::kTimeout &&
      is_one_of(evidence.fault(), {Fault::kNone, Fault::kUninitialized})) {
    checks.uninitialized = false;
    evidence = check();
  }
  if (!evidence.passed()) terms.checks.reset();
  return evidence;
}

// The launch has a finding, and no device need get it right.
StartingPoint terms_for_finding(Engine& engine, const ReductionOrder& order, const Specimen& specimen) {
  Replayer& replayer = order.replayer;
  StartingPoint start{{.suspect = replayer.target,
                       .reference = replayer.target,
                       .timeout = replayer.request.timeout,
                       .interrupted = &order.interrupted,
                       .drivers_cache = order.drivers_cache,
                       .findings = order.findings,
                       .can_be_sanitized = true},
                      {specimen}};
  for (const Stretch& each : replayer.write_history(*order.launch.process).before(order.launch)) {
    if (each.begin == 0 && each.end == order.launch.process->memory.at(each.allocation).size)
      start.terms.unwritten.insert(each.allocation);
  }
  const double began = seconds_now();
  std::optional<Witness> witness = examine(engine, start.terms, specimen);
  if (!witness) fail("launch {} does not have that finding when it runs alone", order.launch.launch->number);
  // Many candidates loop for ever.
  if (!start.terms.timeout) start.terms.timeout = 1 + 2 * (seconds_now() - began);
  start.witness = std::move(*witness);
  return start;
}

}  // namespace

StartingPoint find_terms(Engine& engine, const ReductionOrder& order, const CapturedLaunch& captured) {
  const Specimen specimen(order.replayer.capture, captured);
  // A note, since the cuts may leave none of those bytes.
  for (const std::string& line : specimen.blanks.lines()) order.replayer.listener.note(line);
  if (!order.findings.empty()) return terms_for_finding(engine, order, specimen);

  const Target& reference =
      order.replayer.reference != nullptr ? *order.replayer.reference : device_that_passes(engine, order);
  StartingPoint start{{order.replayer.target, reference, &reference == engine.checker(),
                       rules_by_name(order.replayer.request.rules, captured), order.replayer.request.timeout,
                       &order.interrupted, order.drivers_cache},
                      {specimen}};
  Terms& terms = start.terms;
  if (order.failure.fault() != Fault::kNone) refuse_own_fault(order.failure.reason());
  terms.checker_seconds = default_timeout(order.launch, reference);
  SpecimenRuns runs(engine, terms, specimen);
  const Evidence right = runs.on_reference();
  if (!right.passed()) fail("the reference, {}, gives no result: {}", reference.info.name, right.reason());
  // A kernel that hangs would take the whole default for each step.
  if (!terms.timeout) terms.timeout = 5 + 50e-9 * right.run_ns;
  terms.failure = runs.suspect_against_reference();
  if (!is_failure(terms.failure.status()))
    fail("launch {} no longer fails when compared with {}; try --explain", captured.launch.number,
         reference.info.name);

  const Sanitizing& sanitized = find_faults(order.replayer, order.launch, {},
                                            {reference.info.quirks().is_simulator ? nullptr : &reference});
  if (!sanitized.faults().empty()) refuse_own_fault(sanitized.faults().front().brief());
  terms.can_be_sanitized =
      sanitized.row.checked > 0 && sanitized.findings.empty() && !terms.is_reference_the_checker;
  const Evidence checked = choose_checks(engine, without_unreachable(specimen), terms);
  if (checked.fault() != Fault::kNone && sanitized.findings.empty()) refuse_own_fault(checked.reason());
  if (!terms.is_checked()) {
    start.remarks.insert(
        "it could not be checked for faults, so only unreachable code and data were removed: " +
        (!sanitized.row.unchecked.empty() ? sanitized.row.unchecked.front().reason
         : !sanitized.findings.empty()    ? "a rule allows its " + sanitized.findings.front().brief()
                                          : checked.reason()));
  }
  terms.checker_agrees = terms.checks.has_value();
  std::optional<Witness> witness = examine(engine, terms, specimen);
  // Oclgrind's approximate functions need not be the reference's.
  if (!witness && std::exchange(terms.checker_agrees, false)) witness = examine(engine, terms, specimen);
  if (!witness) fail("launch {} does not fail in the same way twice; try --explain", captured.launch.number);
  start.witness = std::move(*witness);
  return start;
}

void add_second_opinion(Shrinker& shrinker) {
  if (shrinker.terms.checks || !shrinker.terms.findings.empty() || shrinker.must_stop()) return;
  Terms both = shrinker.terms;
  const Evidence checked = choose_checks(shrinker.engine, shrinker.specimen(), both);
  if (checked.fault() != Fault::kNone)
    fail("with less work, Oclgrind finds a fault, which may be the kernel's own; {}", checked.reason());
  if (!both.checks) return;
  SpecimenRuns runs(shrinker.engine, both, shrinker.specimen());
  both.checker_agrees = runs.on_checker().passed() && runs.reference_against_checker().passed();
  shrinker.terms = both;
  shrinker.expect_checker_to_take(checked.run_ns * 1e-9);
}

}  // namespace clc::replay
