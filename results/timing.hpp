#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace clc::results {

enum class Speed : uint8_t { kSame, kFaster, kSlower };
inline const char* name_of(Speed speed) {
  return speed == Speed::kFaster ? "faster" : speed == Speed::kSlower ? "slower" : "no measurable difference";
}

// New time over old time, with the range that noise leaves open.
struct Ratio {
  double value = 1;
  double low = 1;
  double high = 1;

  Speed speed() const { return low > 1 ? Speed::kSlower : high < 1 ? Speed::kFaster : Speed::kSame; }
  bool is_slower_by(double percent) const { return speed() == Speed::kSlower && value > 1 + percent / 100; }
};

// As the driver reports them for a built kernel. None where it does not say.
struct Resources {
  std::optional<uint64_t> private_bytes;
  std::optional<uint64_t> local_bytes;
  std::optional<uint64_t> spill_bytes;
  std::optional<uint64_t> largest_group;
  std::optional<uint64_t> preferred_multiple;
};

// Something counted over one run.
struct Counter {
  std::string source;  // "linux" or "probes"
  std::string name;
  std::optional<double> value;
  std::string remark;  // why there is no value, or what it leaves out
};

// What the host was like while times were taken.
struct Conditions {
  double load = 0;          // the share of all its cores that other processes used
  double yardstick_ns = 0;  // what a fixed piece of arithmetic took; 0 unless the device is a CPU
};

// What a result is recognised by, within rounding, where its memory is not at hand.
struct RangeDigest {
  std::string name;
  std::string integers;    // a hash of all but the floating-point numbers
  uint64_t nonfinite = 0;  // of those
  double norm = 0;         // of the finite ones
  // Their sums under random signs, which differ between two results by about the norm of the difference.
  std::vector<double> sums;
};

struct ResultDigest {
  std::string inputs;               // a hash
  std::vector<RangeDigest> ranges;  // those that were changed
};

struct TimeRow {
  int64_t median_ns = 0;
  int64_t ci_low_ns = 0;
  int64_t ci_high_ns = 0;
  int64_t min_ns = 0;
  size_t samples = 0;
  double noise = 0;
  double quiet_to_median = 1;
  double processor_to_median = 0;
  Conditions conditions;
  int64_t build_ns = 0;
  std::optional<Resources> resources;  // none for a chain
  std::vector<Counter> counters;
};

struct ChangeRow {
  Ratio ratio;
  std::string flags;
};

// What the time of a launch or a chain is held against.
struct Rivals {
  std::optional<TimeRow> original;  // with `change`
  std::optional<ChangeRow> change;
  std::optional<Ratio> baseline;
  std::optional<TimeRow> baseline_time;  // of a capture
  std::optional<bool> too_slow;          // if there is a limit, and the times decide it
  std::optional<ResultDigest> digest;    // for a later run that has this one as its baseline
};

}  // namespace clc::results
