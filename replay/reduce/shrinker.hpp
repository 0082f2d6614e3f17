#pragma once

#include <mutex>
#include <set>

#include "replay/plan/listener.hpp"
#include "replay/reduce/oracle.hpp"
#include "results/report.hpp"

namespace clc::replay {

SpecimenSize extent_of(const Specimen& specimen);

constexpr const char* kOutOfTime = "the time ran out, and this is the best so far; raise --time-limit";

// The smallest specimen so far, and the clock.
class Shrinker {
 public:
  Shrinker(Engine& engine, Terms terms, Witness first, double start, double seconds, Listener& listener);

  const Witness& best() const { return best_; }
  const Specimen& specimen() const { return best_.specimen; }

  // Makes it the best if it keeps the terms.
  bool attempt(Specimen candidate);
  // For threads with an engine each. It becomes the best only if `improves_on` the one there is by then.
  bool attempt(Specimen candidate, Engine& own, const std::function<bool(const Specimen& best)>& improves_on);
  // For a change of layout, which is worth making even when the time is up.
  void reformat(std::string code);
  void go_back_to(Witness earlier) { best_ = std::move(earlier); }

  void expect_checker_to_take(double seconds) { best_.checker_seconds = seconds; }

  // Tells the user what the stage before came to.
  void begin_stage(std::string name);
  double seconds_left() const { return end_ - seconds_now(); }
  double seconds_spent() const { return seconds_now() - start_; }
  bool is_interrupted() const { return *terms.interrupted; }
  bool must_stop() const { return is_interrupted() || seconds_left() <= 0; }
  uint64_t attempts() const { return attempts_; }

  Engine& engine;
  Terms terms;
  std::set<std::string> remarks;  // what was left undone, and why

 private:
  void tell_size();

  const double start_;
  const double end_;
  Listener& listener_;

  std::mutex mutex_;  // for all below, and the terms
  Witness best_;
  std::string stage_;
  std::string size_;
  std::string size_told_;
  double told_at_ = start_;
  uint64_t attempts_ = 0;
};

}  // namespace clc::replay
