#pragma once

#include "inspect/diff/heat_map.hpp"
#include "inspect/diff/side.hpp"

namespace clc::inspect {

// One thing that differs between two launches.
struct Difference {
  enum class Cause : uint8_t { kArguments, kInputs, kOutputs, kState };

  Cause cause = Cause::kArguments;
  std::string what;  // the argument's name, where it is about one
  std::optional<size_t> argument;
  std::string a;  // the values; in memory, those of the first element that differs
  std::string b;
  std::optional<Comparison> comparison;
  std::optional<HeatMap> heat_map;
  std::string why_untyped;
};

struct PairResult {
  std::vector<Difference> differences;  // the earliest cause first
  bool memory_compared = false;         // before and after
  bool inputs_only_close = false;       // unequal, but within tolerance
  bool outputs_only_close = false;
  bool uninitialized_differs = false;
};

// Compares launches of two processes. They are to be given in order, since it remembers what the buffers held
// before anything was written to them.
class PairComparer {
 public:
  PairComparer(const Side& a, const Side& b, const Tolerance& tolerance)
      : a_(a), b_(b), tolerance_(tolerance) {}

  PairResult compare_launches(const Launch& a, const Launch& b);

 private:
  using Arguments = std::vector<TypedArgument>;

  void compare_arguments();
  void compare_argument(size_t index, const TypedArgument& a, const TypedArgument& b);
  void compare_snapshots();
  void compare_memory(Difference::Cause cause, const MemoryRange& a, const MemoryRange& b);
  void hide_addresses(uint64_t offset, ByteView a, std::span<std::byte> b) const;
  void hide_uninitialized(const MemoryRange& a, const MemoryRange& b, uint64_t from, ByteView a_block,
                          std::span<std::byte> b_block);

  const Side& a_;
  const Side& b_;
  const Tolerance& tolerance_;
  std::map<std::pair<Id, Id>, std::pair<StoredBytes, StoredBytes>> uninitialized_;
  bool diverged_ = false;

  const Launch* a_launch_ = nullptr;
  const Launch* b_launch_ = nullptr;
  PairResult result_;
};

}  // namespace clc::inspect
