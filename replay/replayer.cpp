#include "replay/replayer.hpp"

#include "common/base/error.hpp"
#include "common/base/text.hpp"
#include "replay/console.hpp"
#include "replay/oclgrind.hpp"
#include "replay/worker/programs.hpp"

namespace clc::replay {
namespace {

const format::Program* program_of(const LaunchRef& ref) {
  return ref.process->program_of(ref.process->kernel_of(*ref.launch));
}

std::string build_key(const LaunchRef& ref, const Variant& variant) {
  const format::Program* program = program_of(ref);
  return fmt::format("{} {} {}", program != nullptr ? program->portable().key : "", variant.new_source,
                     variant.options);
}

void add_sources(const format::Capture& capture, const format::Program& program, SourceTree& files) {
  for (const format::Program* input : program.inputs) add_sources(capture, input->portable(), files);
  if (program.build.origin != format::Origin::Source) return;
  for (SourceFile& file : capture.source_tree(program)) files.push_back(std::move(file));
}

std::optional<Outcome> diagnosis_in(const std::string& output, const LaunchRef& ref,
                                    const WorkerSettings& settings) {
  if (output.empty()) return std::nullopt;
  SourceTree files{{settings.source.path.string(), settings.source.text}};
  if (const format::Program* program = program_of(ref))
    add_sources(*settings.capture, program->portable(), files);
  return oclgrind_diagnosis(output, files);
}

const char* while_in(Stage stage) {
  switch (stage) {
    case Stage::kBuilding:
      return "while building the program";
    case Stage::kPreparing:
      return "while moving the launch's memory";
    default:
      return "while the kernel ran";
  }
}

}  // namespace

Request Replayer::request_for(Request::Kind kind, const LaunchRef& ref, std::vector<Variant> variants) const {
  return {kind, target_.index_in_driver, ref.process->number, ref.launch->number, std::move(variants)};
}

double Replayer::timeout_for(const LaunchRef& ref) const {
  const double least = target_.info.quirks().is_simulator ? 600 : 60;
  return options_.timeout.value_or(std::max(least, 20e-9 * ref.launch->timing.device_ns()));
}

Outcome Replayer::outcome_of_death(const LaunchRef& ref, const Answer& answer, double timeout) const {
  const format::Program* program = program_of(ref);
  const format::Device& captured = ref.process->device_of(*ref.launch);
  const bool elsewhere = captured.name != target_.info.name || captured.driver != target_.info.driver;
  const bool timed_out_running = answer.timed_out && answer.stage == Stage::kRunning;
  if (program != nullptr && needs_foreign_binary(*program) && !options_.change.new_source &&
      !timed_out_running && (answer.stage == Stage::kBuilding || elsewhere)) {
    return {
        Status::kSkipped,
        fmt::format("the program is a binary that this driver dies of ({}); capture with --reject-binaries",
                    answer.death)};
  }
  if (timed_out_running) {
    return {Status::kTimeout, fmt::format("the kernel was still running after {:g} s (--timeout)", timeout)};
  }
  if (answer.timed_out) return {Status::kTimeout, fmt::format("the driver hung {}", while_in(answer.stage))};
  return {Status::kCrashed, fmt::format("{} {}", answer.death, while_in(answer.stage))};
}

Outcome Replayer::outcome_of(const LaunchRef& ref, Answer& answer, double timeout) const {
  if (answer.reply && !answer.reply->fatal.empty()) fail("{}", answer.reply->fatal);
  Outcome outcome = answer.reply ? answer.reply->outcome : outcome_of_death(ref, answer, timeout);
  for (const std::string& text : answer.reply.value_or(Reply()).notes) note(text);
  if (const auto diagnosis = target_.info.quirks().prints_faults
                                 ? diagnosis_in(answer.output, ref, options_.worker)
                                 : std::nullopt) {
    outcome = *diagnosis;
    answer.output.clear();
  }
  // A device that has faulted may stay unusable, and Oclgrind falls silent after its first thousand reports.
  if (outcome.status == Status::kCrashed) target_.worker->stop();
  return outcome;
}

// A kernel that writes out of bounds can leave the worker to die under a later one, so a crash in a used
// worker counts only if a fresh one repeats it.
Outcome Replayer::verify_alone(const LaunchRef& ref, const Request& request, double timeout,
                               std::string& output) {
  const std::string build = build_key(ref, request.variants[0]);
  if (const auto known = fatal_builds_.find(build); known != fatal_builds_.end()) return known->second;

  const bool fresh = target_.worker->is_fresh();
  target_.worker->send(request);
  Answer answer = target_.worker->await(timeout);
  Outcome outcome = outcome_of(ref, answer, timeout);
  output = answer.output;
  if (answer.reply) return outcome;
  if (fresh || answer.timed_out) {
    if (answer.stage == Stage::kBuilding) fatal_builds_.emplace(build, outcome);
    return outcome;
  }
  Outcome alone = verify_alone(ref, request, timeout, output);
  if (alone.passed()) {
    alone.status = Status::kUnverified;
    alone.reason = fmt::format(
        "it passes alone, but after earlier launches: {}; replay on Oclgrind to find "
        "which of them writes out of bounds",
        outcome.reason);
  }
  return alone;
}

Outcome Replayer::verify(const LaunchRef& ref, const Variant& variant, const fs::path& dump_folder) {
  Request request = request_for(Request::Kind::kVerify, ref, {variant});
  request.dump_folder = dump_folder;
  std::string output;
  Outcome outcome = verify_alone(ref, request, timeout_for(ref), output);
  if (outcome.status != Status::kBuildFailed) relay_output(output);  // which would only repeat the log
  return outcome;
}

Outcome Replayer::try_out(const LaunchRef& ref, const Variant& variant, double timeout) {
  std::string output;
  return verify_alone(ref, request_for(Request::Kind::kVerify, ref, {variant}),
                      std::min(timeout, timeout_for(ref)), output);
}

Timings Replayer::measure(const LaunchRef& ref, std::vector<Variant> variants, const Sampling& sampling) {
  Request request = request_for(Request::Kind::kMeasure, ref, std::move(variants));
  request.sampling = sampling;
  const bool fresh = target_.worker->is_fresh();
  target_.worker->send(request);
  Answer answer = target_.worker->await(timeout_for(ref));
  if (!answer.reply && !answer.timed_out && !fresh) return measure(ref, request.variants, sampling);
  const Outcome outcome = outcome_of(ref, answer, timeout_for(ref));
  if (answer.reply && outcome.passed()) return {std::move(answer.reply->measurement)};
  return {std::nullopt, outcome, std::min(answer.variant, request.variants.size() - 1)};
}

}  // namespace clc::replay
