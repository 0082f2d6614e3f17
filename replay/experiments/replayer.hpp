#pragma once

#include "replay/engine/engine.hpp"
#include "replay/experiments/listener.hpp"
#include "replay/experiments/plan.hpp"

namespace clc::replay {

// Makes experiments of the settings, and runs them on one device.
class Replayer {
 public:
  Replayer(Engine& engine, const format::Capture& capture, const Target& target, const Settings& settings,
           Listener& listener)
      : engine(engine), capture(capture), settings(settings), target(target), listener(listener) {}

  Outcome verify(LaunchRef launch, const Variant& variant, const fs::path& dump_folder = {});
  // Like verify, for one of many candidates: what it prints is dropped, and it has `timeout` at most.
  Outcome try_out(LaunchRef launch, const Variant& variant, double timeout);
  Observation measure(LaunchRef launch, std::vector<Variant> variants, const Sampling& sampling);
  // Like measure, for a result that is reported: with counters, if they are asked for.
  Observation benchmark(LaunchRef launch, const std::vector<Variant>& variants, const Sampling& sampling);
  void reset_worker() { engine.reset(target); }

  // On any device, with the settings' rules, edit and timeout.
  Observation run(LaunchRef launch, Experiment experiment, const Target& device);
  // Judges the result on the target by what `standard` computes, or with none, by the capture.
  Observation judge(LaunchRef launch, Experiment experiment, const Target* standard);
  // Whether a result is held against the captured one.
  bool judges_by_capture() const {
    return reference == nullptr && settings.expected.empty() && !settings.has_other_inputs;
  }
  // As Definitions has it. None if the snapshot is damaged.
  std::vector<RegionSpan> unwritten_inputs(LaunchRef launch);

  Engine& engine;
  const format::Capture& capture;
  const Settings& settings;
  CaptureTypes types{capture};
  const Target& target;
  Listener& listener;
  // If there is one, verification expects what the variant computes there.
  const Target* reference = nullptr;
  // What the safeguards have learnt of each kernel, so that no timeout or crash is waited for twice.
  struct Lessons {
    bool is_too_slow_whole = false;  // for Oclgrind
    bool is_too_slow_in_part = false;
    std::set<Scramble> fatal;
  };
  std::map<KernelId, Lessons> lessons;

 private:
  Observation judge_as_set(LaunchRef launch, Experiment experiment);

  std::map<const format::Process*, Definitions> definitions_;
};

}  // namespace clc::replay
