#include "replay/worker/chain/chain_replay.hpp"

#include <algorithm>

#include "common/base/text.hpp"

namespace clc::replay {
namespace {

using StepKind = ChainStep::Kind;

template <typename Work>
void naming_launch(const CapturedLaunch& launch, Activity& activity, Work work) {
  activity.launch = launch.launch.number;
  try {
    work();
  } catch (Refusal& refusal) {
    refusal.outcome.reason = fmt::format("launch {}, {}: {}", launch.launch.number,
                                         display_name(launch.kernel.name), refusal.outcome.reason);
    throw;
  }
  activity.launch = UINT64_MAX;
}

}  // namespace

ChainReplay::ChainReplay(Session& session, const ChainSpan& span, const Experiment& experiment)
    : session(session),
      chain(session.types, session.reader_of(*span.process), span),
      storage(session.device, chain),
      span_(span),
      experiment_(experiment) {
  for (const CapturedLaunch& launch : chain.launches) {
    naming_launch(launch, session.activity, [&] {
      setups_.emplace_back(session, launch, experiment.source,
                           [this](std::span<std::byte> bytes) { storage.relocate(bytes, 0); });
    });
  }
  for (const ChainStep& step : chain.steps) {
    if (step.kind == StepKind::kRead) read_.resize(std::max(read_.size(), step.source.size()));
  }
}

// After a refusal, commands may still be using the host's memory.
ChainReplay::~ChainReplay() { clFinish(session.device.queue.get()); }

ChainReplay::Kernels ChainReplay::prepare(const Variant& variant) const {
  Kernels kernels;
  std::set<std::pair<const format::Program*, bool>> started;
  for (const CapturedLaunch& launch : chain.launches) {
    const bool is_changed =
        launch.launch.number >= span_.first &&
        experiment_.chain.value().changed_kernels.contains(kernel_id(launch.process, launch.kernel));
    const bool is_rebuilt = is_changed && variant.changes_program();
    const KernelSetup& setup = setups_[kernels.size()];
    naming_launch(launch, session.activity, [&] {
      if (setup.has_state() && started.contains({launch.program, !is_rebuilt}))
        cannot_run_here(
            "it shares program-scope variables with a launch that runs another build of its program");
      kernels.push_back(setup.prepare(is_changed ? variant : Variant(),
                                      started.emplace(launch.program, is_rebuilt).second));
      storage.set_arguments(kernels.back().handle.get(), launch);
    });
  }
  return kernels;
}

void ChainReplay::finish() const {
  if (const cl_int status = clFinish(session.device.queue.get()); status != CL_SUCCESS)
    throw Refusal({Status::kCrashed, "a command failed on the device: " + error_name(status)});
}

void ChainReplay::load() {
  for (const ChainStep& step : chain.loads) {
    session.activity.enter(Stage::kPreparing);
    storage.write(step.target, step.bytes.read(0, step.bytes.size));
  }
}

void ChainReplay::enqueue_transfer(const ChainStep& step) {
  const Device& device = session.device;
  if (step.kind == StepKind::kWrite) {
    std::vector<std::byte>& bytes =
        written_[{step.bytes.content, step.bytes.offset, step.bytes.size, step.target.offset % 8}];
    if (bytes.empty()) storage.relocate(bytes = step.bytes.read(0, step.bytes.size), step.target.offset);
    enqueue_write(device, storage.at(step.target), bytes.data());
  }
  if (step.kind == StepKind::kFill) enqueue_fill(device, storage.at(step.target), step.pattern);
  if (step.kind == StepKind::kCopy) enqueue_copy(device, storage.at(step.source), storage.at(step.target));
  if (step.kind == StepKind::kRead) enqueue_read(device, storage.at(step.source), read_.data());
  if (step.kind == StepKind::kWait) finish();
}

void ChainReplay::run_stepwise(Kernels& kernels, const Watcher& watcher) {
  load();
  for (size_t index = 0, launches = 0; index < chain.steps.size(); ++index) {
    const ChainStep& step = chain.steps[index];
    const bool is_watched = index >= chain.lead_in;
    session.activity.enter(Stage::kPreparing);
    if (step.launch != nullptr) {
      naming_launch(*step.launch, session.activity, [&] {
        if (is_watched && watcher.before_launch)
          watcher.before_launch(*step.launch, setups_[launches], kernels[launches]);
        setups_[launches].run(kernels[launches]);
      });
      ++launches;
    } else {
      enqueue_transfer(step);
      finish();
    }
    if (is_watched && watcher.after_step) watcher.after_step(step);
  }
}

double ChainReplay::run_timed(const Kernels& kernels) {
  load();
  session.activity.enter(Stage::kRunning);
  double start = 0;
  for (size_t index = 0, launches = 0; index < chain.steps.size(); ++index) {
    if (index == chain.lead_in) {
      finish();
      start = seconds_now();
    }
    if (chain.steps[index].launch == nullptr) {
      enqueue_transfer(chain.steps[index]);
    } else {
      setups_[launches].enqueue(kernels[launches], nullptr);
      ++launches;
    }
  }
  finish();
  return (seconds_now() - start) * 1e9;
}

Measurement measure_chain(ChainReplay& replay, const Experiment& experiment) {
  const Sampling& sampling = experiment.sampling.value();
  Measurement measurement{.series = std::vector<Series>(experiment.variants.size()), .host_clock = true};
  std::vector<ChainReplay::Kernels> kernels;
  for (const Variant& variant : experiment.variants)
    replay.run_stepwise(kernels.emplace_back(replay.prepare(variant)), {});
  const double start = seconds_now();
  for (uint64_t round = 0; round < sampling.min_rounds ||
                           (round < sampling.max_rounds && seconds_now() - start < sampling.max_seconds);
       ++round) {
    for (size_t turn = 0; turn < kernels.size(); ++turn) {
      const size_t variant = (round + turn) % kernels.size();
      measurement.series[variant].samples_ns.push_back(replay.run_timed(kernels[variant]));
    }
  }
  return measurement;
}

}  // namespace clc::replay
