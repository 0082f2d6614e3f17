#include "launch/compare.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "common/base/error.hpp"
#include "common/base/text.hpp"
#include "common/values/scalar_walk.hpp"
#include "common/values/values.hpp"

namespace clc {
namespace {

using Verdict = Comparison::Verdict;

// So many that are far off show whether the rest can be rounding.
constexpr uint64_t kMostFarOffDoubts = 1 << 18;
// An allowance proves nothing if one in so many numbers may be anything.
constexpr uint64_t kNumbersForEachVague = 4;

// How many representable numbers apart two floating-point values are.
uint64_t ulp_distance(Scalar scalar, uint64_t left, uint64_t right) {
  const uint64_t sign = uint64_t{1} << (size_of(scalar) * 8 - 1);
  const auto [low, high] = std::minmax({left & ~sign, right & ~sign});
  return (left & sign) == (right & sign) ? high - low : high + low;
}

// Devices make these, with either sign. Any other bits are data, or were passed on by an operation.
bool is_usual_nan(Scalar scalar, const std::byte* from) {
  const unsigned fraction = scalar == Scalar::kF16 ? 10 : scalar == Scalar::kF32 ? 23 : 52;
  const uint64_t all = (uint64_t{1} << fraction) - 1;
  const uint64_t payload = scalar_bits(scalar, from) & all;
  return payload == all || payload == all / 2 + 1;
}

// Each byte after the last whole element counts as one.
uint64_t element_at(const Type& type, uint64_t size, uint64_t offset) {
  return offset / type.size + (offset >= size - size % type.size ? offset % type.size : 0);
}

void name_first(Comparison& comparison, const Type& type, uint64_t size, const Doubt& number) {
  comparison.first_index = element_at(type, size, number.offset);
  comparison.first_bytes = {number.offset, size_of(number.scalar)};
  comparison.first_path.clear();
  const bool untyped =
      comparison.first_index >= size / type.size ||
      path_to(type, number.offset % type.size, comparison.first_path).kind == Type::Kind::kBytes;
  const TypeRef shown = untyped ? untyped_bytes() : vector_type(number.scalar);
  comparison.expected = format_value(*shown, ByteView(number.expected).first(shown->size));
  comparison.actual = format_value(*shown, ByteView(number.actual).first(shown->size));
  comparison.actual_word =
      !untyped && is_wide_integer(number.scalar) ? load<uint64_t>(number.actual.data()) : 0;
}

std::string describe_nonfinite(const NonfiniteDifferences& odd) {
  std::vector<std::string> parts;
  for (const auto& [count, what] : {std::pair(odd.nans, "NaN"),
                                    {odd.infinities, "infinite"},
                                    {odd.finite, "finite where NaN or infinity was expected"}}) {
    if (count > 0)
      parts.push_back(fmt::format("{} {} {}", count_of(count, "number"), count == 1 ? "is" : "are", what));
  }
  return join(parts, ", ");
}

class Comparer {
 public:
  Comparer(const Standard& standard, uint64_t size, const Pieces& pieces, std::vector<Doubt>* doubts,
           const ElementVisitor& visit)
      : standard_(standard),
        type_(*standard.type),
        size_(size),
        pieces_(pieces),
        doubts_(doubts),
        visit_(visit) {}

  Comparison run() {
    result_.elements = element_at(type_, size_, size_);
    pieces_(false, [this](uint64_t start, ByteView expected, ByteView actual) {
      if (text_of(expected) == text_of(actual)) return;
      result_.verdict = std::max(result_.verdict, Verdict::kClose);
      for_each_unequal_scalar(type_, expected, actual, [&](Scalar scalar, uint64_t at) {
        Doubt number{.offset = start + at, .scalar = scalar};
        std::memcpy(number.expected.data(), &expected[at], size_of(scalar));
        std::memcpy(number.actual.data(), &actual[at], size_of(scalar));
        count(number);
      });
    });
    end_element();
    for (const Sums& sums : sums_) {
      if (sums.errors > 0)
        result_.relative_l2 = std::max<double>(result_.relative_l2, std::sqrt(sums.errors / sums.values));
    }
    if (standard_.norm && result_.relative_l2 <= *standard_.norm && !has_wrong_integer_) {
      result_.verdict = std::min(result_.verdict, Verdict::kClose);
      result_.mismatching = 0;
    }
    return result_;
  }

 private:
  // Of one kind of number. The squares of doubles need the wider range.
  struct Sums {
    long double errors = 0;
    long double values = 0;
    uint64_t nonzero = 0;
    Allowance allowance;
    double typical = 0;
  };

  void add_up_expected() {
    pieces_(true, [this](uint64_t, ByteView expected, ByteView) {
      for_each_scalar(type_, 0, expected.size(), [&](Scalar scalar, uint64_t at) {
        const long double magnitude = magnitude_of(scalar, &expected[at]);
        if (magnitude == 0 || !std::isfinite(magnitude)) return;
        Sums& sums = sums_[static_cast<size_t>(scalar)];
        sums.values += magnitude * magnitude;
        ++sums.nonzero;
      });
    });
    for (size_t kind = 0; kind < kScalarKinds; ++kind) {
      Sums& sums = sums_[kind];
      sums.allowance = standard_.allowance(static_cast<Scalar>(kind));
      result_.nonzero += sums.nonzero;
      if (sums.nonzero > 0) sums.typical = std::sqrt(sums.values / sums.nonzero);
    }
  }

  void count(const Doubt& number) {
    if (result_.differing == 0) add_up_expected();
    if (const uint64_t index = element_at(type_, size_, number.offset);
        result_.differing == 0 || index != element_.index) {
      end_element();
      element_ = {.index = index, .first_doubt = doubts_ != nullptr ? doubts_->size() : 0};
      ++result_.differing;
    }
    const Verdict verdict = measure(number);
    element_.verdict = std::max(element_.verdict, verdict);
    if (verdict == Verdict::kUndecided && doubts_ != nullptr) keep(number);
    if (verdict <= named_) return;
    result_.verdict = named_ = verdict;
    name_first(result_, type_, size_, number);
  }

  void keep(Doubt number) {
    number.size = std::fmax(sums_[static_cast<size_t>(number.scalar)].typical,
                            magnitude_of(number.scalar, number.expected.data()));
    const bool is_far_off = number.error() > kFarOff * number.size && number.error() > number.step();
    is_far_off && ++far_off_doubts_ > kMostFarOffDoubts ? void(++result_.unmeasured)
                                                        : doubts_->push_back(number);
  }

  void end_element() {
    if (visit_ && element_.verdict != Verdict::kExact) visit_(element_.index, element_.verdict);
    result_.undecided += element_.verdict == Verdict::kUndecided ? 1 : 0;
    result_.far_off += element_.is_far_off ? 1 : 0;
    if (element_.verdict != Verdict::kMismatch) return;
    ++result_.mismatching;
    if (doubts_ != nullptr) doubts_->resize(element_.first_doubt);
  }

  Verdict measure(const Doubt& number) {
    const Scalar scalar = number.scalar;
    const std::byte* const expected = number.expected.data();
    const std::byte* const actual = number.actual.data();
    const double own_size = magnitude_of(scalar, expected);
    Sums& sums = sums_[static_cast<size_t>(scalar)];
    const Allowance& allowed = sums.allowance;
    if (std::isnan(own_size) && std::isnan(magnitude_of(scalar, actual))) {
      const bool may_be_data =
          allowed.is_by_noise && !(is_usual_nan(scalar, expected) && is_usual_nan(scalar, actual));
      return may_be_data ? Verdict::kUndecided : Verdict::kClose;
    }
    const bool is_finite = std::isfinite(own_size) && std::isfinite(magnitude_of(scalar, actual));
    const double error = is_finite ? number.error() : INFINITY;
    const double relative = error == 0 ? 0 : is_finite ? error / own_size : INFINITY;
    sums.errors += static_cast<long double>(error) * error;
    result_.max_absolute_error = std::max(result_.max_absolute_error, error);
    result_.max_relative_error = std::max(result_.max_relative_error, relative);
    element_.is_far_off |= relative > 0.01;
    NonfiniteDifferences& odd = result_.nonfinite;
    if (!is_finite) {
      const double found = magnitude_of(scalar, actual);
      ++(std::isnan(found) ? odd.nans : std::isinf(found) ? odd.infinities : odd.finite);
      return Verdict::kMismatch;
    }
    odd.largest_other_error = std::max(odd.largest_other_error, error);

    if (is_floating(scalar)) {
      const uint64_t ulp = ulp_distance(scalar, scalar_bits(scalar, expected), scalar_bits(scalar, actual));
      result_.max_ulp = std::max(result_.max_ulp, ulp);
      if (ulp <= allowed.ulp) return Verdict::kClose;
    } else if (error <= allowed.ulp) {
      return Verdict::kClose;
    }
    if (error <= allowed.atol + allowed.rtol * own_size) return Verdict::kClose;
    has_wrong_integer_ |= !is_floating(scalar) && !standard_.covers_integers;
    return allowed.is_by_noise || error <= allowed.rounding * std::max(sums.typical, own_size)
               ? Verdict::kUndecided
               : Verdict::kMismatch;
  }

  const Standard& standard_;
  const Type& type_;
  const uint64_t size_;
  const Pieces& pieces_;
  std::vector<Doubt>* const doubts_;
  const ElementVisitor& visit_;
  Comparison result_;
  std::array<Sums, kScalarKinds> sums_;
  Verdict named_ = Verdict::kExact;  // that of the first element, as the result has it
  bool has_wrong_integer_ = false;
  uint64_t far_off_doubts_ = 0;

  // The element in hand.
  struct {
    uint64_t index = 0;
    size_t first_doubt = 0;
    Verdict verdict = Verdict::kExact;
    bool is_far_off = false;
  } element_;
};

}  // namespace

Comparison compare_pieces(const Standard& standard, uint64_t size, const Pieces& pieces,
                          std::vector<Doubt>* doubts, const ElementVisitor& visit) {
  return Comparer(standard, size, pieces, doubts, visit).run();
}

Comparison compare(const Standard& standard, ByteView expected, ByteView actual, std::vector<Doubt>* doubts) {
  if (expected.size() != actual.size()) {
    fail("cannot compare {} with {}", count_of(expected.size(), "byte"), format_count(actual.size()));
  }
  return compare_pieces(
      standard, expected.size(), [&](bool, const PieceVisitor& visit) { visit(0, expected, actual); },
      doubts);
}

void settle(Comparison& comparison, const Standard& standard, uint64_t size, std::span<const Doubt> doubts) {
  const Type& type = *standard.type;
  const Weighing found = standard.is_by_noise ? weigh(doubts) : Weighing{.strays = doubts.size()};
  uint64_t last_wrong = UINT64_MAX;
  for (const Doubt& doubt : found.passes() ? doubts.first(0) : doubts) {
    const uint64_t index = element_at(type, size, doubt.offset);
    const bool is_stray =
        !doubt.is_within_reach() || (found.has_wrong_low_bits && doubt.share_in_still_bits() > 0);
    if ((found.strays > 0 && !is_stray) || std::exchange(last_wrong, index) == index) continue;
    if (comparison.mismatching++ == 0 || index < comparison.first_index)
      name_first(comparison, type, size, doubt);
  }
  if (found.strays == 0) comparison.noise_ratio = found.noise_ratio;
  if (comparison.mismatching > 0)
    comparison.mismatching = std::min(comparison.mismatching + comparison.unmeasured, comparison.differing);
  comparison.is_vague =
      comparison.mismatching == 0 &&
      (comparison.unmeasured > 0 || found.vague * kNumbersForEachVague > comparison.nonzero ||
       (found.vague > 0 && comparison.relative_l2 > kFarOff));
  comparison.undecided = 0;
  if (comparison.verdict == Verdict::kUndecided)
    comparison.verdict = comparison.mismatching > 0 ? Verdict::kMismatch : Verdict::kClose;
}

std::string describe(const Comparison& comparison) {
  if (comparison.verdict == Verdict::kExact) return "every byte is equal";
  if (comparison.differing == 0)
    return comparison.reordered ? "the same elements in another order" : "only padding differs";
  const uint64_t beyond = comparison.mismatching > 0 ? comparison.mismatching : comparison.undecided;
  const uint64_t count = beyond > 0 ? beyond : comparison.differing;
  std::string text =
      fmt::format("{}{} of {} {}", comparison.reordered ? "once sorted, " : "", format_count(count),
                  count_of(comparison.elements, "element"), count == 1 ? "differs" : "differ");
  if (beyond == 0) text += " within tolerance";
  if (count < comparison.differing) {
    text += fmt::format(" ({} more within tolerance)", format_count(comparison.differing - count));
  }
  text += fmt::format("; first at [{}]{}: expected {}, got {}; ", comparison.first_index,
                      comparison.first_path, comparison.expected, comparison.actual);
  const std::string ulps =
      comparison.max_ulp > 0 ? fmt::format(" ({} ULP)", format_count(comparison.max_ulp)) : "";
  if (const NonfiniteDifferences& odd = comparison.nonfinite; odd.count() > 0) {
    return text + describe_nonfinite(odd) +
           (odd.largest_other_error > 0
                ? fmt::format("; largest error of the others {:.6g}{}", odd.largest_other_error, ulps)
                : "");
  }
  text += fmt::format("largest error {:.6g}{}; relative L2 error {:.2g}", comparison.max_absolute_error, ulps,
                      comparison.relative_l2);
  if (comparison.noise_ratio > kLargestNoiseRatio)
    text += fmt::format(", which is {:.1f} times what rounding gives", comparison.noise_ratio);
  return text;
}

}  // namespace clc
