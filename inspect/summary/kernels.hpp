#pragma once

#include "common/base/statistics.hpp"
#include "host/timeline/clocks.hpp"
#include "inspect/model/arguments.hpp"

namespace clc::inspect {

// The user's --by: what splits a kernel's launches into rows.
class Breakdown {
 public:
  // Throws Error for a word that it does not know.
  Breakdown(const Capture& capture, const std::vector<std::string>& words);

  bool reads_arguments() const { return all_values_ || !names_.empty(); }
  // "1024x1024 / 16x16, n=1024"; empty without a breakdown.
  std::string label(const Process& process, const Launch& launch);
  // Throws Error if no launch so far had an argument that was asked for.
  void require_arguments_seen() const;

 private:
  void add_arguments(const Process& process, const Launch& launch, std::vector<std::string>& parts);

  fs::path folder_;
  CaptureTypes types_;
  bool size_ = false;
  bool build_ = false;
  bool device_ = false;
  bool process_ = false;
  bool all_values_ = false;
  std::map<std::string, bool> names_;  // and whether it was seen
};

struct KernelRow {
  std::string name;
  std::string label;  // of the breakdown
  uint64_t launches = 0;
  uint64_t snapshots = 0;
  uint64_t device_ns = 0;
  MedianEstimate duration;   // over the timed launches
  double queue_wait_ns = 0;  // the median
  std::map<size_t, uint64_t> device_ns_by_process;
};

class KernelTally {
 public:
  explicit KernelTally(Breakdown& breakdown) : breakdown_(breakdown) {}

  void add(const Process& process, const Launch& launch, std::optional<uint64_t> device_ns);
  // The costliest first.
  std::vector<KernelRow> finish();

 private:
  struct Group {
    KernelRow row;
    std::vector<double> durations;
    std::vector<double> waits;
  };
  struct Recent {
    Group* group = nullptr;
    std::string_view arguments;
  };

  Breakdown& breakdown_;
  std::map<std::pair<std::string, std::string>, Group> groups_;
  std::unordered_map<const format::Site*, Recent> recent_;
};

// `key` is the user's --sort.
void sort_kernels(std::vector<KernelRow>& rows, std::string_view key);

// How a kernel's device time varies over the processes that launched anything.
struct Spread {
  size_t processes = 0;  // that ran this kernel; the others count as 0
  uint64_t min_ns = 0;
  double mean_ns = 0;
  uint64_t max_ns = 0;
  const Process* slowest = nullptr;
};

Spread spread_of(const KernelRow& row, std::span<const Process* const> processes);

}  // namespace clc::inspect
