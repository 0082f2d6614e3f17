#pragma once

#include "probe/listing.hpp"
#include "results/finding.hpp"

namespace clc::replay {

// Runs each launch with counters. It is a job, like those of experiment.hpp.
struct Count {
  bool takes_samples = false;
  bool has_prices = false;  // and times the plain kernel
};

// What an operation came to, in all launches.
struct OperationTotal {
  uint64_t count = 0;
  uint64_t bytes = 0;
  double ns = 0;           // by the device's prices, without its traffic
  double traffic = 0;      // the bytes of the cache lines that it brings in
  bool is_costly = false;  // a function that takes as long as several additions
};

// What neighbouring work-items did at a sample. Each figure is a sum over the times that a warp was there.
struct Pattern {
  uint64_t times = 0;
  uint64_t lanes = 0;
  uint64_t cost = 0;  // sectors, turns at a bank or an address, splits, or rounds of all lanes
  uint64_t least_cost = 0;
  uint64_t new_lines = 0;  // of the cache
  WorkSize work_item;      // the first
};

// What a device reaches at best.
struct Peaks {
  double flops_per_ns = 0;
  double bytes_per_ns = 0;  // on as much data as the launch has
  double cached_bytes_per_ns = 0;
  double launch_ns = 0;
};

// Of the GPU that advice is for.
struct Widths {
  uint32_t warp = 32;
  uint32_t banks = 32;
  bool is_told = false;
};

// What came of counting one kernel.
struct Tally {
  uint64_t launch = 0;  // the first
  std::string kernel;
  std::string obstacle;  // if not empty, there is nothing else
  probe::Listing listing;
  std::vector<results::SourceLine> files;  // of each unit

  uint64_t launches = 0;  // the figures are sums over these
  std::vector<uint64_t> counts;
  std::vector<OperationTotal> totals;
  std::vector<Pattern> patterns;
  double ns = 0;
  uint64_t work_items = 0;
  uint64_t groups = 0;
  uint64_t span = 0;  // of the arguments, in bytes; twice where one is read and written
  uint64_t compute_units = 0;
  Peaks peaks;
  Widths widths;
};

}  // namespace clc::replay
