#include "replay/worker/execution.hpp"

#include "replay/worker/features.hpp"
#include "replay/worker/values/trail_memory.hpp"

namespace clc::replay {
namespace {

using StepKind = ChainStep::Kind;

// Of the host's writes, so many bytes stay at hand for the next run.
constexpr uint64_t kMostWrittenKept = 64 << 20;

}  // namespace

void Execution::naming(const CapturedLaunch& launch, const auto& work) const {
  if (!workload.is_chain) return work();
  session.activity.launch = launch.launch.number;
  try {
    work();
  } catch (Refusal& refusal) {
    refusal.evidence.add(InLaunch{launch.launch.number, launch.kernel.name});
    throw;
  }
  session.activity.launch = UINT64_MAX;
}

Execution::Execution(Session& session, const Workload& workload, const Experiment& experiment,
                     bool needs_outputs)
    : session(session),
      workload(workload),
      experiment(experiment),
      chain(workload.chain(session.types, session.reader_of(*workload.process), needs_outputs)),
      start(session.memory, session.device, fit_for_device(), experiment.memory) {
  for (const ChainStep& step : chain.steps) {
    if (step.kind == StepKind::kRead) read_.resize(std::max(read_.size(), step.source.size()));
  }
}

// What the device lacks says more than the allocation that it would then refuse.
const Chain& Execution::fit_for_device() const {
  std::set<const format::Kernel*> seen;
  for (const CapturedLaunch& launch : chain.launches) {
    if (!seen.insert(&launch.kernel).second) continue;
    naming(launch, [&] {
      require_argument_features(session.device, launch.process.device_of(launch.launch), launch.arguments);
    });
  }
  return chain;
}

// After a refusal, commands may still be using the host's memory.
Execution::~Execution() { clFinish(session.device.queue.get()); }

bool Execution::is_changed(const CapturedLaunch& launch) const {
  return launch.launch.number >= workload.first && workload.changes(kernel_id(launch.process, launch.kernel));
}

Execution::Kernels Execution::prepare(const Variant& variant, const KernelMaker& make) const {
  Kernels kernels;
  std::set<std::pair<const format::Program*, bool>> started;
  // A kernel cannot be told to forget its pointers, so launches that have none get another.
  std::map<std::tuple<const format::Kernel*, bool, bool>, BuiltKernel*> shared;

  for (const CapturedLaunch& launch : chain.launches) {
    const Variant& own = variant_of(launch, variant);
    std::optional<ReadyLaunch>& ready = kernels.launches.emplace_back();
    if (own.is_left_out) continue;
    naming(launch, [&] {
      BuiltKernel*& kernel =
          shared[{&launch.kernel, is_changed(launch), launch.launch.snapshot->inputs.indirect.empty()}];
      if (kernel == nullptr) {
        const bool has_state = !session.types.of(*launch.program).program_variables.empty();
        if (has_state && started.contains({launch.program, !own.changes_program()}))
          cannot_run_here(
              "it shares program-scope variables with a launch that runs another build of its program");
        const bool is_first = started.emplace(launch.program, own.changes_program()).second;
        if (make) kernel = make(kernels.built, launch, has_state && is_first);
        if (kernel == nullptr && own.noted) {
          kernel = &kernels.built.emplace_back(
              idle_kernel(session,
                          {*launch.program, launch.process.device_of(launch.launch), launch.kernel.name, own,
                           experiment.source},
                          has_state && is_first));
        }
        if (kernel == nullptr)
          kernel =
              &kernels.built.emplace_back(session, launch, own, experiment.source, has_state && is_first);
      }
      ready.emplace(session, launch, own, *kernel);
    });
  }
  return kernels;
}

std::vector<Area> Execution::exhibits(const ChainStep& step) const {
  std::vector<Area> areas;
  if (workload.is_chain) std::ranges::transform(step.checks, std::back_inserter(areas), &ChainCheck::area);
  if (!workload.is_chain) std::ranges::transform(chain.loads, std::back_inserter(areas), &ChainStep::target);
  return areas;
}

std::pair<size_t, uint64_t> Execution::place_of(const ChainStep& step, const ChainCheck& check) const {
  if (workload.is_chain) return {&check - step.checks.data(), 0};
  return {check.range.region, check.range.before.offset};
}

void Execution::finish() const {
  if (const cl_int status = clFinish(session.device.queue.get()); status != CL_SUCCESS)
    throw Refusal(DeviceFault{false, status});
}

void Execution::enter_step(size_t index) {
  if (!session.memory.changes_before(index) && !start.loads_before(index)) return;
  finish();
  const double began = seconds_now();
  session.memory.enter_step(index);
  written_.clear();  // their pointers may have moved
  start.load_before(index);
  own_seconds_ += seconds_now() - began;
}

const std::byte* Execution::bytes_to_write(const ChainStep& step) {
  const std::array<uint64_t, 4> key{step.bytes.content, step.bytes.offset, step.bytes.size,
                                    step.target.offset % 8};
  if (const auto kept = written_.find(key); kept != written_.end()) return kept->second.data();
  finish();
  const double began = seconds_now();
  if (written_size_ > kMostWrittenKept) {
    written_.clear();
    written_size_ = 0;
  }
  std::vector<std::byte> bytes = step.bytes.read(0, step.bytes.size);
  session.memory.relocate(bytes, step.target.offset);
  written_size_ += bytes.size();
  own_seconds_ += seconds_now() - began;
  return (written_[key] = std::move(bytes)).data();
}

void Execution::enqueue_transfer(const ChainStep& step) {
  const Device& device = session.device;
  DeviceMemory& memory = session.memory;
  if (step.kind == StepKind::kWrite)
    enqueue_write(device, memory.hand_over(step.target), bytes_to_write(step));
  if (step.kind == StepKind::kFill) enqueue_fill(device, memory.hand_over(step.target), step.pattern);
  if (step.kind == StepKind::kCopy)
    enqueue_copy(device, memory.hand_over(step.source), memory.hand_over(step.target));
  if (step.kind == StepKind::kRead) enqueue_read(device, memory.hand_over(step.source), read_.data());
  if (step.kind == StepKind::kWait) finish();
}

void Execution::run_steps(Kernels& kernels, size_t end, const Watcher& watcher) {
  launches_ = 0;
  launches_ns_ = 0;
  for (BuiltKernel& kernel : kernels.built) kernel.declared.clear();
  for (size_t index = 0; index < end; ++index) {
    const ChainStep& step = chain.steps[index];
    const bool is_watched = index >= chain.lead_in;
    session.activity.enter(Stage::kPreparing);
    enter_step(index);
    if (step.launch == nullptr) {
      enqueue_transfer(step);
      finish();
    } else if (std::optional<ReadyLaunch>& launch = kernels.launches[launches_++]) {
      naming(*step.launch, [&] {
        if (is_watched && watcher.in_place_of_launch) return watcher.in_place_of_launch(*launch);
        launch->set_arguments();
        if (is_watched && watcher.before_launch) watcher.before_launch(*launch);
        session.memory.forget_contents();
        const RunTime time = launch->run();
        launches_ns_ += time.host_ns;
        if (is_watched && watcher.after_launch) watcher.after_launch(*launch, time);
      });
      if (step.launch->launch.number == watcher.last_launch) return;
    }
    if (is_watched && watcher.after_step) watcher.after_step(step);
  }
}

double Execution::run(Kernels& kernels, const Watcher& watcher) {
  session.activity.enter(Stage::kPreparing);
  start.load();
  run_steps(kernels, chain.steps.size(), watcher);
  return launches_ns_;
}

void Execution::rewind(Kernels& kernels) {
  start.restore();
  run_steps(kernels, chain.lead_in, {});
  // Outside the time, where only the kernel is timed.
  if (!workload.is_chain) kernels.launches.front().value().set_arguments();
}

RunTime Execution::run_timed(Kernels& kernels) {
  session.memory.forget_contents();
  if (!workload.is_chain) return kernels.launches.front().value().run();
  session.activity.enter(Stage::kRunning);
  own_seconds_ = 0;
  const double began = seconds_now();
  for (size_t index = chain.lead_in; index < chain.steps.size(); ++index) {
    enter_step(index);
    if (chain.steps[index].launch == nullptr) {
      enqueue_transfer(chain.steps[index]);
    } else if (const std::optional<ReadyLaunch>& launch = kernels.launches[launches_++]) {
      launch->set_arguments();
      launch->enqueue(nullptr);
    }
  }
  finish();
  session.activity.enter(Stage::kPreparing);
  return {(seconds_now() - began - own_seconds_) * 1e9};
}

}  // namespace clc::replay
