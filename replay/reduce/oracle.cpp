#include "replay/reduce/oracle.hpp"

#include <algorithm>

#include "replay/engine/result_files.hpp"

namespace clc::replay {
namespace {

constexpr const char* kOfChecker = "checker";
constexpr const char* kOfReference = "reference";
constexpr const char* kOfSuspect = "suspect";

bool is_far_off(const Evidence& evidence) {
  return std::ranges::any_of(evidence.differences, [](const RangeComparison& each) {
    return each.comparison.mismatching > 0 && each.comparison.far_off > 0;
  });
}

bool fails_alike(const Evidence& first, const Evidence& now) {
  if (now.status() != first.status()) return false;
  if (const auto* build = std::get_if<BuildFailure>(&now.ending))
    return build->without_place() == std::get<BuildFailure>(first.ending).without_place();
  if (now.was_aborted()) return now.ending == first.ending;
  // An error that shrinks to nothing, or begins to come and go, is another fault.
  return (is_far_off(now) || !is_far_off(first)) &&
         (first.disagrees_with_itself || !now.disagrees_with_itself);
}

std::optional<Witness> with_same_finding(SpecimenRuns& runs, const Terms& terms, Specimen specimen) {
  // The advice tells apart the faults of one kind.
  const auto nature = [](const Finding& each) { return std::tie(each.kind, each.variable, each.advice); };
  const std::vector<Finding> findings = runs.findings_on(terms.suspect).value_or(std::vector<Finding>());
  const auto is_known = [&](const Finding& each) {
    return std::ranges::count(terms.findings, nature(each), nature) > 0;
  };
  const auto kept = std::ranges::find(findings, nature(terms.findings.front()), nature);
  if (kept == findings.end() || !std::ranges::all_of(findings, is_known)) return std::nullopt;
  return Witness{std::move(specimen), Evidence().add(KeptFault{*kept})};
}

}  // namespace

SpecimenRuns::SpecimenRuns(Engine& engine, const Terms& terms, const Specimen& specimen)
    : engine_(engine), terms_(terms), regions_(specimen.regions.size()) {
  specimen.write_capture(scratch_.path() / "capture");
  capture_.emplace(scratch_.path() / "capture");
}

Observation SpecimenRuns::observe(const Job& job, const Target& device) {
  if (*terms_.interrupted) return {{Lack{"it was interrupted"}}};
  Experiment experiment{.rules = terms_.rules, .drivers_cache = terms_.drivers_cache};
  if (device.info.quirks().prints_faults) {
    experiment.checks = terms_.checks;
    experiment.timeout = terms_.checker_seconds;
  } else {
    experiment.timeout = terms_.timeout;
  }
  return engine_.run(*capture_, capture_->find_launch(0, 0), experiment, job, device);
}

std::optional<std::vector<Finding>> SpecimenRuns::findings_on(const Target& device) {
  Probe job;
  for (const format::Id id : terms_.unwritten) job.unwritten.push_back({id});
  const std::optional<Sanitizing> found = observe(job, device).sanitizing;
  return found && found->row.checked > 0 ? std::optional(found->findings) : std::nullopt;
}

Evidence SpecimenRuns::save(const Target& device, const char* name) {
  fs::create_directory(scratch_.path() / name);
  return run(Keep{scratch_.path() / name}, device);
}

const Target& SpecimenRuns::reference() const {
  return terms_.is_reference_the_checker ? *engine_.checker() : terms_.reference;
}

Evidence SpecimenRuns::on_checker() { return save(*engine_.checker(), kOfChecker); }
Evidence SpecimenRuns::on_reference() { return save(reference(), kOfReference); }
Evidence SpecimenRuns::on_suspect() { return save(terms_.suspect, kOfSuspect); }

bool SpecimenRuns::suspect_equals_checker() const {
  for (size_t region = 0; region < regions_; ++region) {
    if (read_file(hashes_file(scratch_.path() / kOfChecker, region)) !=
        read_file(hashes_file(scratch_.path() / kOfSuspect, region)))
      return false;
  }
  return true;
}

Evidence SpecimenRuns::reference_against_checker() {
  return run(Verify{scratch_.path() / kOfChecker}, reference());
}

Evidence SpecimenRuns::suspect_against_reference() {
  return run(Verify{.expected = scratch_.path() / kOfReference, .origin = reference().info.record},
             terms_.suspect);
}

std::vector<Specimen::Bytes> SpecimenRuns::reference_result() const {
  std::vector<Specimen::Bytes> result(regions_);
  for (size_t region = 0; region < regions_; ++region)
    result[region] =
        std::make_shared<std::string>(read_file(region_file(scratch_.path() / kOfReference, region)));
  return result;
}

// The cheapest way to say no comes first.
std::optional<Witness> examine(Engine& engine, const Terms& terms, Specimen specimen) {
  for (Specimen::Region& region : specimen.regions) region.after = nullptr;
  SpecimenRuns runs(engine, terms, specimen);
  if (!terms.findings.empty()) return with_same_finding(runs, terms, std::move(specimen));
  const Evidence checked = terms.checks ? runs.on_checker() : Evidence();
  if (!checked.passed()) return std::nullopt;
  const bool has_second_opinion = terms.checks && terms.checker_agrees;
  Evidence failure = runs.on_suspect();
  const bool is_mismatch = terms.failure.status() == Status::kMismatch;
  if (is_mismatch ? !failure.passed() || (has_second_opinion && runs.suspect_equals_checker())
                  : !fails_alike(terms.failure, failure))
    return std::nullopt;
  if (!runs.on_reference().passed()) return std::nullopt;
  if (has_second_opinion && !specimen.regions.empty() && !runs.reference_against_checker().passed())
    return std::nullopt;
  if (is_mismatch) failure = runs.suspect_against_reference();
  if (!fails_alike(terms.failure, failure)) return std::nullopt;
  if (!terms.checks && terms.can_be_sanitized) {
    const std::optional<std::vector<Finding>> findings = runs.findings_on(terms.reference);
    if (!findings || !findings->empty()) return std::nullopt;
  }

  const std::vector<Specimen::Bytes> result = runs.reference_result();
  for (size_t region = 0; region < result.size(); ++region) specimen.regions[region].after = result[region];
  return Witness{std::move(specimen), std::move(failure), checked.run_ns * 1e-9};
}

}  // namespace clc::replay
