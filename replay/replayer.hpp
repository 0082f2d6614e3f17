#pragma once

#include "replay/devices.hpp"
#include "replay/plan.hpp"

namespace clc::replay {

struct Timings {
  std::optional<Measurement> measurement;
  Outcome failure;     // without a measurement: why
  size_t culprit = 0;  // and which variant
};

// Replays launches on one device, and turns its worker's crashes and hangs into outcomes.
class Replayer {
 public:
  Replayer(const Target& target, const Options& options) : target_(target), options_(options) {}

  Outcome verify(const LaunchRef& ref, const Variant& variant, const fs::path& dump_folder = {});
  // Like verify, for one of many candidates: what it prints is dropped, and it has `timeout` at most.
  Outcome try_out(const LaunchRef& ref, const Variant& variant, double timeout);
  Timings measure(const LaunchRef& ref, std::vector<Variant> variants, const Sampling& sampling);

  const Target& target() const { return target_; }

 private:
  Request request_for(Request::Kind kind, const LaunchRef& ref, std::vector<Variant> variants) const;
  double timeout_for(const LaunchRef& ref) const;
  Outcome verify_alone(const LaunchRef& ref, const Request& request, double timeout, std::string& output);
  Outcome outcome_of(const LaunchRef& ref, Answer& answer, double timeout) const;
  Outcome outcome_of_death(const LaunchRef& ref, const Answer& answer, double timeout) const;

  const Target& target_;
  const Options& options_;
  std::map<std::string, Outcome> fatal_builds_;  // those that took a worker with them
};

}  // namespace clc::replay
