#include "replay/reduce/reduction.hpp"

#include "common/base/output.hpp"
#include "format/write/capture_folder.hpp"
#include "launch/reproducer/reproducer.hpp"
#include "replay/explain/culprit.hpp"
#include "replay/explain/explain.hpp"
#include "replay/reduce/steps.hpp"
#include "replay/reduce/terms.hpp"
#include "replay/save/isolation.hpp"

namespace clc::replay {
namespace {

// Until the source is small, each attempt is dear, and more data than this slows the checker.
constexpr uint64_t kDataThatCanWait = 64 << 10;
// Of the time, for the last cuts of the data.
constexpr double kShareAfterCvise = 0.08;

void cut_launch(Shrinker& shrinker, uint64_t small_enough) {
  shrinker.begin_stage("shrinking the work size");
  Witness uncut = shrinker.best();
  cut_work_size(shrinker);
  try {
    add_second_opinion(shrinker);
  } catch (const Error&) {
    shrinker.go_back_to(std::move(uncut));
    throw;
  }

  cut_numbers(shrinker);
  shrinker.begin_stage("shrinking the data");
  if (small_enough == 0 || shrinker.specimen().data_bytes() > small_enough) drop_arguments(shrinker);
  cut_data(shrinker, small_enough);
}

// Where nothing can look for faults, only what cannot change the launch's behaviour is taken away.
void shrink(Shrinker& shrinker, double seconds) {
  shrinker.begin_stage("dropping allocations");
  drop_unreachable_allocations(shrinker);
  shrinker.begin_stage("stripping unused code");
  strip_unused_code(shrinker);
  if (!shrinker.terms.is_checked()) return;
  cut_launch(shrinker, kDataThatCanWait);
  if (shrinker.must_stop()) return;

  if (shrinker.specimen().code.empty()) {
    shrinker.remarks.emplace(
        "its source no longer fails once its headers are inlined, so it was not reduced");
  } else {
    shrinker.begin_stage("removing statements");
    cut_statements(shrinker);
    cut_launch(shrinker, 0);
    shrinker.begin_stage("reducing with C-Vise");
    reduce_with_cvise(shrinker, kShareAfterCvise * seconds);
  }
  cut_launch(shrinker, 0);
}

std::string device_text(const Target& device) {
  return fmt::format("{} ({}, {})", device.info.name, device.info.platform, device.info.driver);
}

std::string report_for_maintainers(const Reduction& reduction, const Terms& terms) {
  if (!terms.findings.empty()) {
    return printable_lines(
        fmt::format("Kernel {}, reduced from launch {} of a capture.\n\nIt has a fault: {}\n\n"
                    "  cc *.c -lOpenCL -lm && clcapture run --sanitize ./a.out\n",
                    display_name(reduction.kernel), reduction.launch, reduction.failure));
  }
  std::string text = fmt::format(
      "Kernel {}, reduced from launch {} of a capture.\n\nright on  {}\nwrong on  {}\n          {}\n\n",
      display_name(reduction.kernel), reduction.launch, device_text(terms.reference),
      device_text(terms.suspect), reduction.failure);
  if (reduction.explanation) {
    text += fmt::format("Experiments: {}.\n", reduction.explanation->evidence);
  } else if (terms.checks) {
    text += fmt::format("Oclgrind finds no bad access, no race{}.\n",
                        terms.checks->uninitialized ? ", no uninitialised value" : "");
  }
  if (terms.checker_agrees) text += "Oclgrind computes the expected result too.\n";
  return printable_lines(
      text + fmt::format("\n  cc *.c -lOpenCL -lm && ./a.out {}\n", shell_quote(terms.suspect.info.name)));
}

// What is left may differ in a way that OpenCL allows, which no driver's maintainer should be sent.
Explanation explain_reduced(Engine& engine, const format::Capture& capture, const Terms& terms,
                            const Evidence& failure, Listener& listener) {
  const Request request{.rules = terms.rules, .timeout = terms.timeout};
  Replayer replayer(engine, capture,
                    terms.suspect.index < engine.devices().size() ? engine.devices()[terms.suspect.index]
                                                                  : *engine.checker(),
                    request, listener);
  return explain_failure(replayer, capture.find_launch(0, 0), failure);
}

Reduction reduce_launch(const ReductionOrder& order) {
  const double started = seconds_now();
  Engine& engine = order.replayer.engine;
  Listener& listener = order.replayer.listener;
  const format::ContentReader reader(*order.launch.process);
  const CapturedLaunch captured(order.replayer.types, reader, order.launch);
  if (!captured.caveats.empty())
    fail("launch {} cannot be reduced: {}", captured.launch.number, captured.caveats[0].reason);
  if (std::ranges::any_of(captured.ranges,
                          [](const MemoryRange& range) { return !range.memory->variable.empty(); }))
    fail("launch {} has a program-scope variable that the host accessed, which a reproducer cannot express",
         captured.launch.number);

  StartingPoint start = find_terms(engine, order, captured);
  Reduction reduction{order.study.folder.string(),      captured.process.number,
                      captured.launch.number,           captured.kernel.name,
                      start.terms.suspect.info.name,    start.terms.reference.info.name,
                      extent_of(start.witness.specimen)};
  listener.note(
      fmt::format("reducing launch {}, {}, {}: {}", reduction.launch, display_name(reduction.kernel),
                  order.findings.empty() ? "against " + device_text(start.terms.reference)
                                         : "keeping its " + std::string(name_of(order.findings[0].kind)),
                  reduction.before.text()));
  Shrinker shrinker(engine, start.terms, std::move(start.witness), started, order.replayer.request.time_limit,
                    listener);
  shrinker.remarks = std::move(start.remarks);
  try {
    shrink(shrinker, order.replayer.request.time_limit);
  } catch (const std::runtime_error& error) {
    shrinker.remarks.insert(fmt::format("it stopped early, and this is the best so far: {}", error.what()));
  }
  shrinker.begin_stage("");

  const Evidence& failure = shrinker.best().failure;
  reduction.after = extent_of(shrinker.specimen());
  reduction.failure = failure.reason();
  reduction.seconds = shrinker.seconds_spent();
  reduction.attempts = shrinker.attempts();
  reduction.is_interrupted = shrinker.is_interrupted();
  if (shrinker.must_stop())
    shrinker.remarks.emplace(shrinker.is_interrupted() ? "it was interrupted, and this is the best so far"
                                                       : kOutOfTime);
  const ScratchFolder scratch;
  shrinker.specimen().write_capture(scratch.path());
  const format::Capture small(scratch.path());
  reproducer::write_reproducer(small, small.find_launch(0, 0), shrinker.terms.rules,
                               reproducer::ReproducerFormat::kC, order.study.folder);
  if (!shrinker.must_stop() && order.findings.empty())
    reduction.explanation = explain_reduced(engine, small, shrinker.terms, failure, listener);
  if (shrinker.is_interrupted()) reduction.explanation.reset();
  if (reduction.explanation && !is_one_of(reduction.explanation->cause, {Cause::kOptimizer, Cause::kUnknown}))
    shrinker.remarks.insert("this may not be a driver bug: " + reduction.explanation->evidence);
  reduction.remarks.assign(shrinker.remarks.begin(), shrinker.remarks.end());
  write_output(order.study.folder / "README.txt", report_for_maintainers(reduction, shrinker.terms));
  return reduction;
}

Reduction reduce_with(const Reduce& study, Replayer& replayer, LaunchRef launch, const Evidence& failure,
                      std::vector<Finding> findings = {}) {
  const ScratchFolder drivers_cache;
  const std::atomic<bool>& interrupted = replayer.listener.defer_interrupts();
  try {
    return reduce_launch(
        {study, replayer, launch, failure, interrupted, drivers_cache.path(), std::move(findings)});
  } catch (const Error&) {
    if (interrupted) fail("interrupted before anything was reduced; nothing is written");
    throw;
  }
}

Reduction reduce_failure(const Reduce& study, Replayer& replayer, const Result& result) {
  const Workload& workload = result.task.workload;
  if (!workload.is_chain) return reduce_with(study, replayer, workload.front(), result.evidence);
  const std::unique_ptr<Culprit> culprit = find_culprit(replayer, workload, result.evidence, true);
  if (!culprit)
    fail("no launch of {} fails alone, so there is nothing to reduce; try --explain", result.task.title());
  return reduce_with(study, culprit->replayer, culprit->launch, culprit->failure);
}

Reduction reduce_finding(const Reduce& study, Replayer& replayer, const Result& result) {
  std::vector<Finding> findings = result.findings;
  std::stable_partition(findings.begin(), findings.end(), std::mem_fn(&Finding::is_fault));
  const Workload& workload = result.task.workload;
  if (!workload.is_chain) return reduce_with(study, replayer, workload.front(), result.evidence, findings);
  const Isolation alone(replayer, workload, {findings.front().launch}, {}, replayer.target);
  if (alone.launches.empty())
    fail("the chain does not reach the end of launch {}; capture that with --launches",
         findings.front().launch);
  Replayer own(replayer.engine, alone.capture(), replayer.target, replayer.request, replayer.listener);
  return reduce_with(study, own, alone.launches.front(), result.evidence, findings);
}

}  // namespace

Conductor prepare(const Reduce& study, const Plan& plan) {
  // A folder that cannot be written must not cost a quarter of an hour.
  format::require_new_folder(study.folder, plan.capture.folder());
  return {.at_end = [&study](std::deque<Survey>& surveys) {
    std::string unjudged;
    for (Survey& survey : surveys) {
      for (const Result& result : survey.results) {
        if (unjudged.empty() && !result.evidence.passed())
          unjudged = fmt::format("{} has no verdict: {}", result.task.title(), result.evidence.reason());
        if (std::ranges::any_of(result.findings, &Finding::is_fault))
          return void(survey.report.reduction = reduce_finding(study, survey.replayer, result));
        if (is_failure(result.evidence.status()))
          return void(survey.report.reduction = reduce_failure(study, survey.replayer, result));
      }
    }
    fail("no selected launch fails on {}, so there is nothing to reduce; {}",
         surveys.size() == 1 ? surveys[0].replayer.target.info.name : "these devices",
         unjudged.empty() ? "name the device that gets it wrong with --device, or add --sanitize" : unjudged);
  }};
}

}  // namespace clc::replay
