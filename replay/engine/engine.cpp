#include "replay/engine/engine.hpp"

#include <algorithm>

#include "common/base/error.hpp"
#include "common/base/text.hpp"
#include "common/opencl/icd_loader.hpp"
#include "launch/captured_launch.hpp"
#include "replay/engine/oclgrind.hpp"

namespace clc::replay {
namespace {

void add_sources(const format::Capture& capture, const format::Program& program, SourceTree& files) {
  for (const format::Program* input : program.inputs) add_sources(capture, input->portable(), files);
  if (program.build.origin != format::Origin::Source) return;
  for (SourceFile& file : capture.source_tree(program)) files.push_back(std::move(file));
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

// One experiment, which may take two attempts.
class Run {
 public:
  Run(const format::Capture& capture, format::LaunchRef launch, const Experiment& experiment,
      const Target& device, WorkerProcess& worker)
      : capture_(capture),
        launch_(launch),
        experiment_(experiment),
        device_(device),
        worker_(worker),
        program_(launch.process->program_of(launch.process->kernel_of(*launch.launch))),
        timeout_(experiment.timeout.value_or(default_timeout(launch, device))) {}

  // Equal for verifications that build the same.
  std::string build_key() const {
    const Variant& variant = experiment_.variants.front();
    return fmt::format(
        "{} {} {} {} {} {} {} {}", device_.index, program_ != nullptr ? program_->portable().key : "",
        variant.new_source ? hash128(bytes_of(experiment_.source.text)).hex() : "", variant.options,
        join(variant.without, " "), experiment_.checks.value_or(Checks()).compiler_options,
        variant.local_fill.has_value(), variant.edition);
  }

  // A kernel that writes out of bounds can leave the worker to die under a later one, so a crash in a used
  // worker counts only if a fresh one repeats it.
  Observation observe() {
    const bool was_fresh = worker_.is_fresh();
    Observation first = attempt();
    if (answer_.reply || answer_.timed_out || was_fresh || answer_.had_nudged_inputs) return first;
    Observation alone = attempt();
    if (alone.outcome.passed() && !experiment_.sampling) {
      alone.outcome.status = Status::kUnverified;
      alone.outcome.reason = fmt::format(
          "it passes alone, but after earlier launches: {}; replay on Oclgrind to find which of them writes "
          "out of bounds",
          first.outcome.reason);
    }
    return alone;
  }

  bool died_of_nudging() const { return !answer_.reply && answer_.had_nudged_inputs; }
  bool died_building() const { return !answer_.reply && answer_.stage == Stage::kBuilding; }

 private:
  Observation attempt() {
    std::error_code deleted;
    worker_.use_variables(oclgrind_variables(experiment_.checks));
    worker_.send({LaunchAddress{launch_.process->number, launch_.launch->number}, device_.index_in_driver,
                  experiment_, fs::current_path(deleted)},
                 &capture_);
    answer_ = worker_.await(timeout_);
    if (answer_.reply && !answer_.reply->fatal.empty()) {
      worker_.stop();
      throw Error(answer_.reply->fatal);
    }
    Observation seen{.outcome = answer_.reply ? std::move(answer_.reply->outcome) : outcome_of_death(),
                     .culprit = std::min(answer_.variant, experiment_.variants.size() - 1)};
    if (!answer_.reply && answer_.launch != UINT64_MAX)
      seen.outcome.reason = fmt::format("launch {}: {}", answer_.launch, seen.outcome.reason);
    if (const std::optional<Outcome> found = diagnosis()) {
      seen.outcome = *found;
    } else {
      seen.output = std::move(answer_.output);
    }
    seen.outcome.ended_in_build = died_building() || seen.outcome.status == Status::kBuildFailed;
    if (answer_.reply) seen.notes = std::move(answer_.reply->notes);
    if (answer_.reply && experiment_.sampling && seen.outcome.passed())
      seen.measurement = std::move(answer_.reply->measurement);
    // A device that has faulted may stay unusable, and Oclgrind falls silent after its first thousand
    // reports.
    if (seen.outcome.status == Status::kCrashed) worker_.stop();
    return seen;
  }

  std::optional<Outcome> diagnosis() const {
    if (answer_.output.empty() || !device_.info.quirks().prints_faults) return std::nullopt;
    SourceTree files{{experiment_.source.path.string(), experiment_.source.text}};
    if (program_ != nullptr) add_sources(capture_, program_->portable(), files);
    return oclgrind_diagnosis(answer_.output, files);
  }

  // A kernel that ran to its end in the application may die here of state that was not captured.
  std::string what_the_replay_lacked() const {
    const bool was_running = is_one_of(answer_.stage, {Stage::kRunning, Stage::kSpecializing});
    if (!was_running || launch_.launch->timing.state != format::State::kComplete ||
        experiment_.variants.size() > 1 || experiment_.variants.front() != Variant())
      return "";
    const std::vector<format::Caveat> caveats =
        CaptureTypes(capture_).caveats(*launch_.process, *launch_.launch);
    return caveats.empty() ? "" : caveats.front().reason;
  }

  Outcome outcome_of_death() const {
    const format::Device& captured = launch_.process->device_of(*launch_.launch);
    const bool elsewhere = captured.name != device_.info.name || captured.driver != device_.info.driver;
    const bool timed_out_running = answer_.timed_out && answer_.stage == Stage::kRunning;
    const bool is_edited = std::ranges::any_of(experiment_.variants, &Variant::new_source);
    if (program_ != nullptr && needs_foreign_binary(*program_) && !is_edited && !timed_out_running &&
        (answer_.stage == Stage::kBuilding || elsewhere)) {
      return {
          Status::kSkipped,
          fmt::format("the program is a binary that this driver dies of ({}); capture with --reject-binaries",
                      answer_.death)};
    }
    if (const std::string lack = what_the_replay_lacked(); !lack.empty()) {
      return {Status::kUnverified,
              fmt::format("it ended with {}, but {}", answer_.timed_out ? "a timeout" : answer_.death, lack)};
    }
    if (timed_out_running) {
      return {Status::kTimeout,
              fmt::format("the kernel was still running after {:g} s (--timeout)", timeout_)};
    }
    if (answer_.timed_out)
      return {Status::kTimeout, fmt::format("the driver hung {}", while_in(answer_.stage))};
    return {Status::kCrashed, fmt::format("{} {}", answer_.death, while_in(answer_.stage))};
  }

  const format::Capture& capture_;
  const format::LaunchRef launch_;
  const Experiment& experiment_;
  const Target& device_;
  WorkerProcess& worker_;
  const format::Program* const program_;
  const double timeout_;
  Answer answer_;
};

}  // namespace

double default_timeout(format::LaunchRef launch, const Target& device) {
  return std::max(device.info.quirks().is_simulator ? 600.0 : 60.0,
                  20e-9 * launch.launch->timing.device_ns());
}

Engine::Engine(WhileWaiting while_waiting) : while_waiting_(std::move(while_waiting)) {
  // With no driver named, the loader finds its own.
  std::vector<std::string> libraries = driver_libraries();
  if (libraries.empty()) libraries.emplace_back();
  for (std::string& library : libraries) workers_.emplace_back(std::move(library), while_waiting_).send({});
  for (size_t driver = 0; driver < workers_.size(); ++driver) {
    const Answer answer = workers_[driver].await(0);
    if (!answer.reply) {
      const std::string_view last_words = trim(answer.output);
      warnings_.push_back(
          fmt::format("the driver {} is left out: it {} while listing its devices{}{}",
                      workers_[driver].driver(), answer.timed_out ? "hung" : "died of " + answer.death,
                      last_words.empty() ? "" : ": ", last_words.substr(0, last_words.find('\n'))));
      continue;
    }
    const std::vector<DeviceInfo>& found = answer.reply->devices;
    for (size_t i = 0; i < found.size(); ++i) targets_.push_back({0, found[i], driver, i});
  }
  std::ranges::stable_sort(targets_, {}, [](const Target& target) {
    return std::pair(target.kind() != "gpu", target.kind() == "simulator");
  });
  for (size_t i = 0; i < targets_.size(); ++i) targets_[i].index = i;
}

const Target* Engine::checker() {
  for (const Target& target : targets_) {
    if (target.info.quirks().prints_faults) return &target;
  }
  if (!unlisted_checker_) {
    unlisted_checker_.emplace();
    if (const fs::path library = find_oclgrind(); !library.empty()) {
      workers_.emplace_back(library, while_waiting_).send({});
      const Answer answer = workers_.back().await(0);
      if (answer.reply && !answer.reply->devices.empty())
        unlisted_checker_->push_back({targets_.size(), answer.reply->devices[0], workers_.size() - 1, 0});
    }
  }
  return unlisted_checker_->empty() ? nullptr : unlisted_checker_->data();
}

Observation Engine::run(const format::Capture& capture, format::LaunchRef launch,
                        const Experiment& experiment, const Target& device) {
  if (experiment.variants.empty() || (experiment.variants.size() > 1 && !experiment.sampling)) {
    fail("an experiment verifies one variant, or times at least one");
  }
  if (launch.launch->snapshot == nullptr && !experiment.chain)
    return {{Status::kSkipped, snapshot_gap(*launch.process, *launch.launch)}};
  Run run(capture, launch, experiment, device, workers_.at(device.driver));
  if (experiment.sampling) return run.observe();
  const std::string build = run.build_key();
  // A chain has many programs, and the key is only that of the first.
  const bool is_one_launch = !experiment.chain;
  if (const auto known = fatal_builds_.find(build); is_one_launch && known != fatal_builds_.end())
    return {known->second};
  Observation seen = run.observe();
  if (run.died_of_nudging()) {
    Experiment unmeasured = experiment;
    unmeasured.measures_rounding = false;
    Observation strict = this->run(capture, launch, unmeasured, device);
    if (!strict.outcome.passed())
      strict.outcome.reason += "; its rounding could not be measured: " + seen.outcome.reason;
    return strict;
  }
  if (!is_one_launch) return seen;
  if (run.died_building()) fatal_builds_.emplace(build, seen.outcome);
  Outcome& outcome = seen.outcome;
  if (const auto doubt = outcome.status == Status::kMismatch && experiment.result_to_expect.empty()
                             ? launch.process->concurrent_writer(*launch.launch)
                             : std::nullopt) {
    outcome.status = Status::kUnverified;
    outcome.reason =
        fmt::format("the result differs, but the snapshot may be torn: {} ({})", *doubt, outcome.reason);
  }
  return seen;
}

}  // namespace clc::replay
