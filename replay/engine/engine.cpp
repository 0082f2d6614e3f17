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

// A launch that took some of the same memory, and ran at the same time.
const format::Launch* partner_of(const format::Process& process, const format::Launch& launch) {
  std::set<format::Id> taken;
  for (const format::Argument& argument : launch.arguments()) {
    if (argument.names_memory()) taken.insert(process.memory.at(argument.id).allocation);
  }
  const auto is_taken = [&](const format::Argument& argument) {
    return argument.names_memory() && taken.contains(process.memory.at(argument.id).allocation);
  };
  for (const format::Launch& other : process.launches) {
    if (&other != &launch && other.timing.timed && other.timing.started_ns < launch.timing.ended_ns &&
        launch.timing.started_ns < other.timing.ended_ns && std::ranges::any_of(other.arguments(), is_taken))
      return &other;
  }
  return nullptr;
}

bool builds_one_program(const Job& job) {
  return !std::holds_alternative<Time>(job) && !std::holds_alternative<Probe>(job) &&
         !std::holds_alternative<MeasureAllowances>(job) && !std::holds_alternative<TakeNotes>(job) &&
         !std::holds_alternative<Count>(job);
}

// One job, which may take two attempts.
class Run {
 public:
  Run(const format::Capture& capture, const Workload& workload, const Experiment& experiment, const Job& job,
      const Target& device, WorkerProcess& worker)
      : capture_(capture),
        workload_(workload),
        experiment_(experiment),
        job_(job),
        device_(device),
        worker_(worker),
        timeout_(experiment.timeout ? *experiment.timeout : default_timeout(workload, device)) {}

  // Equal for lone launches that build the same.
  std::string build_key() const {
    const Variant& variant = experiment_.variant;
    return fmt::format("{} {} {} {} {} {} {}", device_.index, kernel_id(workload_.front()).second,
                       variant.new_source ? hash128(bytes_of(experiment_.source.text)).hex() : "",
                       variant.options, join(variant.without, " "),
                       experiment_.checks.value_or(Checks()).compiler_options, variant.edition);
  }

  // A kernel that writes out of bounds can leave the worker to die under a later one, so a crash in a used
  // worker counts only if a fresh one repeats it. What has been delivered cannot be taken back.
  Observation observe(const Receiver& receive) {
    std::map<std::string, std::string> variables = oclgrind_variables(experiment_.checks);
    if (!experiment_.drivers_cache.empty()) variables["XDG_CACHE_HOME"] = experiment_.drivers_cache;
    worker_.use_variables(std::move(variables));
    const bool was_fresh = worker_.is_fresh();
    Observation first = attempt(receive);
    if (!has_died() || answer_.timed_out || was_fresh || answer_.was_perturbed || receive) return first;
    Observation alone = attempt(receive);
    if (timing_ == nullptr) alone.evidence.add(PassesOnlyAlone{first.evidence.reason()});
    return alone;
  }

  bool died_perturbed() const { return has_died() && answer_.was_perturbed; }
  bool died_building() const { return !answer_.reply && answer_.stage == Stage::kBuilding; }

 private:
  bool has_died() const { return !answer_.reply || answer_.reply->has_lost_device; }

  Observation attempt(const Receiver& receive) {
    std::error_code deleted;
    worker_.send(
        {address_of(workload_), device_.index_in_driver, experiment_, job_, fs::current_path(deleted)},
        &capture_);
    answer_ = worker_.await(timeout_, receive);
    if (answer_.reply && !answer_.reply->fatal.empty()) {
      worker_.stop();
      throw Error(answer_.reply->fatal);
    }
    Observation seen = answer_.reply ? std::move(answer_.reply->seen) : Observation{evidence_of_death()};
    if (!answer_.reply && answer_.launch != UINT64_MAX) seen.evidence.add(InLaunch{answer_.launch});
    seen.culprit = timing_ != nullptr ? std::min(answer_.variant, timing_->others.size()) : answer_.variant;
    if (std::optional<Evidence> found = diagnosis()) {
      seen.evidence = std::move(*found);
      seen.measurement.reset();
      seen.sanitizing.reset();
      seen.trails.clear();
      seen.tallies.clear();
    } else {
      seen.output = std::move(answer_.output);
    }
    // A device that has faulted may stay unusable, and Oclgrind falls silent after its first thousand
    // reports.
    if (seen.evidence.was_aborted() || has_died()) worker_.stop();
    if (const pid_t stuck = worker_.take_abandoned(); stuck != 0) {
      seen.notes.push_back(fmt::format(
          "process {} was killed, and has not left the driver yet; the device may be busy until it does",
          stuck));
    }
    return seen;
  }

  std::optional<Evidence> diagnosis() const {
    if (answer_.output.empty() || !device_.info.quirks().prints_faults) return std::nullopt;
    SourceTree files{{experiment_.source.path.string(), experiment_.source.text}};
    for (const auto& [id, launch] : workload_.kernels()) {
      if (program_of(launch) != nullptr) add_sources(capture_, program_of(launch)->portable(), files);
    }
    return oclgrind_diagnosis(answer_.output, files);
  }

  Evidence evidence_of_death() const {
    const format::Process& process = *workload_.process;
    const format::Launch* const named = process.find_launch(answer_.launch);
    const format::Launch& launch = named != nullptr ? *named : workload_.first_launch();
    const format::Program* const program = program_of({&process, &launch});
    const format::Device& captured = process.device_of(launch);
    const bool elsewhere = !device_.info.is(captured);
    const bool timed_out_running = answer_.timed_out && answer_.stage == Stage::kRunning;
    if (program != nullptr && needs_foreign_binary(*program) && !experiment_.variant.new_source &&
        !timed_out_running && (answer_.stage == Stage::kBuilding || elsewhere)) {
      return {Lack{
          fmt::format("the program is a binary that crashes this driver ({}); capture with --reject-binaries",
                      answer_.death)}};
    }
    Evidence evidence{answer_.timed_out ? Ending(Timeout{timeout_, answer_.stage})
                                        : Ending(Death{answer_.death, answer_.stage})};
    if (const format::Launch* partner =
            timed_out_running && workload_.is_chain ? partner_of(process, launch) : nullptr) {
      return evidence.add(
          LackedState{"a timeout", fmt::format("it may be waiting for launch {}, which ran concurrently in "
                                               "the application; a chain runs one launch at a time",
                                               partner->number)});
    }
    if (is_one_of(answer_.stage, {Stage::kRunning, Stage::kSpecializing}) &&
        launch.timing.state == format::State::kComplete && experiment_.variant == Variant() &&
        (timing_ == nullptr || timing_->others.empty())) {
      if (const auto lacks = CaptureTypes(capture_).caveats(process, launch); !lacks.empty())
        evidence.add(LackedState{answer_.timed_out ? "a timeout" : answer_.death, lacks.front().reason});
    }
    return evidence;
  }

  const format::Capture& capture_;
  const Workload& workload_;
  const Experiment& experiment_;
  const Job& job_;
  const Time* const timing_ = std::get_if<Time>(&job_);
  const Target& device_;
  WorkerProcess& worker_;
  const double timeout_;
  Answer answer_;
};

}  // namespace

double default_timeout(const Workload& workload, const Target& device) {
  double seconds = device.info.quirks().is_simulator ? 600 : 60;
  for (const LaunchRef each : workload.launches())
    seconds = std::max(seconds, 20e-9 * each.launch->timing.device_ns());
  return seconds;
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

Observation Engine::run(const format::Capture& capture, const Workload& workload,
                        const Experiment& experiment, const Job& job, const Target& device,
                        const Receiver& receive) {
  const auto [process, launch] = workload.front();
  if (launch->snapshot == nullptr && !workload.is_chain) return {{Lack{snapshot_gap(*process, *launch)}}};
  Run run(capture, workload, experiment, job, device, workers_.at(device.driver));
  // Where several programs are built, nothing says which one was fatal.
  const std::string build =
      !workload.is_chain && !experiment.variant.noted && builds_one_program(job) ? run.build_key() : "";
  if (const auto known = fatal_builds_.find(build); known != fatal_builds_.end()) return {known->second};
  Observation seen = run.observe(receive);
  if (run.died_building() && !run.died_perturbed() && !build.empty())
    fatal_builds_.emplace(build, seen.evidence);
  const auto* const verify = std::get_if<Verify>(&job);
  if (verify == nullptr) return seen;
  if (run.died_perturbed()) {
    Verify unmeasured = *verify;
    if (verify->why_no_noise.empty()) {
      unmeasured.why_no_noise = seen.evidence.status() == Status::kTimeout
                                    ? "it does not finish when its rounding is perturbed"
                                    : "with its rounding perturbed: " + seen.evidence.reason();
      return this->run(capture, workload, experiment, unmeasured, device);
    }
    unmeasured.measures_rounding = false;
    Observation strict = this->run(capture, workload, experiment, unmeasured, device);
    if (!strict.evidence.passed()) strict.evidence.add(RoundingUnmeasured{seen.evidence.reason()});
    return strict;
  }
  // A worker's excerpt lacks the other launches.
  if (!workload.is_chain && seen.evidence.status() == Status::kMismatch && verify->expected.empty()) {
    if (const auto doubt = process->concurrent_writer(*launch))
      seen.evidence.add(Doubted{"the snapshot may be inconsistent: " + *doubt});
  }
  return seen;
}

}  // namespace clc::replay
