#include "replay/experiments/reduce/reduction.hpp"

#include "common/base/text.hpp"
#include "launch/reproducer/reproducer.hpp"
#include "replay/experiments/explain/explain.hpp"
#include "replay/experiments/reduce/steps.hpp"
#include "replay/experiments/reduce/terms.hpp"

namespace clc::replay {
namespace {

// Until the source is small, each attempt is dear, and more data than this slows the checker.
constexpr uint64_t kDataThatCanWait = 64 << 10;
// Of the time, for the last cuts of the data.
constexpr double kShareAfterCvise = 0.08;

void cut_launch(Shrinker& shrinker, uint64_t small_enough) {
  shrinker.begin_stage("cutting the work size");
  Witness uncut = shrinker.best();
  cut_work_size(shrinker);
  try {
    check_whole_launch(shrinker);
  } catch (const Error&) {
    shrinker.go_back_to(std::move(uncut));
    throw;
  }
  if (!shrinker.terms.is_checked_whole()) return;
  cut_numbers(shrinker);
  shrinker.begin_stage("cutting the data");
  if (small_enough == 0 || shrinker.specimen().data_bytes() > small_enough) drop_arguments(shrinker);
  cut_data(shrinker, small_enough);
}

// Without the checker, only what cannot change the launch's behaviour is taken away.
void shrink(Shrinker& shrinker, double seconds) {
  shrinker.begin_stage("dropping allocations");
  drop_unreachable_allocations(shrinker);
  shrinker.begin_stage("stripping unused code");
  strip_unused_code(shrinker);
  if (!shrinker.terms.checks) return;
  cut_launch(shrinker, kDataThatCanWait);
  if (shrinker.must_stop()) return;
  if (!shrinker.terms.is_checked_whole()) {
    shrinker.remarks.emplace(
        "it stays too slow for Oclgrind, which saw only two work-groups, so its data and its kernel are "
        "whole");
    return;
  }
  if (shrinker.specimen().code.empty()) {
    shrinker.remarks.emplace("its source no longer fails as one text, so it is whole");
  } else {
    shrinker.begin_stage("cutting statements");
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
  std::string text = fmt::format(
      "Kernel {}, reduced from launch {} of a capture.\n\nright on  {}\nwrong on  {}\n          {}\n\n",
      display_name(reduction.kernel), reduction.launch, device_text(terms.reference),
      device_text(terms.suspect), reduction.failure);
  if (reduction.explanation) {
    text += fmt::format("Experiments: {}.\n", reduction.explanation->evidence);
  } else if (terms.is_checked_whole()) {
    text += fmt::format("Oclgrind finds no bad access{}{}.\n", terms.checks->races ? ", no race" : "",
                        terms.checks->uninitialized ? ", no uninitialised value" : "");
  }
  if (terms.checker_agrees) text += "Oclgrind computes the expected result too.\n";
  return printable_lines(
      text + fmt::format("\n  cc *.c -lOpenCL -lm && ./a.out {}\n", shell_quote(terms.suspect.info.name)));
}

// What is left may differ in a way that OpenCL allows, which no driver's maintainer should be sent.
Explanation explain_reduced(Engine& engine, const format::Capture& capture, const Terms& terms,
                            const Outcome& failure, Listener& listener) {
  const Settings settings{.rules = terms.rules, .timeout = terms.timeout};
  Replayer replayer(engine, capture, engine.devices()[terms.suspect.index], settings, listener);
  const Group group;
  std::array results{Result{{capture.find_launch(0, 0), &group}, &replayer.target, failure}};
  explain_failures(replayer, results);
  return results[0].explanation.value();
}

}  // namespace

Reduction reduce_launch(Engine& engine, const ReductionOrder& order, Listener& listener) {
  const double started = seconds_now();
  const Settings& settings = order.settings;
  CaptureTypes types(order.capture);
  const format::ContentReader reader(*order.failing.task.ref.process);
  const CapturedLaunch captured(types, reader, order.failing.task.ref);
  if (!captured.caveats.empty())
    fail("launch {} cannot be reduced: {}", captured.launch.number, captured.caveats[0].reason);
  if (std::ranges::any_of(captured.ranges,
                          [](const MemoryRange& range) { return !range.memory->variable.empty(); }))
    fail("launch {} has a program-scope variable that the host reached, which a reproducer cannot express",
         captured.launch.number);

  StartingPoint start = find_terms(engine, order, captured);
  Reduction reduction{settings.reduce_folder.string(),
                      captured.process.number,
                      captured.launch.number,
                      captured.kernel.name,
                      start.terms.suspect.info.name,
                      start.terms.reference.info.name,
                      SpecimenSize(start.witness.specimen)};
  listener.note(fmt::format("reducing launch {}, {}, against {}: {}", reduction.launch,
                            display_name(reduction.kernel), device_text(start.terms.reference),
                            reduction.before.text()));
  Shrinker shrinker(engine, start.terms, std::move(start.witness), started, settings.time_limit, listener);
  shrinker.remarks = std::move(start.remarks);
  try {
    shrink(shrinker, settings.time_limit);
  } catch (const std::runtime_error& error) {
    shrinker.remarks.insert(fmt::format("it stopped early, and this is the best so far: {}", error.what()));
  }
  shrinker.begin_stage("");

  const Outcome& failure = shrinker.best().failure;
  reduction.after = SpecimenSize(shrinker.specimen());
  reduction.failure = failure.reason;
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
                               reproducer::ReproducerFormat::kC, settings.reduce_folder);
  if (!shrinker.must_stop())
    reduction.explanation = explain_reduced(engine, small, shrinker.terms, failure, listener);
  if (shrinker.is_interrupted()) reduction.explanation.reset();
  if (reduction.explanation && !is_one_of(reduction.explanation->cause, {Cause::kOptimizer, Cause::kUnknown}))
    shrinker.remarks.insert("this may be no fault of the driver's: " + reduction.explanation->evidence);
  reduction.remarks.assign(shrinker.remarks.begin(), shrinker.remarks.end());
  write_file(settings.reduce_folder / "README.txt", report_for_maintainers(reduction, shrinker.terms));
  return reduction;
}

}  // namespace clc::replay
