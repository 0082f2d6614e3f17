#include "replay/worker/measurement.hpp"

#include <algorithm>
#include <ctime>
#include <random>

#include "replay/worker/host_conditions.hpp"
#include "replay/worker/processor_counters.hpp"

namespace clc::replay {
namespace {

// Sampling may stop once the median's interval is within this share of it, either way.
constexpr double kPrecision = 0.01;
constexpr uint64_t kRoundsToJudge = 12;

// Pushes the launch's data out of the device's caches, by having every compute unit write other memory.
class CacheFlusher {
 public:
  explicit CacheFlusher(const Device& device) : queue_(device.queue.get()) {
    // Some drivers report one core's cache and not the last level.
    const uint64_t wanted =
        std::max<uint64_t>(2 * device.get<cl_ulong>(CL_DEVICE_GLOBAL_MEM_CACHE_SIZE), 128 << 20);
    items_ = std::min(wanted, device.get<cl_ulong>(CL_DEVICE_MAX_MEM_ALLOC_SIZE)) / sizeof(cl_uint16);
    cl_context context = device.context.get();
    const char* source = "kernel void flush(global uint16* data) { data[get_global_id(0)] += 1; }";
    program_.reset(create("create a program", clCreateProgramWithSource, context, 1, &source, nullptr));
    check(clBuildProgram(program_.get(), 1, &device.id, "", nullptr, nullptr), "build the kernel of --cold");
    kernel_.reset(create("create the kernel of --cold", clCreateKernel, program_.get(), "flush"));
    cl_mem buffer = create("allocate memory for --cold", clCreateBuffer, context, CL_MEM_READ_WRITE,
                           items_ * sizeof(cl_uint16), nullptr);
    buffer_.reset(buffer);
    check(clSetKernelArg(kernel_.get(), 0, sizeof buffer, &buffer), "take the memory of --cold");
  }

  void flush() const {
    check(clEnqueueNDRangeKernel(queue_, kernel_.get(), 1, nullptr, &items_, nullptr, 0, nullptr, nullptr),
          "flush the cache");
    check(clFinish(queue_), "flush the cache");
  }

 private:
  cl_command_queue queue_;
  size_t items_ = 0;
  ProgramHandle program_;
  KernelHandle kernel_;
  MemoryHandle buffer_;
};

Resources resources_of(const BuiltKernel& kernel, const Device& device) {
  const auto ask = [&](cl_kernel_work_group_info name) {
    cl_ulong value = 0;
    const bool is_told = clGetKernelWorkGroupInfo(kernel.handle.get(), device.id, name, sizeof value, &value,
                                                  nullptr) == CL_SUCCESS;
    return is_told ? std::optional<uint64_t>(value) : std::nullopt;
  };
  return {ask(CL_KERNEL_PRIVATE_MEM_SIZE), ask(CL_KERNEL_LOCAL_MEM_SIZE),
          device.has("cl_intel_required_subgroup_size") ? ask(CL_KERNEL_SPILL_MEM_SIZE_INTEL) : std::nullopt,
          ask(CL_KERNEL_WORK_GROUP_SIZE), ask(CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE)};
}

class Sampler {
 public:
  Sampler(Execution& execution, const Time& job, Execution* rival) : session_(execution.session) {
    if (rival != nullptr) warm_up(*rival, {});
    for (const Variant& variant : job.others) warm_up(execution, variant);
    warm_up(execution, execution.experiment.variant);
    host_ = {};
    // A simulator has no cache, and would take minutes over the flush.
    if (job.cold && !session_.device.info.quirks().is_simulator) flusher_.emplace(session_.device);
  }

  void run_round() {
    if (is_on_processor()) host_.time_yardstick();
    std::shuffle(order_.begin(), order_.end(), random_);
    for (const size_t index : order_) {
      session_.activity.variant = index;
      Entrant& entrant = entrants_[index];
      start_afresh(entrant);
      const std::clock_t before = std::clock();
      entrant.times.push_back(entrant.execution.run_timed(entrant.kernels));
      entrant.processor_ns.push_back(1e9 / CLOCKS_PER_SEC * (std::clock() - before));
    }
  }

  // In runs of their own, which no timing includes.
  void count_events() {
    for (Entrant& entrant : entrants_) {
      entrant.counters = processor_counters(
          is_on_processor(), [&] { start_afresh(entrant); },
          [&] { entrant.execution.run_timed(entrant.kernels); });
    }
  }

  Measurement result() const {
    Measurement measurement;
    const Conditions conditions = host_.conditions();
    for (const Entrant& entrant : entrants_) {
      measurement.host_clock |=
          2 * static_cast<size_t>(std::ranges::count_if(entrant.times, &RunTime::is_credible)) <=
          entrant.times.size();
    }
    for (const auto& [execution, kernels, times, processor_ns, counters] : entrants_) {
      Series& series =
          measurement.series.emplace_back(Series{.conditions = conditions, .counters = counters});
      if (!execution.workload.is_chain) {
        series.build_ns = kernels.built.front().build_ns;
        series.resources = resources_of(kernels.built.front(), session_.device);
      }
      if (is_on_processor()) series.processor_ns = estimate_median(processor_ns).median;
      for (const RunTime& time : times)
        series.samples_ns.push_back(measurement.host_clock ? time.host_ns : time.best_ns());
    }

    return measurement;
  }

 private:
  struct Entrant {
    Execution& execution;
    Execution::Kernels kernels;
    std::vector<RunTime> times;
    std::vector<double> processor_ns;
    std::vector<Counter> counters;
  };

  bool is_on_processor() const { return (session_.device.info.type & CL_DEVICE_TYPE_CPU) != 0; }

  void start_afresh(Entrant& entrant) const {
    entrant.execution.rewind(entrant.kernels);
    if (flusher_) flusher_->flush();
  }

  // The untimed first run also shows which memory the variant writes.
  void warm_up(Execution& execution, const Variant& variant) {
    session_.activity.variant = order_.emplace_back(entrants_.size());
    entrants_.push_back({execution, execution.prepare(variant)});
    const double run_ns = execution.run(entrants_.back().kernels, {});
    // The timeout is for one kernel, and a chain's will run in one go.
    if (execution.workload.is_chain)
      session_.activity.allowance = session_.activity.allowance + 20e-9 * run_ns;
    execution.start.keep_changed();
  }

  Session& session_;
  HostWatch host_;
  std::deque<Entrant> entrants_;
  std::vector<size_t> order_;
  std::optional<CacheFlusher> flusher_;
  std::minstd_rand random_;
};

bool is_precise(const Measurement& measurement) {
  const auto is_tight = [](const MedianEstimate& estimate) {
    return estimate.high - estimate.low <= 2 * kPrecision * estimate.median;
  };
  const std::vector<Series>& series = measurement.series;
  if (series.size() == 2) return is_tight(paired_ratio(series[0], series[1]));
  return std::ranges::all_of(series,
                             [&](const Series& each) { return is_tight(estimate_median(each.samples_ns)); });
}

}  // namespace

Measurement measure(Execution& execution, const Time& job, Execution* rival) {
  const Sampling& sampling = job.sampling;
  Sampler sampler(execution, job, rival);
  const double start = seconds_now();
  uint64_t next_look = kRoundsToJudge;
  for (uint64_t rounds = 1;; ++rounds) {
    sampler.run_round();
    const double elapsed = seconds_now() - start;
    if (rounds < sampling.min_rounds) continue;
    if (rounds >= sampling.max_rounds || elapsed >= sampling.max_seconds) break;
    if (rounds < next_look || elapsed < sampling.min_seconds) continue;
    if (is_precise(sampler.result())) break;
    next_look = rounds + rounds / 2;
  }
  if (job.counters) sampler.count_events();
  return sampler.result();
}

}  // namespace clc::replay
