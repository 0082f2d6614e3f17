#include "replay/experiments/explain/inquiry.hpp"

#include <algorithm>

#include "common/base/text.hpp"

namespace clc::replay {
namespace {

std::string as_text(const std::string& code) try {
  return frontend::is_spirv(code) ? frontend::disassemble_spirv(code) : code;
} catch (const Error&) {
  return "";
}

void add_code(const format::Capture& capture, const format::Program& program, std::string& code) {
  const format::Build& build = program.build;
  code += build.options + "\n";
  if (is_one_of(build.origin, {format::Origin::Source, format::Origin::Il})) {
    for (const auto& file : build.files) code += as_text(capture.read_program_file(file->file)) + "\n";
  }
  for (const format::Program* input : program.inputs) add_code(capture, input->portable(), code);
}

}  // namespace

bool is_wrong(const RangeComparison& difference) {
  return difference.comparison.verdict == Comparison::Verdict::kMismatch;
}

bool is_wrong_in(const Outcome& outcome, std::string_view argument) {
  const auto found = std::ranges::find(outcome.differences, argument, &RangeComparison::name);
  return found != outcome.differences.end() && is_wrong(*found);
}

Inquiry::Inquiry(Replayer& replayer, const Result& failing, KernelHistory& history)
    : replayer(replayer),
      launch(failing.task.ref),
      failure(failing.outcome),
      history(history),
      reader(*launch.process),
      captured(replayer.types, reader, launch) {}

bool Inquiry::is_all_among(const Outcome& varied, std::string_view why) {
  if (varied.status != Status::kMismatch) return true;
  const auto is_accounted_for = [&](const RangeComparison& each) {
    return !is_wrong(each) || is_wrong_in(varied, each.name);
  };
  if (std::ranges::all_of(failure.differences, is_accounted_for)) return true;
  for (const RangeComparison& each : varied.differences) {
    if (!is_wrong(each)) continue;
    ignored_.push_back({.argument = each.name, .ignore = true});
    if (std::erase_if(failure.differences,
                      [&](const RangeComparison& own) { return own.name == each.name && is_wrong(own); }) > 0)
      set_aside.push_back(fmt::format("{} is set aside, since it {}", each.name, why));
  }
  return false;
}

Outcome Inquiry::retry(const Experiment& experiment) {
  Outcome outcome = replayer.judge(launch, experiment, replayer.reference).outcome;
  // A launch that the application died in has no outputs, so to run through is all that it can do.
  if (outcome.status == Status::kUnverified && outcome.ran && !captured.launch.snapshot->outputs)
    outcome.status = Status::kClose;
  return outcome;
}

bool Inquiry::is_cured(const Experiment& experiment, Cure how) {
  // Once may be luck.
  if (how == Cure::kHere) return retry(experiment).passed() && retry(experiment).passed();
  return home() != nullptr && replayer.judge(launch, experiment, home()).outcome.passed();
}

Cure Inquiry::cure_by(const Experiment& experiment) {
  for (const Cure how : {Cure::kHere, Cure::kBetweenDevices}) {
    if (is_cured(experiment, how)) return how;
  }
  return Cure::kNone;
}

SavedRun Inquiry::save(Experiment experiment, const Target& device) {
  SavedRun saved{std::make_shared<ScratchFolder>(), &device};
  experiment.result_to_save = saved.folder->path();
  saved.outcome = replayer.run(launch, std::move(experiment), device).outcome;
  return saved;
}

Outcome Inquiry::hold_against(const SavedRun& saved, Experiment experiment) {
  if (!saved.outcome.ran) return {Status::kUnverified, saved.outcome.reason};
  experiment.result_to_expect = saved.folder->path();
  return replayer.run(launch, std::move(experiment), *saved.device).outcome;
}

const SavedRun& Inquiry::failed_run() {
  if (!failed_run_) failed_run_ = failure.ran ? save(as_failed()) : SavedRun{.outcome = failure};
  return *failed_run_;
}

const std::string& Inquiry::code() {
  if (!code_) {
    const Settings& settings = replayer.settings;
    code_ = settings.change.options + "\n" + as_text(settings.source.text) + "\n";
    add_code(replayer.capture, captured.program->portable(), *code_);
  }
  return *code_;
}

const Target* Inquiry::home() {
  if (home_) return *home_;
  const format::Device& device = captured.process.device_of(captured.launch);
  const Target& nearest = nearest_device(replayer.engine.devices(), device);
  const bool stands_for_capture = failure.status == Status::kMismatch && replayer.reference == nullptr &&
                                  !replayer.settings.changes_launches() && &nearest != &replayer.target &&
                                  nearest.info.name == device.name &&
                                  replayer.run(launch, {}, nearest).outcome.passed();
  return home_.emplace(stands_for_capture ? &nearest : nullptr);
}

std::string first_difference(const Outcome& outcome) {
  const auto wrong = std::ranges::find_if(outcome.differences, is_wrong);
  if (wrong == outcome.differences.end()) return "the result";
  return fmt::format("{}[{}]{}", wrong->name, wrong->comparison.first_index, wrong->comparison.first_path);
}

bool is_only_reordered(const Outcome& outcome) {
  return outcome.status == Status::kMismatch &&
         std::ranges::all_of(outcome.differences, [](const RangeComparison& each) {
           return !is_wrong(each) || (each.rule && each.rule->unordered);
         });
}

}  // namespace clc::replay
