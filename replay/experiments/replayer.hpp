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
      : target(target), listener(listener), engine_(engine), capture_(capture), settings_(settings) {}

  Outcome verify(LaunchRef launch, const Variant& variant, const fs::path& dump_folder = {});
  // Like verify, for one of many candidates: what it prints is dropped, and it has `timeout` at most.
  Outcome try_out(LaunchRef launch, const Variant& variant, double timeout);
  Observation measure(LaunchRef launch, std::vector<Variant> variants, const Sampling& sampling);
  void reset_worker() { engine_.reset(target); }

  const Target& target;
  Listener& listener;
  // If there is one, verification expects what the variant computes there.
  const Target* reference = nullptr;

 private:
  Observation run(LaunchRef launch, Experiment experiment, const Target& device);
  Observation verify_by_reference(LaunchRef launch, Experiment experiment);

  Engine& engine_;
  const format::Capture& capture_;
  const Settings& settings_;
};

}  // namespace clc::replay
