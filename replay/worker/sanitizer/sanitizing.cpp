#include "replay/worker/sanitizer/sanitizing.hpp"

#include "common/base/text.hpp"
#include "replay/worker/sanitizer/log_reader.hpp"
#include "replay/worker/sanitizer/probed_kernel.hpp"
#include "replay/worker/values/nonfinite_findings.hpp"

namespace clc::replay {
namespace {

using Likeness = SavedMemory::Likeness;

// One build of a launch's kernel with probes, and its runs.
class ProbedLaunch {
 public:
  ProbedLaunch(Execution& execution, const Reach& reach, const UnwrittenBytes& unwritten, probe::Scope scope)
      : reach_(reach), unwritten_(unwritten), built_(execution, reach, unwritten, scope) {}

  const probe::Probed& probed() const { return built_.program.probed; }
  const Shadow& shadow() const { return shadow_.value(); }

  // Each pass starts from `start`, which the device holds already.
  clc_log run(const SavedMemory& start, Sanitizing& into) {
    WorkSize local = built_.launch.local;
    if (local.empty()) {
      const clc_log first = run_passes(0, start, into);
      local.assign(first.local_size, first.local_size + built_.launch.global.size());
      start.restore();
    }
    const uint64_t items = items_in(local) > 0 ? items_in(rounded_up(built_.launch.global, local)) : 0;
    if (items == 0 || items >= CLC_WHO)
      cannot_run_here("it has {} work-items, and the limit is {}", format_count(items),
                      format_count(CLC_WHO - 1));
    const uint64_t groups = items / items_in(local);
    clc_log log = run_passes(groups, start, into);
    if (probed().records_branches && log.ended_groups != groups * shadow_->passes()) log.has_parted_ways = 1;
    read_findings(log, built_.program, *shadow_, built_.launch, local, into);
    return log;
  }

 private:
  clc_log run_passes(uint64_t groups, const SavedMemory& start, Sanitizing& into) {
    Shadow& shadow =
        shadow_.emplace(built_.session.device, built_.program.probed, reach_, unwritten_, groups);
    into.row.kernel_ns = 0;
    for (uint64_t pass = 0; pass < shadow.passes(); ++pass) {
      if (pass > 0) start.restore();
      shadow.begin_pass(pass, built_.kernel.handle.get());
      into.row.kernel_ns += built_.run();
    }
    return shadow.read_log();
  }

  const Reach& reach_;
  const UnwrittenBytes& unwritten_;
  ProbedKernel built_;
  std::optional<Shadow> shadow_;
};

class Sanitizer {
 public:
  Sanitizer(Execution& execution, const Probe& job)
      : execution_(execution), job_(job), unwritten_(job.unwritten) {}

  Sanitizing run() && {
    Execution::Kernels kernels = execution_.prepare(execution_.experiment.variant);
    execution_.run(kernels, {.after_step = [this](const ChainStep& step) { follow_transfer(step); },
                             .in_place_of_launch = [this](ReadyLaunch& launch) { take_launch(launch); },
                             .last_launch = job_.last_launch});
    if (execution_.workload.is_chain) return std::move(all_);
    for (const Block& block : memory_.layout().blocks)
      std::ranges::copy(unwritten_.within({block.allocation->id, block.begin, block.end}),
                        std::back_inserter(all_.unwritten));
    return std::move(all_);
  }

 private:
  void follow_transfer(const ChainStep& step) {
    if (step.kind == ChainStep::Kind::kCopy) unwritten_.copy(step.source, step.target);
    if (is_one_of(step.kind, {ChainStep::Kind::kWrite, ChainStep::Kind::kFill}))
      unwritten_.write(step.target);
  }

  // The device is left with the launch's result, for the rest of a chain.
  void take_launch(ReadyLaunch& plain) {
    const Reach reach(plain, memory_);
    std::optional<SavedMemory> start;
    has_run_plain_ = false;

    try {
      check_launch(plain, reach, start);
    } catch (const Refusal& refusal) {
      if (execution_.session.device.fault() != CL_SUCCESS) throw;
      merge_unchecked(all_.row.unchecked,
                      {plain.captured.kernel.name, refusal.evidence.reason(), plain.captured.launch.number});
      forget_unwritten(plain.captured);
      if (execution_.workload.is_chain && !has_run_plain_) run_plain(plain, start);
    }
    execution_.session.activity.variant = 0;
    // No probe follows what is stored in an image.
    for (const TypedArgument& argument : plain.captured.arguments) {
      if (argument.kind == TypedArgument::Kind::kImage)
        unwritten_.write(Stretch{argument.memory->allocation});
    }
  }

  void forget_unwritten(const CapturedLaunch& launch) {
    for (const format::Region& region : launch.launch.snapshot->inputs.regions)
      unwritten_.write(area_of(launch.process, region));
  }

  void run_plain(ReadyLaunch& plain, const std::optional<SavedMemory>& start) {
    execution_.session.activity.variant = 0;
    has_run_plain_ = true;
    if (start) start->restore();
    plain.set_arguments();
    memory_.forget_contents();
    plain.run();
  }

  void check_launch(ReadyLaunch& plain, const Reach& reach, std::optional<SavedMemory>& start) {
    const auto fatal = std::ranges::find(job_.fatal, plain.captured.launch.number, &Probe::Fatal::launch);
    if (fatal != job_.fatal.end() && (fatal->times > 1 || job_.only_bounds))
      cannot_run_here("{}", fatal->reason);
    execution_.session.activity.variant = Probe::kProbedRun;
    Sanitizing own;
    if (fatal != job_.fatal.end()) {
      // A barrier that only some reach may be what it died of.
      count_arrivals(reach, start.emplace(memory_, reach, true), own);
      if (own.findings.empty()) cannot_run_here("{}", fatal->reason);
      return add(own, plain.captured);
    }

    ProbedLaunch probed(execution_, reach, unwritten_,
                        job_.only_bounds ? probe::Scope::kBounds : probe::Scope::kEverything);
    const clc_log log = probed.run(start.emplace(memory_, reach, probed.probed().follows_untraced), own);
    const SavedMemory result(memory_, reach, probed.probed().follows_untraced);
    if (log.has_parted_ways != 0) {
      Sanitizing arrivals;
      start->restore();
      count_arrivals(reach, *start, arrivals);
      result.restore();
      // Past such a barrier, a driver may have run anything.
      if (!arrivals.findings.empty()) return add(arrivals, plain.captured);
    }

    // Without the state that the capture lacks, it may do what it never did in the application.
    if (!plain.captured.caveats.empty() && !result.is_as_captured())
      cannot_run_here("{}", plain.captured.caveats.front().reason);
    if (own.findings.empty()) {
      if (log.is_full != 0)
        cannot_run_here("it reads undefined memory in more places than the instrumentation can list");
      if (log.has_untraced_access != 0)
        cannot_run_here("it follows a pointer from memory to a place that the instrumentation does not know");
      if (log.has_too_many_barriers != 0)
        cannot_run_here("a work-item passes more barriers than the instrumentation can count");
      if (!job_.only_bounds)
        require_plain_result(plain, start, result,
                             probed.probed().uses_atomics || log.has_stored_undefined != 0);

    } else if (result.is_as_captured()) {
      ++all_.row.identical;
    }
    if (probed.shadow().size() >= all_.row.shadow_bytes) {
      all_.row.passes = probed.shadow().passes();
      all_.row.shadow_bytes = probed.shadow().size();
      all_.row.reachable_bytes = probed.shadow().reachable_bytes();
    }
    add(own, plain.captured);
    probed.shadow().update(unwritten_);
    if (job_.traces_nonfinite && own.findings.empty()) {
      for (const Finding& each : nonfinite_findings(execution_, reach, *start, result))
        merge_finding(all_.findings, each);
    }
    // Later launches that cannot be checked go on from the plain program's variables.
    if (execution_.workload.is_chain && !has_run_plain_ && has_variables(execution_.session, plain.captured))
      run_plain(plain, start);
  }

  void add(const Sanitizing& own, const CapturedLaunch& launch) {
    ++all_.row.checked;
    all_.row.kernel_ns += own.row.kernel_ns;
    for (Finding each : own.findings) {
      each.stray_address = execution_.session.memory.captured_address(each.stray_address);
      merge_finding(all_.findings, each);
    }
    for (const Finding& each : own.copies) merge_finding(all_.copies, each);
    if (std::ranges::count(own.findings, FindingKind::kDivergence, &Finding::kind) > 0)
      forget_unwritten(launch);
  }

  void count_arrivals(const Reach& reach, const SavedMemory& start, Sanitizing& into) {
    ProbedLaunch counting(execution_, reach, unwritten_, probe::Scope::kArrivals);
    if (counting.probed().counted_barriers == 0) return;
    const clc_log log = counting.run(start, into);
    // Without its barriers, the kernel may do much else that it never does.
    std::erase_if(into.findings, [](const Finding& each) { return each.kind != FindingKind::kDivergence; });
    if (log.has_run_out != 0)
      cannot_run_here(
          "its work-items diverge near a barrier, and it does not finish with the barriers removed");
  }

  // `may_vary` with the order of atomics, or with undefined bytes that it copies.
  void require_plain_result(ReadyLaunch& plain, const std::optional<SavedMemory>& start,
                            const SavedMemory& result, bool may_vary) {
    Likeness likeness = Likeness::kIdentical;
    if (!result.is_as_captured()) {
      run_plain(plain, start);
      likeness = result.likeness(execution_.experiment.rules);
    }
    if (likeness == Likeness::kDifferent && !may_vary)
      cannot_run_here("it gives a different result when it is instrumented");
    all_.row.identical += likeness == Likeness::kIdentical ? 1 : 0;
    all_.row.within_rounding += likeness == Likeness::kWithinRounding ? 1 : 0;
  }

  Execution& execution_;
  DeviceMemory& memory_ = execution_.session.memory;
  const Probe& job_;
  UnwrittenBytes unwritten_;
  Sanitizing all_;
  bool has_run_plain_ = false;  // the launch at hand
};

}  // namespace

Sanitizing sanitize(Execution& execution, const Probe& job) { return Sanitizer(execution, job).run(); }

}  // namespace clc::replay
