#pragma once

#include <optional>
#include <vector>

#include "probe/site.hpp"

// What each line of a kernel does, and the counters that tell how often. runtime/counts.h has their layout.
namespace clc::probe {

enum class Effort : uint8_t {
  kArithmetic,  // that any device does in one step
  kFunction,    // a built-in one, or a division
  kLoad,
  kStore,
  kAtomic,
  kImageRead,
  kImageWrite,
  kBarrier,
  kBranch,
  kCall,  // of one of the program's functions
};

// Each of these numbers is an index into the listing's lists, or else a counter.
struct Operation {
  Effort effort = Effort::kArithmetic;
  uint32_t line = 0;
  uint32_t function = 0;
  std::optional<uint32_t> loop;  // the innermost
  uint32_t counter = 0;
  uint32_t hoisted_counter = 0;  // of where a compiler can move it to

  std::string name;
  std::vector<std::string> types;  // of its result, and then of its arguments
  uint32_t lanes = 1;
  uint32_t flops = 0;  // in each lane
  uint32_t space = 0;  // as in runtime/records.h
  uint64_t bytes = 0;
  bool is_by_function = false;  // an access
  std::optional<uint32_t> sample;
  std::optional<uint32_t> image;   // the kernel's parameter
  std::optional<uint32_t> callee;  // a function
};

struct ListedLine {
  Site place;
  std::string indent;
  std::vector<uint32_t> counters;  // of its statements
};

struct ListedLoop {
  uint32_t line = 0;
  std::optional<uint32_t> outer;
  uint32_t entries = 0;  // counters
  uint32_t rounds = 0;
};

// Where a few neighbouring work-items write down an address, the way that they take, or their rounds.
struct Sample {
  enum class Kind : uint8_t { kGlobal, kLocal, kAtomic, kGuard, kChoice, kLoop };

  Kind kind = Kind::kGlobal;
  uint32_t line = 0;
  uint64_t bytes = 0;
  std::string name;  // of the memory
};

struct Listing {
  std::vector<ListedLine> lines;
  std::vector<Operation> operations;
  std::vector<ListedLoop> loops;
  std::vector<uint32_t> functions;  // the counter of each one's calls
  std::vector<Sample> samples;
  uint32_t counters = 0;
};

}  // namespace clc::probe
