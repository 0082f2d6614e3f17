#include "launch/judge.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "common/base/selection.hpp"
#include "common/base/text.hpp"
#include "common/values/scalar_walk.hpp"
#include "common/values/values.hpp"

namespace clc {
namespace {

using Verdict = Comparison::Verdict;

// Past this, an error is not offered as harmless.
constexpr double kLargestSuggestion = 0.01;

Pieces pieces_of(const Standard& standard, const RangePair& pair) {
  return pieces_of(pair.expected, pair.actual, standard.type->size, pair.edit);
}

// By value, number by number, so that elements which are close end up opposite each other.
std::vector<std::byte> sorted(const Type& type, const std::vector<std::byte>& bytes) {
  std::vector<std::pair<Scalar, uint64_t>> numbers;
  for_each_scalar(type, 0, type.size, [&](Scalar scalar, uint64_t at) { numbers.emplace_back(scalar, at); });
  std::vector<const std::byte*> elements(bytes.size() / type.size);
  for (size_t i = 0; i < elements.size(); ++i) elements[i] = &bytes[i * type.size];
  std::ranges::sort(elements, [&](const std::byte* a, const std::byte* b) {
    for (const auto& [scalar, at] : numbers) {
      const auto key = [scalar = scalar](const std::byte* from) {
        const double value = scalar_as_double(scalar, from);
        return std::tuple(std::isnan(value), std::isnan(value) ? 0 : value,
                          is_floating(scalar) ? 0 : scalar_bits(scalar, from));
      };
      if (key(a + at) != key(b + at)) return key(a + at) < key(b + at);
    }
    return false;
  });
  std::vector<std::byte> result = bytes;
  for (size_t i = 0; i < elements.size(); ++i) std::memcpy(&result[i * type.size], elements[i], type.size);
  return result;
}

Comparison compare_sorted(Standard standard, const RangePair& pair) {
  standard.is_by_noise = false;
  std::vector<std::byte> expected;
  std::vector<std::byte> actual;
  pieces_of(standard, pair)(true, [&](uint64_t, ByteView expected_piece, ByteView actual_piece) {
    expected.insert(expected.end(), expected_piece.begin(), expected_piece.end());
    actual.insert(actual.end(), actual_piece.begin(), actual_piece.end());
  });
  Comparison found = compare(standard, sorted(*standard.type, expected), sorted(*standard.type, actual));
  found.reordered = true;
  return found;
}

Comparison judge_sorted(const Standard& standard, const RangePair& pair) {
  Comparison found = compare_sorted(standard, pair);
  // An element with no place has no movement to measure.
  found.mismatching += std::exchange(found.undecided, 0);
  found.verdict = found.mismatching > 0 ? Verdict::kMismatch : Verdict::kClose;
  return found;
}

// Sorting takes long, and the sum of the bytes rules out nearly everything else.
bool may_be_reordered(const Standard& standard, const RangePair& pair) {
  int64_t balance = 0;
  pieces_of(standard, pair)(false, [&](uint64_t, ByteView expected, ByteView actual) {
    for (size_t at = 0; at < expected.size(); ++at)
      balance += static_cast<int>(expected[at]) - static_cast<int>(actual[at]);
  });
  return balance == 0;
}

// Twice the error, and then the next 1, 2 or 5, so that it holds for the next launch too.
double with_margin(double error) {
  const int exponent = std::floor(std::log10(2 * error));
  for (const int digit : {1, 2, 5}) {
    if (const double round = std::stod(fmt::format("{}e{}", digit, exponent)); round >= 2 * error)
      return round;
  }
  return std::stod(fmt::format("1e{}", exponent + 1));
}

// Sets a tolerance that covers an error which is small throughout.
bool allow_small_error(const Comparison& found, Rule& rule) {
  if (found.max_relative_error > 1e-100 && found.max_relative_error <= kLargestSuggestion) {
    rule.tolerance.rtol = with_margin(found.max_relative_error);
  } else if (found.relative_l2 > 1e-100 && found.relative_l2 <= kLargestSuggestion &&
             10 * found.far_off <= found.differing) {
    rule.norm = with_margin(found.relative_l2);
  }
  return rule.tolerance.rtol || rule.norm;
}

}  // namespace

bool differs(const RangePair& pair) {
  bool has_difference = false;
  pieces_of(pair.expected, pair.actual, 1, pair.edit)(
      false, [&](uint64_t, ByteView expected, ByteView actual) {
        has_difference |= text_of(expected) != text_of(actual);
      });
  return has_difference;
}

Comparison judge(const Standard& standard, const RangePair& pair, std::vector<Doubt>* doubts) {
  Comparison found = compare_pieces(standard, pair.expected.size, pieces_of(standard, pair),
                                    standard.unordered ? nullptr : doubts);
  return standard.unordered && found.verdict > Verdict::kClose ? judge_sorted(standard, pair) : found;
}

bool is_reordered(const Standard& standard, const RangePair& pair) {
  return may_be_reordered(standard, pair) && judge_sorted(standard, pair).verdict == Verdict::kClose;
}

bool is_nearly_reordered(const Standard& standard, const RangePair& pair) {
  return compare_sorted(standard, pair).verdict != Verdict::kMismatch;
}

std::optional<Rule> settling_rule(const std::string& kernel, const MemoryRange& range,
                                  const Standard& standard, const RangePair& pair, const Comparison& found) {
  Rule rule{.kernel = as_glob(display_name(kernel)), .argument = as_glob(range.name)};
  const auto judged = [&](const Rule& candidate) {
    Standard changed = standard;
    changed.is_by_noise = standard.is_by_noise && candidate.as.empty();
    candidate.apply_to(changed);
    return judge(changed, pair);
  };
  const auto if_it_passes = [&] {
    return judged(rule).verdict <= Verdict::kClose ? std::optional(rule) : std::nullopt;
  };
  if (!standard.unordered && is_reordered(standard, pair)) {
    rule.unordered = true;
    return rule;
  }
  const Type& type = *standard.type;
  if (type.kind == Type::Kind::kBytes) {
    for (const char* name : {"float", "double"}) {
      rule.as = name;
      if (range.size() % builtin_type(name)->size != 0) continue;
      const Comparison as_numbers = judged(rule);
      // Small integers read as denormals.
      if (as_numbers.max_absolute_error < 1e-35) continue;
      if (as_numbers.verdict <= Verdict::kClose || allow_small_error(as_numbers, rule)) return if_it_passes();
    }
  } else if (holds_floats(type) || (is_wide_integer(type.scalar) && standard.precision)) {
    if (allow_small_error(found, rule)) return if_it_passes();
  } else if (range.memory->kind == format::MemoryKind::Image && found.max_absolute_error == 1) {
    rule.tolerance.atol = 1;
    return if_it_passes();
  }
  return std::nullopt;
}

void merge_rule(std::vector<Rule>& rules, const Rule& rule) {
  const auto known = std::ranges::find_if(rules, [&](const Rule& other) {
    return other.kernel == rule.kernel && other.argument == rule.argument;
  });
  if (known == rules.end()) return rules.push_back(rule);
  known->tolerance.rtol = std::max(known->tolerance.rtol, rule.tolerance.rtol);
  known->tolerance.atol = std::max(known->tolerance.atol, rule.tolerance.atol);
  known->norm = std::max(known->norm, rule.norm);
  known->unordered = std::max(known->unordered, rule.unordered);
  if (known->as.empty()) known->as = rule.as;
}

}  // namespace clc
