#include "inspect/diff/memory_pair.hpp"

#include <algorithm>
#include <cmath>

#include "common/base/fmt.hpp"
#include "common/values/scalar_walk.hpp"

namespace clc::inspect {
namespace {

using Verdict = Comparison::Verdict;

// An argument's range goes by its index, and any other by its place behind them.
std::map<std::pair<bool, size_t>, MemoryRange> reachable_ranges(const Side& side, const Launch& launch,
                                                                std::span<const TypedArgument> arguments) {
  std::map<std::pair<bool, size_t>, MemoryRange> ranges;
  size_t others = 0;
  for (const MemoryRange& range : memory_ranges(&side.reader, {&side.process, &launch}, arguments)) {
    if (range.role == MemoryRange::Role::kOutOfReach) continue;
    ranges.emplace(std::pair(!range.argument, range.argument ? *range.argument : others++), range);
  }
  return ranges;
}

template <typename Ranges>
std::string reach_text(const Ranges& ranges) {
  uint64_t bytes = 0;
  for (const auto& [place, range] : ranges) bytes += range.size();
  return fmt::format("{} bytes in {} views", bytes, ranges.size());
}

// Hosts often fill three lanes of a float4 and upload whatever lay in the fourth. Such leftovers of integers
// and pointers read as denormals, which a computation hardly makes.
bool differs_only_in_padding_lane(const Type& type, const RangePair& pair) {
  if (type.kind != Type::Kind::kVector || type.scalar != Scalar::kF32 || type.count != 4) return false;
  bool is_confined = true;
  bool looks_like_leftovers = false;
  pieces_of(pair.expected, pair.actual, type.size, pair.edit)(false, [&](uint64_t, ByteView a, ByteView b) {
    for_each_unequal_scalar(type, a, b, [&](Scalar scalar, uint64_t at) {
      is_confined &= scalar == Scalar::kF32 && at % type.size == 3 * sizeof(float);
      for (const ByteView side : {a, b}) {
        looks_like_leftovers |= is_confined && std::fpclassify(load<float>(&side[at])) == FP_SUBNORMAL;
      }
    });
  });
  return is_confined && looks_like_leftovers;
}

}  // namespace

void hide_addresses(const Side& a_side, const Launch& a_launch, const Side& b_side, const Launch& b_launch,
                    uint64_t offset, ByteView a, std::span<std::byte> b) {
  if (!a_side.has_pointers() || !b_side.has_pointers()) return;
  constexpr size_t kWord = sizeof(uint64_t);
  for (size_t at = (kWord - offset % kWord) % kWord; at + kWord <= a.size(); at += kWord) {
    const auto a_word = load<uint64_t>(&a[at]);
    const auto b_word = load<uint64_t>(&b[at]);
    if (a_word == b_word) continue;
    const std::optional<Side::Pointee> target = a_side.pointee(a_word, a_launch);
    if (target && target == b_side.pointee(b_word, b_launch)) std::memcpy(&b[at], &a[at], kWord);
  }
}

void MemoryComparer::compare_snapshots(const Launch& a, std::span<const TypedArgument> a_arguments,
                                       const Launch& b, std::span<const TypedArgument> b_arguments,
                                       bool with_details, PairResult& result) {
  std::tie(a_launch_, b_launch_, with_details_, result_) = std::tuple(&a, &b, with_details, &result);
  const auto a_ranges = reachable_ranges(a_, a, a_arguments);
  const auto b_ranges = reachable_ranges(b_, b, b_arguments);
  std::vector<Counterparts> pairs;
  std::vector<const Counterparts*> partly_defined;
  pairs.reserve(a_ranges.size());
  for (const auto& [place, range] : a_ranges) {
    const auto other = b_ranges.find(place);
    if (other == b_ranges.end() || other->second.size() != range.size()) continue;
    using enum Definition;
    const std::array definitions{a_.definition_of(*range.memory, a),
                                 b_.definition_of(*other->second.memory, b)};
    const Counterparts& pair = pairs.emplace_back(Counterparts{
        range, other->second, rules_.standard_for(a_.process.kernel_of(a).name, a_arguments, range),
        definitions != std::array{kWhole, kWhole},
        std::ranges::count(definitions, kUnknown) > 0 ||
            a_.definitions.is_transferred_to(*range.memory, 0, a) ||
            b_.definitions.is_transferred_to(*other->second.memory, 0, b)});
    if (!pair.may_be_undefined || pair.may_be_the_hosts) continue;
    std::ranges::count(definitions, kPartly) == 0 ? remember_leftovers(pair)
                                                  : partly_defined.push_back(&pair);
  }
  if (pairs.size() < std::max(a_ranges.size(), b_ranges.size()) && result.differences.empty()) {
    result.differences.push_back(
        {Difference::Cause::kArguments, "reachable memory", {}, reach_text(a_ranges), reach_text(b_ranges)});
  }

  result.is_all_ignored = !pairs.empty() && std::ranges::all_of(pairs, [](const Counterparts& pair) {
    return pair.standard.ignored;
  });
  result.memory_compared = a.snapshot->outputs && b.snapshot->outputs && !result.is_all_ignored;
  padded_inputs_.clear();
  suspects_.clear();
  std::vector<Difference> inputs;
  std::vector<Difference> results;
  for (const Counterparts& pair : pairs) {
    result.ignored += pair.standard.ignored ? 1 : 0;
    if (!pair.standard.ignored) compare_inputs(pair, inputs);
  }
  for (const Counterparts& pair : pairs) {
    if (result.memory_compared && !pair.standard.ignored) compare_results(pair, results);
  }
  const auto pair_of = [&](const Difference& each) -> const Counterparts& {
    return *std::ranges::find(pairs, each.what, [](const Counterparts& pair) { return pair.a.name; });
  };
  const auto is_defined = [&](const Difference& input) { return !pair_of(input).may_be_undefined; };
  const auto is_scheduled = [&](const Difference& input) { return has_mark(scheduled_, pair_of(input)); };
  const auto is_nobodys_doing = [&](const Difference& input) {
    return is_scheduled(input) || !(is_defined(input) || pair_of(input).may_be_the_hosts);
  };
  // One build on one device puts the same elements in another order only because its work-items took their
  // turns differently. What is computed from them may then differ too, through no fault.
  if (!results.empty() && result.differences.empty() && runs_alike() &&
      std::ranges::all_of(inputs, is_nobodys_doing) && std::ranges::all_of(suspects_, is_nobodys_doing)) {
    const bool inherits = std::ranges::any_of(inputs, is_scheduled);
    std::erase_if(results, [&](const Difference& each) {
      if (!each.is_reordering() && !(inherits && std::isfinite(each.comparison->max_absolute_error)))
        return false;
      mark(scheduled_, pair_of(each));
      result.undecided.push_back(each);
      return true;
    });
  }
  for (const Difference& difference : results) result.output_error.add(*difference.comparison);
  if (results.empty() && a.timing.state == b.timing.state) {
    result.has_unused_inputs |= result.memory_compared && !inputs.empty();
    result.has_other_inputs = std::ranges::any_of(inputs, is_defined);
    for (const Counterparts* pair : partly_defined) remember_leftovers(*pair);
    return;
  }
  result.uninitialized_differs |= !padded_inputs_.empty();
  result.poison_would_tell = result.uninitialized_differs || !std::ranges::all_of(inputs, is_defined);
  std::ranges::move(inputs, std::back_inserter(result.differences));
  if (!result.adds_error()) std::ranges::move(suspects_, std::back_inserter(result.differences));
  std::ranges::move(results, std::back_inserter(result.differences));
}

bool MemoryComparer::has_mark(const Marks& marks, const Counterparts& pair) const {
  const auto found = marks.find(pair.allocations());
  if (found == marks.end()) return false;
  const auto [a, b] = found->second;
  return !a_.definitions.is_transferred_to(*pair.a.memory, a->host_ns, *a_launch_) &&
         !b_.definitions.is_transferred_to(*pair.b.memory, b->host_ns, *b_launch_) &&
         a_.definition_of(*pair.a.memory, *a_launch_) != Definition::kUnknown;
}

void MemoryComparer::remember_leftovers(const Counterparts& pair) {
  const auto whole = [](const Side& side, StoredBytes part) {
    return StoredBytes{part.reader, part.content, 0, side.process.contents.at(part.content).size};
  };
  if (pair.a.offset != pair.b.offset || pair.a.before.offset != pair.b.before.offset) return;
  leftovers_.try_emplace(pair.allocations(), Leftovers{pair.a.offset - pair.a.before.offset,
                                                       whole(a_, pair.a.before), whole(b_, pair.b.before)});
}

// Zeroes the numbers that differ, but are in both runs still what they were earlier.
PieceEditor MemoryComparer::hiding(const Counterparts& pair, const StoredBytes& a_earlier,
                                   const StoredBytes& b_earlier, bool& has_hidden) const {
  return [this, &pair, a_earlier, b_earlier, &has_hidden](uint64_t from, std::span<std::byte> a,
                                                          std::span<std::byte> b) {
    hide_addresses(a_, *a_launch_, b_, *b_launch_, pair.a.before.offset + from, a, b);
    const std::vector<std::byte> a_was = a_earlier.read(from, a.size());
    const std::vector<std::byte> b_was = b_earlier.read(from, a.size());
    for_each_unequal_scalar(*pair.standard.type, a, b, [&](Scalar scalar, uint64_t at) {
      const size_t size = size_of(scalar);
      if (at + size > std::min(a_was.size(), b_was.size())) return;
      if (std::memcmp(&a[at], &a_was[at], size) != 0 || std::memcmp(&b[at], &b_was[at], size) != 0) return;
      std::memset(&a[at], 0, size);
      std::memset(&b[at], 0, size);
      has_hidden = true;
    });
  };
}

void MemoryComparer::compare_inputs(const Counterparts& pair, std::vector<Difference>& found) {
  StoredBytes a_first;
  StoredBytes b_first;
  const auto known = leftovers_.find(pair.allocations());
  if (known != leftovers_.end() && pair.a.offset >= known->second.offset) {
    const uint64_t skipped = pair.a.offset - known->second.offset;
    const auto rest = [&](const StoredBytes& whole) {
      return StoredBytes{whole.reader, whole.content, skipped, whole.size - std::min(skipped, whole.size)};
    };
    std::tie(a_first, b_first) = std::pair(rest(known->second.a), rest(known->second.b));
  }
  const PieceEditor edit = hiding(pair, a_first, b_first, result_->uninitialized_differs);
  const RangePair both{pair.a.before.hashed(), pair.b.before.hashed(), edit};
  const Comparison comparison = judge(pair.standard, both);
  if (comparison.verdict > Verdict::kClose && !(a_.process.info.poisoned && b_.process.info.poisoned) &&
      differs_only_in_padding_lane(*pair.standard.type, both)) {
    padded_inputs_.push_back(&pair);
    result_->has_unused_inputs = true;
    return;
  }
  result_->input_error.add(comparison);
  if (comparison.verdict == Verdict::kMismatch) {
    found.push_back(difference_in(Difference::Cause::kInputs, pair, comparison, both));
    // The launch that reordered it need not have a snapshot.
    if (with_details_ && has_mark(written_, pair) && is_reordered(pair.standard, both))
      mark(scheduled_, pair);
  } else if (comparison.differing > 0) {
    result_->inputs_only_close = true;
    // Small against a mask beside it is not small.
    if (comparison.verdict == Verdict::kUndecided && comparison.far_off > 0)
      suspects_.push_back(difference_in(Difference::Cause::kInputs, pair, comparison, both));
  }
}

// A result is what the launch wrote, in either run, other than padding that it merely carried along.
void MemoryComparer::compare_results(const Counterparts& pair, std::vector<Difference>& found) {
  bool has_hidden = false;
  bool has_carried = false;
  std::vector<PieceEditor> editors{hiding(pair, pair.a.before, pair.b.before, has_hidden)};
  for (const Counterparts* input : padded_inputs_)
    editors.push_back(hiding(pair, input->a.before, input->b.before, has_carried));
  const auto edit = [&](uint64_t from, std::span<std::byte> a, std::span<std::byte> b) {
    for (const PieceEditor& editor : editors) editor(from, a, b);
  };
  const RangePair both{pair.a.after->hashed(), pair.b.after->hashed(), edit};
  const Comparison comparison = judge(pair.standard, both);
  mark(written_, pair);
  if (comparison.reordered && comparison.verdict <= Verdict::kClose) mark(scheduled_, pair);
  // A store that one run left out looks the same, where the other wrote what was there already.
  result_->poison_would_tell |= has_carried || (has_hidden && pair.may_be_undefined);
  if (comparison.verdict <= Verdict::kClose) {
    result_->outputs_only_close |= comparison.differing > 0 || comparison.reordered;
    return;
  }
  Difference difference = difference_in(Difference::Cause::kOutputs, pair, comparison, both);
  if (with_details_)
    difference.rule =
        settling_rule(a_.process.kernel_of(*a_launch_).name, pair.a, pair.standard, both, comparison);
  (comparison.verdict == Verdict::kMismatch ? found : result_->undecided).push_back(std::move(difference));
}

Difference MemoryComparer::difference_in(Difference::Cause cause, const Counterparts& pair,
                                         const Comparison& found, const RangePair& both) const {
  Difference difference{cause, pair.a.name, pair.a.argument, found.expected, found.actual, found};
  if (pair.standard.type == pair.a.type) difference.why_untyped = pair.a.why_untyped;
  // Sorted elements have no place.
  if (with_details_ && found.verdict == Verdict::kMismatch && !found.reordered)
    difference.heat_map = heat_map_of(pair.a, *a_launch_->site, pair.standard, both, found);
  return difference;
}

bool MemoryComparer::runs_alike() const {
  const auto recipe = [](const Side& side, const Launch& launch) {
    const format::Program* program = side.process.program_of(side.process.kernel_of(launch));
    const format::Device& device = side.process.device_of(launch);
    return std::tuple(program != nullptr ? program->portable().key : "", side.process.kernel_of(launch).name,
                      device.name, device.driver, launch.site->global, launch.site->local);
  };
  return recipe(a_, *a_launch_) == recipe(b_, *b_launch_);
}

}  // namespace clc::inspect
