#pragma once

#include <list>

#include "common/base/scratch_folder.hpp"
#include "replay/engine/engine.hpp"
#include "replay/plan/listener.hpp"
#include "replay/plan/request.hpp"
#include "replay/plan/write_history.hpp"

namespace clc::replay {

Experiment with_probes(const Variant& variant, const Target& device);

// Runs a capture's workloads under a request's terms, for one device.
class Replayer {
 public:
  Replayer(Engine& engine, const format::Capture& capture, const Target& target, const Request& request,
           Listener& listener, const Target* reference = nullptr)
      : engine(engine),
        capture(capture),
        request(request),
        target(target),
        listener(listener),
        reference(reference) {}

  // On any device, with the request's rules, edit and timeout.
  Observation run(const Workload& workload, Experiment experiment, const Job& job, const Target& device,
                  const Receiver& receive = {});
  // A job that gives something for each launch or kernel, with an obstacle where it cannot. If the worker
  // dies, there is one, which says so.
  template <typename Each>
  std::vector<Each> gather(const Workload& workload, const Variant& variant, const Job& job,
                           const Target& device, std::vector<Each> Observation::*all) {
    Observation seen = run(workload, with_probes(variant, device), job, device);
    if (std::holds_alternative<std::monostate>(seen.evidence.ending)) return std::move(seen.*all);
    const uint64_t launch = seen.evidence.fatal_launch().value_or(workload.first);
    return {{launch, workload.kernel_at(launch).first, seen.evidence.reason()}};
  }
  // Judges the result on the target by what `standard` computes, or with none, by what `job` expects.
  Observation judge(const Workload& workload, const Experiment& experiment, const Target* standard,
                    Verify job = {});
  // On the target, by the capture.
  Observation verify(const Workload& workload, const Experiment& experiment, const Verify& job = {});
  // Likewise. Part of a recorded chain has no final memory there, and is held against the original's
  // too.
  Observation judge_change(const Workload& workload, const Variant& variant, const Verify& job = {});
  // On the target, in turns.
  Observation measure(const Workload& workload, std::vector<Variant> variants, Time job);
  void reset_worker() { engine.reset(target); }

  // Whether a result is held against the captured one.
  bool judges_by_capture() const {
    return reference == nullptr && request.given.expected.empty() && !request.given.has_other_inputs;
  }
  // The device that a workload was captured on, if that is here beside the target.
  const Target* captured_device(const Workload& workload) const;
  // Those that give an argument another value than it was captured with.
  std::vector<ArgumentEdit> edits_of_values(LaunchRef launch, const Variant& variant);
  // The original under a variant's values of arguments; and then, if that is another, under its sizes too.
  std::vector<Variant> originals_of(LaunchRef launch, const Variant& variant);
  const Definitions& definitions(const format::Process& process) {
    return definitions_.try_emplace(&process, process).first->second;
  }
  WriteHistory& write_history(const format::Process& process) {
    return write_histories_.try_emplace(&process, process).first->second;
  }
  // As Definitions has it. None if the snapshot is damaged.
  std::vector<RegionSpan> unwritten_inputs(LaunchRef launch);

  Engine& engine;
  const format::Capture& capture;
  const Request& request;
  CaptureTypes types{capture};
  const Target& target;
  Listener& listener;
  // If there is one, verification expects what the variant computes there.
  const Target* const reference;

  // What the safeguards have learnt of each kernel, so that no timeout or crash is waited for twice.
  struct Lessons {
    std::set<Scramble> fatal;
    std::set<size_t> fatal_ranges;  // to scramble
    bool has_shown_stores = false;  // by what it overwrites, so that an empty kernel would fail
  };
  std::map<KernelId, Lessons> lessons;

  // What the original overwrites in the launch that was last asked about, which tuning asks about often.
  struct Overwritten {
    const format::Launch* launch = nullptr;
    Variant original;
    ScratchFolder masks;
    std::map<size_t, std::string> ranges;
    double run_ns = 0;
  };
  std::shared_ptr<const Overwritten> overwritten;

  // What the sanitizer has found, by first launch and by all else but the variant.
  using Sanitized = std::pair<Variant, Sanitizing>;
  std::map<std::pair<const format::Launch*, std::string>, std::list<Sanitized>> sanitized;

 private:
  // None if the original does not run.
  std::optional<Observation> against_original(const Workload& workload, const Experiment& experiment,
                                              const Variant& original, const ScratchFolder& result);
  bool differs_only_by_host(const Workload& workload, const Experiment& experiment);

  std::map<const format::Process*, WriteHistory> write_histories_;
  std::map<const format::Process*, Definitions> definitions_;
};

}  // namespace clc::replay
