#pragma once

#include "common/base/selection.hpp"
#include "format/read/process.hpp"

namespace clc {

// Launches that the capture lets run as one sequence: those of a recorded chain, or consecutive snapshots.
struct ChainSpan {
  const format::Process* process = nullptr;
  uint64_t first = 0;
  uint64_t last = 0;

  const format::Launch& first_launch() const { return *process->find_launch(first); }
  // Null for snapshots.
  const format::RecordedChain* recorded() const { return process->links.chain_at(first_launch().place); }
  // Whether it is of a recorded chain, and has that chain's last launch.
  bool reaches_recorded_end() const;
  // A recorded chain has memory only at its start, so its earlier launches must run too.
  uint64_t first_to_run() const;
};

bool can_be_chained(const format::Process& process, const format::Launch& launch);

// Each longest run of selected launches.
std::vector<ChainSpan> chain_spans(const format::Process& process, const NumberSet& selected);

// Why these launches cannot be one sequence.
class CannotChain : public Error {
 public:
  using Error::Error;
};

// One of these, or with none, a wait.
struct ChainCommand {
  uint64_t place = 0;
  const format::Launch* launch = nullptr;
  const format::Transfer* transfer = nullptr;
  const format::Holding* holding = nullptr;
  bool is_held = false;

  // Null unless it is a launch or a transfer.
  const format::Timing* timing() const;
};

// All from first_to_run() up to the launch after the span, in an order that their events allow. Throws
// CannotChain if that order is unknown. Of a chain that was cut short with commands held back, only the part
// that nothing later can have overtaken; none of those then counts as held.
std::vector<ChainCommand> commands_in_order(const ChainSpan& span);

// For how long the application had any of the span's commands under way, which leaves out its own computing.
// None without the device's times.
std::optional<uint64_t> captured_ns(const ChainSpan& span);

}  // namespace clc
