#pragma once

#include <atomic>

#include "common/base/scratch_folder.hpp"
#include "replay/engine/engine.hpp"
#include "replay/reduce/specimen.hpp"

namespace clc::replay {

// What every step of a reduction must keep.
struct Terms {
  Target suspect;
  Target reference;
  bool is_reference_the_checker = false;
  Rules rules;
  std::optional<double> timeout;
  const std::atomic<bool>* interrupted = nullptr;  // then nothing runs any more

  fs::path drivers_cache;  // thousands of programs would otherwise stay in the user's

  // How it fails.
  Evidence failure;

  // Or else the sanitizer's findings: the first must stay, and no other kind may come.
  std::vector<Finding> findings;
  std::set<format::Id> unwritten;  // allocations that nothing wrote before the launch
  bool can_be_sanitized = false;
  // For a second opinion, which is also quicker to get of a small launch. None where Oclgrind cannot give
  // one.
  std::optional<Checks> checks;
  double checker_seconds = 0;
  bool checker_agrees = false;  // with the reference

  bool is_checked() const { return can_be_sanitized || checks; }
};

// A specimen as a capture, and its runs.
class SpecimenRuns {
 public:
  SpecimenRuns(Engine& engine, const Terms& terms, const Specimen& specimen);

  // Each saves its result.
  Evidence on_checker();
  Evidence on_reference();
  Evidence on_suspect();

  // None unless it could be checked.
  std::optional<std::vector<Finding>> findings_on(const Target& device);
  // These need the runs that they name.
  bool suspect_equals_checker() const;
  Evidence reference_against_checker();
  Evidence suspect_against_reference();
  std::vector<Specimen::Bytes> reference_result() const;

 private:
  Observation observe(const Job& job, const Target& device);
  Evidence run(const Job& job, const Target& device) { return observe(job, device).evidence; }
  Evidence save(const Target& device, const char* name);
  const Target& reference() const;

  Engine& engine_;
  const Terms& terms_;
  const size_t regions_;
  const ScratchFolder scratch_;
  std::optional<format::Capture> capture_;
};

// A specimen that keeps the terms, with what the reference computes.
struct Witness {
  Specimen specimen;
  Evidence failure;
  double checker_seconds = 0;
};

std::optional<Witness> examine(Engine& engine, const Terms& terms, Specimen specimen);

}  // namespace clc::replay
