#include "replay/engine/evidence.hpp"

#include "common/base/overloaded.hpp"
#include "common/opencl/cl_names.hpp"
#include "launch/argument_text.hpp"

namespace clc::replay {
namespace {

const char* while_in(Stage stage) {
  return stage == Stage::kBuilding    ? "while building the program"
         : stage == Stage::kPreparing ? "while transferring the launch's memory"
                                      : "while the kernel ran";
}

Status status_of_comparison(const Evidence& evidence) {
  if (std::ranges::any_of(evidence.differences, is_wrong)) return Status::kMismatch;
  return evidence.inexact > 0 || !evidence.ruled_out.empty() ? Status::kClose : Status::kExact;
}

std::string text_of_comparison(const Evidence& evidence) {
  const bool is_mismatch = std::ranges::any_of(evidence.differences, is_wrong);
  if (const auto& chain = evidence.chain; chain && is_mismatch) {
    return fmt::format("{} of {} and {} of {} at the end differ", chain->wrong_read_backs,
                       count_of(chain->read_backs, "read-back"), chain->wrong_finals,
                       count_of(chain->finals, "buffer"));
  }
  if (evidence.chain && evidence.inexact > 0) return count_of(evidence.inexact, "check") + " within rounding";
  std::vector<std::string> parts;
  for (const RangeComparison& each : evidence.differences) {
    if (is_wrong(each) == is_mismatch) parts.push_back(describe_range(each));
  }
  if (!is_mismatch && !evidence.ruled_out.empty())
    parts.push_back("a rule ignores " + join(evidence.ruled_out, ", "));
  return join(parts, "; ");
}

bool bears_on(Bearing::On on, Status status) {
  switch (on) {
    case Bearing::On::kPass:
      return is_pass(status);
    case Bearing::On::kNoFailure:
      return !is_failure(status) && status != Status::kSkipped;
    case Bearing::On::kMismatch:
      return status == Status::kMismatch;
    case Bearing::On::kAnyResult:
      return status <= Status::kUnverified || status == Status::kMismatch;
    case Bearing::On::kDeath:
      return status >= Status::kTimeout;
    default:
      return true;
  }
}

// Calls `amend` with each caveat that counts.
Status weigh(const Evidence& evidence, const auto& amend) {
  Status status = std::visit(Overloaded{[&](std::monostate) { return status_of_comparison(evidence); },
                                        [](const Lack&) { return Status::kSkipped; },
                                        [](const BuildFailure&) { return Status::kBuildFailed; },
                                        [](const Timeout&) { return Status::kTimeout; },
                                        [](const Diagnosis&) { return Status::kFault; },
                                        [](const auto&) { return Status::kCrashed; }},
                             evidence.ending);
  const auto apply = [&](const auto& caveat) {
    if (!bears_on(caveat.kBearing.on, status)) return;
    status = caveat.kBearing.becomes.value_or(status);
    amend(caveat);
  };
  for (const Caveat& caveat : evidence.caveats) std::visit(apply, caveat);
  return status;
}

}  // namespace

Verdict decide(const Evidence& evidence) {
  std::string reason = std::visit(Overloaded{[&](std::monostate) { return text_of_comparison(evidence); },
                                             [](const auto& ending) { return ending.text(); }},
                                  evidence.ending);
  const Status status = weigh(evidence, [&](const auto& caveat) { reason = caveat.text(reason); });
  const auto* const allowed = is_pass(status) ? evidence.find<AllowedFor>() : nullptr;
  return {status,
          reason,
          evidence.log,
          evidence.disagrees_with_itself,
          evidence.differences,
          evidence.ignored,
          allowed != nullptr ? allowed->sources : std::vector<std::string>(),
          evidence.find<JudgedByNudging>() != nullptr};
}

std::string describe_range(const RangeComparison& difference) {
  return fmt::format("{}: {}{}", argument_text(difference.name), describe(difference.comparison),
                     untyped_remark(difference.why_untyped));
}

Status Evidence::status() const {
  return weigh(*this, [](const auto&) {});
}

std::string Evidence::reason() const { return decide(*this).reason; }

Fault Evidence::fault() const {
  const auto* finding = std::get_if<Diagnosis>(&ending);
  return finding != nullptr ? finding->fault : Fault::kNone;
}

bool Evidence::was_aborted() const { return status() == Status::kCrashed || fault() != Fault::kNone; }

bool Evidence::ended_in_build() const {
  return std::visit(Overloaded{[](const BuildFailure&) { return true; },
                               [](const Death& death) { return death.stage == Stage::kBuilding; },
                               [](const Timeout& timeout) { return timeout.stage == Stage::kBuilding; },
                               [](const auto&) { return false; }},
                    ending);
}

std::optional<uint64_t> Evidence::fatal_launch() const {
  const auto* const place = find<InLaunch>();
  return place != nullptr ? std::optional(place->launch) : std::nullopt;
}

std::string DeviceFault::text() const {
  return fmt::format("{} failed on the device: {}", is_of_kernel ? "the kernel" : "a command",
                     error_name(error));
}

std::string Death::text() const { return fmt::format("{} {}", cause, while_in(stage)); }

std::string Timeout::text() const {
  return stage == Stage::kRunning
             ? fmt::format("the kernel was still running after {:g} s (--timeout)", seconds)
             : fmt::format("the driver hung {}", while_in(stage));
}

std::string Diagnosis::text() const {
  std::string text = "Oclgrind: " + headline;
  for (const Place& place : places)
    text += fmt::format("{} at {}: {}", &place == places.data() ? "," : " and", place.where, place.source);
  return text;
}

}  // namespace clc::replay
