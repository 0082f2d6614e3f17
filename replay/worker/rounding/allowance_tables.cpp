#include "replay/worker/rounding/allowance_tables.hpp"

#include "common/base/output.hpp"
#include "common/base/packing.hpp"
#include "common/values/scalar_walk.hpp"
#include "launch/allowances.hpp"
#include "replay/worker/rounding/noise_gauge.hpp"

namespace clc::replay {
namespace {

constexpr uint64_t kMostNumbers = 16 << 20;
constexpr double kMostSeconds = 120;
// A larger one that the launch leaves as it was is taken for an input.
constexpr uint64_t kLargestUnchanged = 1 << 20;

bool is_large_input(const Execution& execution, const MemoryRange& range) {
  return !execution.workload.is_chain && range.size() > kLargestUnchanged &&
         range.before.hashed().hashes == range.after.value().hashed().hashes;
}

// With a doubt for each number.
std::vector<JudgedRange> all_numbers(Execution& execution, bool has_data_in_padding) {
  std::vector<JudgedRange> ranges;
  uint64_t numbers = 0;
  for (const ChainStep& step : execution.chain.steps) {
    for (const ChainCheck& check : step.checks) {
      JudgedRange judged{check, check.standard(execution.experiment.rules).with_noise(has_data_in_padding),
                         std::bind_front(&DeviceMemory::read, &execution.session.memory, check.area)};
      if (!judged.standard.is_noise_asked() || is_large_input(execution, check.range)) continue;
      const Type& type = *judged.standard.type;
      for_each_scalar(type, 0, type.size,
                      [&](Scalar, uint64_t) { numbers += check.range.size() / type.size; });
      if (numbers > kMostNumbers)
        cannot_run_here("its results have over {} numbers", format_count(kMostNumbers));
      const std::vector<std::byte> expected = check.range.after.value().read(0, check.range.size());
      for_each_scalar(type, 0, expected.size() / type.size * type.size, [&](Scalar scalar, uint64_t at) {
        Doubt& doubt = judged.doubts.emplace_back(Doubt{.offset = at, .scalar = scalar});
        std::memcpy(doubt.expected.data(), &expected[at], size_of(scalar));
      });
      double largest = 0;
      for (const Doubt& doubt : judged.doubts)
        largest = std::fmax(largest, magnitude_of(doubt.scalar, doubt.expected.data()));
      for (Doubt& doubt : judged.doubts) doubt.size = largest;
      ranges.push_back(std::move(judged));
    }
  }
  return ranges;
}

}  // namespace

void write_allowances(Execution& execution, const MeasureAllowances& job) {
  if (!execution.chain.why_unverifiable.empty()) cannot_run_here("{}", execution.chain.why_unverifiable);
  NoisyRuns runs(execution, {}, &execution.chain.process.device_of(execution.workload.first_launch()));
  const AllowanceFacts facts{"", runs.habits().has_data_in_padding(), runs.habits().takes_tickets};
  if (!runs.sources().empty()) {
    std::vector<JudgedRange> ranges = all_numbers(execution, facts.has_data_in_padding);
    NoiseGauge gauge(runs, ranges);
    for (const bool is_foreign : {false, true}) {
      if (gauge.seconds_per_run() * 2 * NoiseGauge::kRunsForAll > kMostSeconds)
        cannot_run_here("that would take over {} s", kMostSeconds);
      gauge.measure_all(runs.freedoms(is_foreign));
      for (const JudgedRange& judged : ranges) {
        const std::string table =
            allowance_table(*judged.standard.type, judged.check.range.size(), judged.doubts);
        if (!table.empty())
          write_output(
              job.folder / allowance_file(judged.check.area.memory, judged.check.area.offset,
                                          judged.check.range, execution.workload.is_chain, is_foreign),
              table);
      }
    }
  }
  write_output(job.folder / kAllowanceFactsFile, packed(facts));
}

}  // namespace clc::replay
