#include "inspect/diff/launch_pair.hpp"

#include <algorithm>

#include "common/base/fmt.hpp"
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

bool PairResult::adds_error() const {
  // Cancellation raises a relative error but not an absolute one, and scaling does the reverse. Few kernels
  // raise both by this much.
  constexpr double kLargestGain = 1e4;
  const auto is_the_hosts = [](const Difference& each) { return each.cause == Cause::kArguments; };
  return output_error.absolute > kLargestGain * input_error.absolute &&
         output_error.relative_l2 > kLargestGain * input_error.relative_l2 &&
         std::ranges::none_of(differences, is_the_hosts);
}

PairResult PairComparer::compare_launches(const Launch& a, const Launch& b) {
  a_launch_ = &a;
  b_launch_ = &b;
  a_typed_.clear();
  result_ = {};
  compare_arguments();
  if (a.snapshot != nullptr && b.snapshot != nullptr) {
    find_types();
    memory_.compare_snapshots(a, a_typed_, b, b_typed_, !diverged_, result_);
  }
  if (a.timing.state != b.timing.state || a.timing.error != b.timing.error) {
    result_.differences.push_back({.cause = Cause::kState, .a = fate_of(a), .b = fate_of(b)});
  }
  drop_unused_values();
  diverged_ = diverged_ || !result_.differences.empty();
  return std::move(result_);
}

void PairComparer::find_types() {
  if (!a_typed_.empty()) return;
  a_typed_ = a_.types.arguments(a_.process, *a_launch_);
  b_typed_ = b_.types.arguments(b_.process, *b_launch_);
  const size_t count = std::max(a_typed_.size(), b_typed_.size());
  a_typed_.resize(count, {.type = untyped_bytes()});
  b_typed_.resize(count, {.type = untyped_bytes()});
  share_types(a_typed_, b_typed_);
}

void PairComparer::compare_arguments() {
  const std::vector<format::Argument> a_raw = a_launch_->arguments();
  const std::vector<format::Argument> b_raw = b_launch_->arguments();
  for (size_t i = 0; i < std::max(a_raw.size(), b_raw.size()); ++i) {
    const bool in_both = i < a_raw.size() && i < b_raw.size();
    if (in_both && fingerprint(a_.process, a_raw, i) == fingerprint(b_.process, b_raw, i)) continue;
    find_types();
    compare_argument(i);
    if (!in_both || a_typed_[i].memory == nullptr || b_typed_[i].memory == nullptr) continue;
    const std::optional<Overlap> a_overlap = overlap_of(a_.process, a_raw, i);
    const std::optional<Overlap> b_overlap = overlap_of(b_.process, b_raw, i);
    if (a_overlap == b_overlap) continue;
    result_.differences.push_back({Cause::kArguments, a_typed_[i].name, i, overlap_text(a_overlap, a_typed_),
                                   overlap_text(b_overlap, b_typed_)});
  }
}

void PairComparer::compare_argument(size_t index) {
  const TypedArgument& a = a_typed_[index];
  const TypedArgument& b = b_typed_[index];
  Difference difference{Cause::kArguments, a.name.empty() ? b.name : a.name, index, value_text(a),
                        value_text(b)};
  if (a.kind == TypedArgument::Kind::kValue && b.kind == a.kind && a.bytes.size() == b.bytes.size()) {
    const Standard standard =
        rules_.standard_for(a_.process.kernel_of(*a_launch_).name, a_typed_, a.name, index, a.type);
    result_.ignored += standard.ignored ? 1 : 0;
    if (standard.ignored) return;
    std::string b_bytes = b.bytes;
    hide_addresses(a_, *a_launch_, b_, *b_launch_, 0, bytes_of(a.bytes),
                   std::as_writable_bytes(std::span(b_bytes)));
    const Comparison comparison = compare(standard, bytes_of(a.bytes), bytes_of(b_bytes));
    result_.input_error.add(comparison);
    // The host's rounding cannot be measured, so there is nothing to leave undecided.
    if (comparison.verdict <= Comparison::Verdict::kClose) {
      result_.inputs_only_close = result_.inputs_only_close || comparison.differing > 0;
      return;
    }
    difference.comparison = comparison;
    difference.comparison->mismatching += comparison.undecided;
  } else if (difference.a == difference.b) {
    return;
  }
  result_.differences.push_back(std::move(difference));
}

// A struct can carry bytes that the host never set. A plain number that differs was meant to.
void PairComparer::drop_unused_values() {
  const std::string& kernel = a_.process.kernel_of(*a_launch_).name;
  const auto is_unused = [&](const Difference& each) {
    if (each.cause != Cause::kArguments || !each.comparison) return false;
    const Type::Kind kind = a_typed_[*each.argument].type->kind;
    if (!result_.memory_compared) return unused_values_.contains({kernel, *each.argument});
    return result_.undecided.empty() && (kind == Type::Kind::kBytes || kind == Type::Kind::kStruct);
  };
  if (result_.differences.empty() || !std::ranges::all_of(result_.differences, is_unused)) return;
  for (const Difference& each : std::exchange(result_.differences, {})) {
    if (a_typed_[*each.argument].type->kind == Type::Kind::kBytes)
      unused_values_.emplace(kernel, *each.argument);
  }
  result_.has_unused_inputs = true;
}

}  // namespace clc::inspect
