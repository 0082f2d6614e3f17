#include "inspect/diff/launch_pair.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/opencl/cl_names.hpp"
#include "inspect/diff/fingerprints.hpp"
#include "inspect/model/names.hpp"

namespace clc::inspect {
namespace {

using Cause = Difference::Cause;

// A side that ran from a cached binary has no types of its own.
const TypedArgument& better_typed(const TypedArgument& a, const TypedArgument& b) {
  return a.type->kind == Type::Kind::kBytes && b.type->kind != Type::Kind::kBytes ? b : a;
}

void share_types(std::span<TypedArgument> a, std::span<TypedArgument> b) {
  for (size_t i = 0; i < std::min(a.size(), b.size()); ++i) {
    const TypedArgument model = better_typed(a[i], b[i]);
    for (TypedArgument* argument : {&a[i], &b[i]}) {
      if (argument->type->kind != Type::Kind::kBytes) continue;
      std::tie(argument->name, argument->type, argument->why_untyped) =
          std::tie(model.name, model.type, model.why_untyped);
    }
  }
}

// An argument's range goes by its index, and any other by its place behind them.
std::map<std::pair<bool, size_t>, MemoryRange> reachable_ranges(const Side& side, const Launch& launch,
                                                                std::span<const TypedArgument> arguments) {
  std::map<std::pair<bool, size_t>, MemoryRange> ranges;
  size_t others = 0;
  for (const MemoryRange& range : memory_ranges(side.reader, {&side.process, &launch}, arguments)) {
    if (range.role == MemoryRange::Role::kOutOfReach) continue;
    ranges.emplace(std::pair(!range.argument, range.argument ? *range.argument : others++), range);
  }
  return ranges;
}

std::string overlap_text(const std::optional<Overlap>& overlap, const std::vector<TypedArgument>& arguments) {
  if (!overlap) return "memory of its own";
  const std::string& other = arguments[overlap->argument].name;
  return overlap->distance == 0 ? "the memory of " + other
                                : fmt::format("{} {:+} bytes", other, overlap->distance);
}

std::string fate_of(const Launch& launch) {
  const format::Timing& timing = launch.timing;
  return timing.state == format::State::kFailed ? "failed with " + error_name(timing.error)
                                                : name_of(timing.state);
}

}  // namespace

PairResult PairComparer::compare_launches(const Launch& a, const Launch& b) {
  a_launch_ = &a;
  b_launch_ = &b;
  result_ = {};
  compare_arguments();
  if (a.snapshot != nullptr && b.snapshot != nullptr) compare_snapshots();
  if (a.timing.state != b.timing.state || a.timing.error != b.timing.error) {
    result_.differences.push_back({.cause = Cause::kState, .a = fate_of(a), .b = fate_of(b)});
  }
  diverged_ = diverged_ || !result_.differences.empty();
  return std::move(result_);
}

void PairComparer::compare_arguments() {
  const std::vector<format::Argument> a_raw = a_launch_->arguments();
  const std::vector<format::Argument> b_raw = b_launch_->arguments();
  Arguments a_typed;  // only once something differs, since types take the front end
  Arguments b_typed;
  for (size_t i = 0; i < std::max(a_raw.size(), b_raw.size()); ++i) {
    const bool in_both = i < a_raw.size() && i < b_raw.size();
    if (in_both && fingerprint(a_.process, a_raw, i) == fingerprint(b_.process, b_raw, i)) continue;
    if (a_typed.empty()) {
      a_typed = a_.types.arguments(a_.process, *a_launch_);
      b_typed = b_.types.arguments(b_.process, *b_launch_);
      const size_t count = std::max({a_typed.size(), b_typed.size(), a_raw.size(), b_raw.size()});
      a_typed.resize(count, {.type = untyped_bytes()});
      b_typed.resize(count, {.type = untyped_bytes()});
    }
    compare_argument(i, a_typed[i], b_typed[i]);
    if (!in_both || a_typed[i].memory == nullptr || b_typed[i].memory == nullptr) continue;
    const std::optional<Overlap> a_overlap = overlap_of(a_.process, a_raw, i);
    const std::optional<Overlap> b_overlap = overlap_of(b_.process, b_raw, i);
    if (a_overlap == b_overlap) continue;
    result_.differences.push_back({Cause::kArguments, a_typed[i].name, i, overlap_text(a_overlap, a_typed),
                                   overlap_text(b_overlap, b_typed)});
  }
}

void PairComparer::compare_argument(size_t index, const TypedArgument& a, const TypedArgument& b) {
  const TypedArgument& model = better_typed(a, b);
  const auto text = [&](TypedArgument argument) {
    if (argument.type->kind == Type::Kind::kBytes) argument.type = model.type;
    return value_text(argument);
  };
  Difference difference{Cause::kArguments, model.name.empty() ? b.name : model.name, index, text(a), text(b)};
  if (a.kind == TypedArgument::Kind::kValue && b.kind == a.kind && a.bytes.size() == b.bytes.size()) {
    std::string b_bytes = b.bytes;
    hide_addresses(0, bytes_of(a.bytes), std::as_writable_bytes(std::span(b_bytes)));
    const Comparison comparison = compare(*model.type, bytes_of(a.bytes), bytes_of(b_bytes), tolerance_);
    if (comparison.mismatching == 0) {
      result_.inputs_only_close = result_.inputs_only_close || comparison.differing > 0;
      return;
    }
    difference.comparison = comparison;
  } else if (difference.a == difference.b) {
    return;
  }
  result_.differences.push_back(std::move(difference));
}

void PairComparer::compare_snapshots() {
  Arguments a_arguments = a_.types.arguments(a_.process, *a_launch_);
  Arguments b_arguments = b_.types.arguments(b_.process, *b_launch_);
  share_types(a_arguments, b_arguments);
  const auto a_ranges = reachable_ranges(a_, *a_launch_, a_arguments);
  const auto b_ranges = reachable_ranges(b_, *b_launch_, b_arguments);
  std::vector<std::pair<const MemoryRange*, const MemoryRange*>> pairs;
  for (const auto& [place, a] : a_ranges) {
    const auto found = b_ranges.find(place);
    if (found == b_ranges.end() || found->second.size() != a.size()) continue;
    const MemoryRange& b = found->second;
    pairs.emplace_back(&a, &b);
    if (a_.is_fresh(*a.memory, *a_launch_) && b_.is_fresh(*b.memory, *b_launch_)) {
      uninitialized_[{a.memory->id, b.memory->id}] = {a.before, b.before};
    }
  }
  if (pairs.size() < std::max(a_ranges.size(), b_ranges.size()) && result_.differences.empty()) {
    const auto reach = [](const auto& ranges) {
      uint64_t bytes = 0;
      for (const auto& [place, range] : ranges) bytes += range.size();
      return fmt::format("{} bytes in {} views", bytes, ranges.size());
    };
    result_.differences.push_back(
        {Cause::kArguments, "reachable memory", {}, reach(a_ranges), reach(b_ranges)});
  }
  for (const auto& [a, b] : pairs) compare_memory(Cause::kInputs, *a, *b);
  result_.memory_compared = a_launch_->snapshot->outputs && b_launch_->snapshot->outputs;
  if (!result_.memory_compared) return;
  for (const auto& [a, b] : pairs) compare_memory(Cause::kOutputs, *a, *b);
}

void PairComparer::compare_memory(Cause cause, const MemoryRange& a, const MemoryRange& b) {
  const bool inputs = cause == Cause::kInputs;
  const StoredBytes a_bytes = inputs ? a.before : a.after.value_or(a.before);
  const StoredBytes b_bytes = inputs ? b.before : b.after.value_or(b.before);
  const PieceEditor prepare = [&](uint64_t from, ByteView a_block, std::span<std::byte> b_block) {
    hide_addresses(a_bytes.offset + from, a_block, b_block);
    hide_uninitialized(a, b, from, a_block, b_block);
  };
  const Comparison comparison = compare(*a.type, a_bytes, b_bytes.hashed(), tolerance_, prepare);
  if (comparison.mismatching == 0) {
    if (comparison.differing > 0) (inputs ? result_.inputs_only_close : result_.outputs_only_close) = true;
    return;
  }
  // A buffer that the launch only reads would be listed twice.
  if (std::ranges::any_of(result_.differences, [&](const Difference& earlier) {
        return earlier.what == a.name && earlier.comparison &&
               describe(*earlier.comparison) == describe(comparison);
      })) {
    return;
  }
  Difference difference{cause, a.name, a.argument, comparison.expected, comparison.actual, comparison};
  difference.why_untyped = a.why_untyped;
  if (!diverged_) difference.heat_map = heat_map_of(a, *a_launch_->site, a_bytes, b_bytes, prepare);
  result_.differences.push_back(std::move(difference));
}

// Makes b's pointers a's, where both point to the same place. `offset` is where the bytes stand in memory.
void PairComparer::hide_addresses(uint64_t offset, ByteView a, std::span<std::byte> b) const {
  if (!a_.has_pointers() || !b_.has_pointers()) return;
  constexpr size_t kWord = sizeof(uint64_t);
  for (size_t at = (kWord - offset % kWord) % kWord; at + kWord <= a.size(); at += kWord) {
    const auto a_word = load<uint64_t>(&a[at]);
    const auto b_word = load<uint64_t>(&b[at]);
    if (a_word == b_word) continue;
    const std::optional<Side::Pointee> target = a_.pointee(a_word, *a_launch_);
    if (target && target == b_.pointee(b_word, *b_launch_)) std::memcpy(&b[at], &a[at], kWord);
  }
}

// Makes b's bytes a's, where both still hold what the driver left in a new buffer.
void PairComparer::hide_uninitialized(const MemoryRange& a, const MemoryRange& b, uint64_t from,
                                      ByteView a_block, std::span<std::byte> b_block) {
  const auto found = uninitialized_.find({a.memory->id, b.memory->id});
  if (found == uninitialized_.end()) return;
  const std::vector<std::byte> a_first = found->second.first.read(from, a_block.size());
  const std::vector<std::byte> b_first = found->second.second.read(from, a_block.size());
  const size_t step = std::min<size_t>(a.type->size, 4);
  for (size_t at = 0; at < a_first.size(); at += step) {
    const size_t size = std::min(step, a_first.size() - at);
    const auto same = [&](ByteView x, ByteView y) { return std::memcmp(&x[at], &y[at], size) == 0; };
    if (same(a_block, b_block) || !same(a_block, a_first) || !same(b_block, b_first)) continue;
    std::memcpy(&b_block[at], &a_block[at], size);
    result_.uninitialized_differs = true;
  }
}

}  // namespace clc::inspect
