#pragma once

#include "launch/rules.hpp"

// What replay has measured of a launch's or a chain's rounding, on its way to a reproducer. They meet in a
// folder.
namespace clc {

struct AllowanceOrder {
  fs::path capture;
  uint64_t process = 0;
  uint64_t first = 0;
  uint64_t last = 0;
  bool is_chain = false;
  Rules rules;
};

struct AllowanceFacts {
  std::string obstacle;  // if not empty, nothing was measured
  bool has_data_in_padding = false;
  bool takes_tickets = false;  // as probe::Habits has it
};

constexpr const char* kAllowanceOrderFile = "order";
constexpr const char* kAllowanceFactsFile = "facts";

// A range's table, for the captured device or for any other. There is none if no number moves.
std::string allowance_file(format::Id allocation, uint64_t offset, const MemoryRange& range, bool is_chain,
                           bool is_foreign);

// For each step of the type's smallest number, the reach, the noise and the still bits of one that begins
// there, in 16 bits each. The first two are 0, or else 32768 + 16 * log2. Empty if no number moves.
std::string allowance_table(const Type& type, uint64_t size, std::span<const Doubt> doubts);

}  // namespace clc
