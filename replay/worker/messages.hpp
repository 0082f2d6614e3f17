#pragma once

#include <cstdint>
#include <string>
#include <tuple>
#include <vector>

#include "common/opencl/quirks.hpp"

// What clreplay and its worker processes say to each other.
namespace clc::replay {

// From best to worst.
enum class Status : uint8_t {
  kExact,
  kClose,
  kUnverified,
  kSkipped,
  kMismatch,
  kBuildFailed,
  kTimeout,
  kCrashed
};

struct DeviceInfo {
  std::string name;
  std::string vendor;
  std::string driver;
  std::string platform;
  std::string platform_version;
  uint64_t type = 0;
  uint64_t max_group_size = 0;
  std::vector<uint64_t> max_item_sizes;

  Quirks quirks() const { return quirks_of(platform, platform_version); }
  auto fields() {
    return std::tie(name, vendor, driver, platform, platform_version, type, max_group_size, max_item_sizes);
  }
};

// A change to a launch. Default-constructed, it is the launch as captured.
struct Variant {
  bool new_source = false;  // the file of --source
  std::string options;      // appended to the captured ones
  std::vector<uint64_t> local;
  bool driver_picks_local = false;

  bool operator==(const Variant&) const = default;
  bool changes_program() const { return new_source || !options.empty(); }
  auto fields() { return std::tie(new_source, options, local, driver_picks_local); }
};

// When a measurement stops. A round is one sample of each variant.
struct Sampling {
  uint64_t min_rounds = 0;
  uint64_t max_rounds = 0;
  double min_seconds = 0;
  double max_seconds = 0;

  static Sampling exactly(uint64_t rounds) { return {rounds, rounds}; }
  auto fields() { return std::tie(min_rounds, max_rounds, min_seconds, max_seconds); }
};

struct Request {
  enum class Kind : uint8_t { kListDevices, kVerify, kMeasure };

  Kind kind = Kind::kListDevices;
  uint64_t device = 0;  // among the driver's own
  uint64_t process = 0;
  uint64_t launch = 0;
  std::vector<Variant> variants;  // one to verify, or any number to time in turns
  Sampling sampling;
  std::string dump_folder;

  auto fields() { return std::tie(kind, device, process, launch, variants, sampling, dump_folder); }
};

// How one argument differs from its snapshot.
struct Difference {
  std::string argument;
  uint64_t elements = 0;
  uint64_t differing = 0;
  uint64_t mismatching = 0;
  uint64_t first_index = 0;
  std::string expected;
  std::string actual;
  double max_absolute_error = 0;
  uint64_t max_ulp = 0;

  auto fields() {
    return std::tie(argument, elements, differing, mismatching, first_index, expected, actual,
                    max_absolute_error, max_ulp);
  }
};

struct Outcome {
  Status status = Status::kExact;
  std::string reason;
  std::string log;  // a build log, or a driver's diagnosis
  bool ran = false;
  bool disagrees_with_itself = false;
  double run_ns = 0;  // on the host's clock
  std::vector<Difference> differences;

  bool passed() const { return status <= Status::kClose; }
  auto fields() { return std::tie(status, reason, log, ran, disagrees_with_itself, run_ns, differences); }
};

// The timings of one variant.
struct Series {
  std::vector<double> samples_ns;
  double build_ns = 0;
  std::vector<uint64_t> local;  // as it ran
  double processor_ns = 0;      // on a CPU device: the median of what a run took on all cores together

  auto fields() { return std::tie(samples_ns, build_ns, local, processor_ns); }
};

struct Measurement {
  std::vector<Series> series;
  bool host_clock = false;
  uint64_t bytes = 0;  // that the arguments span

  auto fields() { return std::tie(series, host_clock, bytes); }
};

struct Reply {
  std::vector<DeviceInfo> devices;
  Outcome outcome;
  Measurement measurement;
  std::vector<std::string> notes;
  std::string fatal;  // a failure that no other launch would escape

  auto fields() { return std::tie(devices, outcome, measurement, notes, fatal); }
};

// Each returns false if the other side is gone.
bool send_message(int socket, const Request& request);
bool send_message(int socket, const Reply& reply);
bool receive_message(int socket, Request& request);
bool receive_message(int socket, Reply& reply);

}  // namespace clc::replay
