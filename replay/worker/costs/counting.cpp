#include "replay/worker/costs/counting.hpp"

#include <bit>

#include "frontend/text/options.hpp"
#include "probe/runtime/counts.h"
#include "probe/runtime/records.h"
#include "replay/worker/costs/patterns.hpp"
#include "replay/worker/costs/prices.hpp"
#include "replay/worker/sanitizer/probed_kernel.hpp"
#include "replay/worker/sanitizer/saved_memory.hpp"

namespace clc::replay {
namespace {

using probe::Effort;

// For the counters, and likewise for the samples.
constexpr uint64_t kMostProbeWords = 2 << 20;
constexpr int kTimedRuns = 3;

Widths widths_of(const Device& device, const BuiltKernel& plain) {
  Widths widths;
  size_t warp = 0;
  if (device.has("cl_nv_device_attribute_query")) {
    warp = device.get<cl_uint>(CL_DEVICE_WARP_SIZE_NV);
  } else if (device.has("cl_amd_device_attribute_query") && (device.info.type & CL_DEVICE_TYPE_GPU) != 0) {
    warp = device.get<cl_uint>(CL_DEVICE_WAVEFRONT_WIDTH_AMD);
    widths.banks = std::max(device.get<cl_uint>(CL_DEVICE_LOCAL_MEM_BANKS_AMD), 1U);
  } else if ((device.info.type & CL_DEVICE_TYPE_GPU) != 0) {
    warp = query<size_t>(clGetKernelWorkGroupInfo, plain.handle.get(), device.id,
                         CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE);
  }
  widths.is_told = std::has_single_bit(warp) && warp >= 4 && warp <= 128;
  if (widths.is_told) widths.warp = warp;
  return widths;
}

uint64_t pixel_bytes(const CapturedLaunch& launch, const probe::Operation& operation) {
  if (operation.image) return launch.arguments.at(*operation.image).memory->pixel_size;
  // In a function of its own, it is taken for the first that can be used so.
  const Access barred = operation.effort == Effort::kImageRead ? Access::kWriteOnly : Access::kReadOnly;
  const auto image = std::ranges::find_if(launch.arguments, [&](const TypedArgument& each) {
    return each.kind == TypedArgument::Kind::kImage && each.access != barred;
  });
  return image != launch.arguments.end() ? image->memory->pixel_size : 0;
}

uint64_t span_of(const CapturedLaunch& launch) {
  uint64_t span = 0;
  for (const MemoryRange& range : launch.ranges)
    span += range.size() * (launch.may_write(range) && launch.access_to(range) != Access::kWriteOnly ? 2 : 1);
  return span;
}

// One launch with counters.
class CountedLaunch {
 public:
  CountedLaunch(Execution& execution, const Reach& reach, const Count& job, const Widths& widths)
      : built_(execution, reach, UnwrittenBytes(),
               job.takes_samples ? probe::Scope::kSamples : probe::Scope::kCounts),
        widths_(widths) {
    const Device& device = built_.session.device;
    const WorkSize& local = built_.launch.local;
    const uint64_t items = items_in(built_.launch.global);
    const uint64_t groups =
        local.empty() ? items : items_in(rounded_up(built_.launch.global, local)) / items_in(local);
    const uint64_t warps =
        local.empty() ? (items - 1) / widths.warp + 1 : groups * ((items_in(local) - 1) / widths.warp + 1);
    const uint64_t rows = std::max<uint64_t>(kMostProbeWords / listing_.counters, 2);
    const bool runs_in_turn =
        device.info.quirks().runs_groups_in_turn && (device.info.type & CL_DEVICE_TYPE_CPU) != 0;
    head_ = {.shared_rows = static_cast<uint>(std::bit_floor(std::min({rows / 2, items, uint64_t{4096}}))),
             .own_rows = static_cast<uint>(runs_in_turn ? std::min(rows / 2, groups) : 0),
             .width_bits = static_cast<uint>(std::countr_zero(widths.warp)),
             .spread_bits = static_cast<uint>(std::bit_width((warps - 1) / CLC_SAMPLED_WARPS)),
             .goes_by_global_id = local.empty() ? 1U : 0U};
    const uint64_t lanes = listing_.samples.empty() ? 0 : uint64_t{CLC_SAMPLED_WARPS} * widths.warp;
    if (lanes > 0)
      head_.depth = std::clamp<uint64_t>(kMostProbeWords / (2 * lanes * listing_.samples.size()), 1, 16);
    first_sample_ = kHeadWords + uint64_t{head_.shared_rows + head_.own_rows} * listing_.counters;
    words_.resize(first_sample_ + lanes * (CLC_ID_WORDS + listing_.samples.size() * (1 + 2 * head_.depth)));
    std::memcpy(words_.data(), &head_, sizeof head_);
    built_.kernel.give_probe_memory(device, std::as_bytes(std::span(words_)));
    built_.run();
    built_.kernel.read_probe_memory(device, 0, std::as_writable_bytes(std::span(words_)));
    std::memcpy(&head_, words_.data(), sizeof head_);
  }

  void add_to(Tally& tally, Prices* prices) const {
    if (tally.launches++ == 0) {
      tally.listing = listing_;
      tally.files = built_.program.files;
      tally.counts.resize(listing_.counters);
      tally.totals.resize(listing_.operations.size());
      tally.patterns.resize(listing_.samples.size());
    }
    std::vector<uint64_t> counts(listing_.counters);
    for (uint64_t at = kHeadWords; at < first_sample_; ++at)
      counts[(at - kHeadWords) % counts.size()] += words_[at];
    std::ranges::transform(counts, tally.counts, tally.counts.begin(), std::plus());
    const WorkSize& global = built_.launch.global;
    const std::vector<Pattern> patterns =
        patterns_in({std::span(words_).subspan(first_sample_), head_.depth, widths_,
                     (built_.launch.local.empty() ? global : built_.launch.local)[0], global.size()},
                    listing_);
    for (size_t index = 0; index < patterns.size(); ++index)
      add_pattern(patterns[index], tally.patterns[index]);
    for (size_t index = 0; index < tally.totals.size(); ++index)
      add_operation(index, counts, patterns, prices, tally.totals[index]);
    tally.work_items += items_in(global);
    tally.groups += head_.groups;
    tally.span += span_of(built_.launch.captured);
  }

  bool uses_atomics() const {
    return std::ranges::count(listing_.operations, Effort::kAtomic, &probe::Operation::effort) > 0;
  }

 private:
  static constexpr uint64_t kHeadWords = sizeof(clc_counts) / sizeof(uint64_t);

  static void add_pattern(const Pattern& own, Pattern& sum) {
    sum = {sum.times + own.times,         sum.lanes + own.lanes,
           sum.cost + own.cost,           sum.least_cost + own.least_cost,
           sum.new_lines + own.new_lines, sum.work_item.empty() ? own.work_item : sum.work_item};
  }

  void add_operation(size_t index, const std::vector<uint64_t>& counts, const std::vector<Pattern>& patterns,
                     Prices* prices, OperationTotal& total) const {
    const probe::Operation& operation = listing_.operations[index];
    const uint64_t count = counts[operation.counter];
    if (count == 0) return;
    const bool is_of_image = is_one_of(operation.effort, {Effort::kImageRead, Effort::kImageWrite});
    const uint64_t bytes =
        count * (is_of_image ? pixel_bytes(built_.launch.captured, operation)
                             : operation.bytes * (operation.effort == Effort::kAtomic ? 2 : 1));
    const Pattern pattern = operation.sample ? patterns[*operation.sample] : Pattern();
    total.count += count;
    total.bytes += bytes;
    if (is_one_of<uint32_t>(operation.space, {CLC_GLOBAL, CLC_CONSTANT}))
      total.traffic += pattern.lanes > 0
                           ? static_cast<double>(count) * pattern.new_lines * kCacheLine / pattern.lanes
                           : bytes;
    if (prices == nullptr) return;
    total.is_costly = operation.effort == Effort::kFunction && prices->is_costly(operation);
    total.ns += std::min(count, counts[operation.hoisted_counter]) *
                prices->of(operation, pattern.times > 0 && 2 * pattern.cost > pattern.lanes);
  }

  ProbedKernel built_;
  const probe::Listing& listing_ = built_.program.probed.listing;
  const Widths widths_;
  clc_counts head_{};
  uint64_t first_sample_ = 0;
  std::vector<uint64_t> words_;
};

class Counting {
 public:
  Counting(Execution& execution, const Count& job) : execution_(execution), job_(job) {}

  std::vector<Tally> run() && {
    Execution::Kernels kernels = execution_.prepare(execution_.experiment.variant);
    execution_.run(kernels, {.in_place_of_launch = [this](ReadyLaunch& plain) { take_launch(plain); }});
    return std::move(tallies_);
  }

 private:
  // The device is left with the plain kernel's result.
  void take_launch(ReadyLaunch& plain) {
    const CapturedLaunch& captured = plain.captured;
    const KernelId kernel = kernel_id(captured.process, captured.kernel);
    const Reach reach(plain, session_.memory);
    const SavedMemory start(session_.memory, reach, true);
    if (!execution_.workload.changes(kernel)) return void(start.run_from_here(plain));
    const auto [place, is_new] = places_.try_emplace(kernel, tallies_.size());
    if (is_new) tallies_.push_back({captured.launch.number, captured.kernel.name});
    Tally& tally = tallies_[place->second];
    try {
      if (tally.obstacle.empty()) return count(plain, reach, start, tally);
    } catch (const Refusal& refusal) {
      if (session_.device.fault() != CL_SUCCESS) throw;
      tally = {tally.launch, tally.kernel, refusal.evidence.reason()};
    }
    if (execution_.workload.is_chain) start.run_from_here(plain);
  }

  void count(ReadyLaunch& plain, const Reach& reach, const SavedMemory& start, Tally& tally) {
    const CapturedLaunch& captured = plain.captured;
    require_own_start(execution_, captured);
    tally.widths = widths_of(session_.device, plain.kernel);
    const CountedLaunch counted(execution_, reach, job_, tally.widths);
    const SavedMemory result(session_.memory, reach, true);
    double ns = start.run_from_here(plain).best_ns();
    if (!counted.uses_atomics() &&
        result.likeness(execution_.experiment.rules) == SavedMemory::Likeness::kDifferent)
      session_.programs.note(
          fmt::format("{} gives a different result when it is instrumented, so its counts may be off",
                      captured.kernel.name));
    if (!job_.has_prices) return counted.add_to(tally, nullptr);

    const bool can_repeat = tally.launches == 0 && !has_variables(session_, captured);
    for (int runs = 1; can_repeat && runs < kTimedRuns; ++runs)
      ns = std::min(ns, start.run_from_here(plain).best_ns());
    const bool is_relaxed = frontend::has_option(
        captured.program->portable().build.options + " " + execution_.variant_of(captured).options,
        "-cl-fast-relaxed-math");
    Prices& prices = prices_.try_emplace(is_relaxed, session_, is_relaxed).first->second;
    counted.add_to(tally, &prices);
    tally.ns += ns;
    tally.compute_units = session_.device.get<cl_uint>(CL_DEVICE_MAX_COMPUTE_UNITS);
    tally.peaks = prices.peaks(tally.span / tally.launches);
  }

  Execution& execution_;
  Session& session_ = execution_.session;
  const Count& job_;
  std::vector<Tally> tallies_;
  std::map<KernelId, size_t> places_;
  std::map<bool, Prices> prices_;
};

}  // namespace

std::vector<Tally> count_lines(Execution& execution, const Count& job) {
  return Counting(execution, job).run();
}

}  // namespace clc::replay
