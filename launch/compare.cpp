#include "launch/compare.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <map>
#include <utility>

#include "common/base/error.hpp"
#include "common/base/text.hpp"
#include "common/values/values.hpp"

namespace clc {
namespace {

constexpr uint64_t kScaleQuorum = 8;

struct UnequalScalar {
  Scalar scalar = Scalar::kU8;
  uint64_t offset = 0;
  uint64_t field = 0;  // its offset in the element, with every array index taken as 0
};

// Calls `visit` for each UnequalScalar, in order. Padding is never looked at.
template <typename Visit>
struct DifferenceWalk {
  const std::byte* expected;
  const std::byte* actual;
  Visit visit;

  bool equal(uint64_t offset, uint64_t size) const {
    return std::memcmp(expected + offset, actual + offset, size) == 0;
  }

  void array(const Type& element, uint64_t count, uint64_t offset, uint64_t field) {
    const uint64_t block = std::max<uint64_t>(1, 4096 / element.size);
    for (uint64_t first = 0; first < count; first += block) {
      const uint64_t end = std::min(first + block, count);
      if (equal(offset + first * element.size, (end - first) * element.size)) continue;
      for (uint64_t index = first; index < end; ++index) value(element, offset + index * element.size, field);
    }
  }

  void value(const Type& type, uint64_t offset, uint64_t field) {
    if (type.kind == Type::Kind::kArray) return array(*type.element, type.count, offset, field);
    for (const Field& member : type.fields)
      value(*member.type, offset + member.offset, field + member.offset);
    if (type.kind == Type::Kind::kStruct) return;
    const bool untyped = type.kind == Type::Kind::kBytes;
    const Scalar scalar = untyped ? Scalar::kU8 : type.scalar;
    const uint64_t step = size_of(scalar);
    for (uint64_t at = 0; at < (untyped ? type.size : type.count * step); at += step) {
      if (!equal(offset + at, step)) visit(UnequalScalar{scalar, offset + at, field + at});
    }
  }
};

template <typename Visit>
void for_each_difference(const Type& type, ByteView expected, ByteView actual, Visit visit) {
  DifferenceWalk<Visit> walk{expected.data(), actual.data(), visit};
  const uint64_t count = expected.size() / type.size;
  walk.array(type, count, 0, 0);
  walk.array(*untyped_bytes(), expected.size() % type.size, count * type.size, 0);
}

// For each field, the typical magnitude of the values that differ. Values that came out equal say nothing
// about rounding, and may be sentinels such as FLT_MAX.
std::map<uint64_t, double> field_scales(const Type& type, const Pieces& pieces) {
  std::map<uint64_t, std::map<int, uint64_t>> exponents;
  pieces([&](uint64_t, ByteView expected, ByteView actual) {
    for_each_difference(type, expected, actual, [&](const UnequalScalar& difference) {
      if (!is_floating(difference.scalar)) return;
      const double value = scalar_as_double(difference.scalar, &expected[difference.offset]);
      if (std::isfinite(value) && value != 0) ++exponents[difference.field][std::ilogb(value)];
    });
  });
  std::map<uint64_t, double> scales;
  for (const auto& [field, histogram] : exponents) {
    uint64_t total = 0;
    for (const auto& bin : histogram) total += bin.second;
    if (total < kScaleQuorum) continue;
    auto median = histogram.begin();
    for (uint64_t below = 0; (below += median->second) * 2 < total;) ++median;
    scales[field] = std::min(std::ldexp(2.0, median->first), DBL_MAX);
  }
  return scales;
}

// How many representable numbers apart two floating-point values are.
uint64_t ulp_distance(Scalar scalar, uint64_t left, uint64_t right) {
  const uint64_t sign = uint64_t{1} << (size_of(scalar) * 8 - 1);
  const auto [low, high] = std::minmax({left & ~sign, right & ~sign});
  return (left & sign) == (right & sign) ? high - low : high + low;
}

double integer_distance(Scalar scalar, uint64_t left, uint64_t right) {
  const bool less =
      is_signed(scalar) ? static_cast<int64_t>(left) < static_cast<int64_t>(right) : left < right;
  return static_cast<double>(less ? right - left : left - right);
}

// Names the scalar at `offset` in a value, and returns the innermost type that holds it.
const Type& path_to(const Type& type, uint64_t offset, std::string& path) {
  if (type.kind == Type::Kind::kVector) path += fmt::format(".s{:x}", offset / size_of(type.scalar));
  if (type.kind == Type::Kind::kBytes && type.size > 1) path += fmt::format(" byte {}", offset);
  if (type.kind == Type::Kind::kArray) {
    path += fmt::format("[{}]", offset / type.element->size);
    return path_to(*type.element, offset % type.element->size, path);
  }
  for (const Field& field : type.fields) {
    if (offset < field.offset || offset - field.offset >= field.type->size) continue;
    path += "." + printable(field.name);
    return path_to(*field.type, offset - field.offset, path);
  }
  return type;
}

class Comparer {
 public:
  Comparer(const Type& type, const Pieces& pieces, const Tolerance& tolerance)
      : type_(type), pieces_(pieces), tolerance_(tolerance) {}

  Comparison run(uint64_t size) {
    result_.elements = size / type_.size + size % type_.size;
    pieces_([this](uint64_t start, ByteView expected, ByteView actual) {
      if (text_of(expected) == text_of(actual)) return;
      std::tie(start_, expected_, actual_) = std::tie(start, expected, actual);
      for_each_difference(type_, expected, actual, [this](const UnequalScalar& found) { count(found); });
      result_.verdict =
          result_.mismatching > 0 ? Comparison::Verdict::kMismatch : Comparison::Verdict::kClose;
    });
    return result_;
  }

 private:
  bool in_tail(uint64_t offset) const { return offset >= expected_.size() - expected_.size() % type_.size; }

  void count(const UnequalScalar& difference) {
    const uint64_t offset = difference.offset;
    const uint64_t index = (start_ + offset) / type_.size + (in_tail(offset) ? offset % type_.size : 0);
    if (std::exchange(last_differing_, index) != index && ++result_.differing == 1) report(difference, index);
    if (measure(difference)) return;
    if (std::exchange(last_mismatching_, index) != index && ++result_.mismatching == 1) {
      report(difference, index);
    }
  }

  void report(const UnequalScalar& difference, uint64_t index) {
    result_.first_index = index;
    result_.first_path.clear();
    const bool untyped =
        in_tail(difference.offset) ||
        path_to(type_, difference.offset % type_.size, result_.first_path).kind == Type::Kind::kBytes;
    const TypeRef shown = untyped ? untyped_bytes() : vector_type(difference.scalar);
    result_.expected = format_value(*shown, expected_.subspan(difference.offset, shown->size));
    result_.actual = format_value(*shown, actual_.subspan(difference.offset, shown->size));
  }

  // Notes the size of the error, and says whether it is tolerated.
  bool measure(const UnequalScalar& difference) {
    const Scalar scalar = difference.scalar;
    const uint64_t expected_bits = scalar_bits(scalar, &expected_[difference.offset]);
    const uint64_t actual_bits = scalar_bits(scalar, &actual_[difference.offset]);
    if (!is_floating(scalar)) {
      note_error(integer_distance(scalar, expected_bits, actual_bits));
      return false;
    }
    const double expected = scalar_as_double(scalar, &expected_[difference.offset]);
    const double actual = scalar_as_double(scalar, &actual_[difference.offset]);
    if (std::isnan(expected) && std::isnan(actual)) return true;
    if (!std::isfinite(expected) || !std::isfinite(actual)) {
      note_error(INFINITY);
      return false;
    }
    const double error = std::abs(actual - expected);
    const uint64_t ulp = ulp_distance(scalar, expected_bits, actual_bits);
    note_error(error);
    result_.max_ulp = std::max(result_.max_ulp, ulp);
    if (tolerance_.rtol || tolerance_.atol || tolerance_.ulp) {
      return error <= tolerance_.atol.value_or(0) + tolerance_.rtol.value_or(0) * std::abs(expected) ||
             ulp <= tolerance_.ulp.value_or(0);
    }
    const double relative = default_rtol(scalar) * std::abs(expected);
    return error <= relative || error <= relative + default_rtol(scalar) * scale_of(difference.field);
  }

  void note_error(double error) { result_.max_absolute_error = std::max(result_.max_absolute_error, error); }

  double scale_of(uint64_t field) {
    if (!scales_) scales_ = field_scales(type_, pieces_);
    return (*scales_)[field];
  }

  const Type& type_;
  const Pieces& pieces_;
  const Tolerance& tolerance_;
  uint64_t start_ = 0;  // of the piece in hand
  ByteView expected_;
  ByteView actual_;
  Comparison result_;
  uint64_t last_differing_ = UINT64_MAX;
  uint64_t last_mismatching_ = UINT64_MAX;
  std::optional<std::map<uint64_t, double>> scales_;
};

}  // namespace

double default_rtol(Scalar scalar) {
  constexpr double kHalfEpsilon = 0x1p-10;
  if (scalar == Scalar::kF16) return 4 * kHalfEpsilon;
  if (scalar == Scalar::kF32) return 64 * FLT_EPSILON;
  return scalar == Scalar::kF64 ? 64 * DBL_EPSILON : 0;
}

Comparison compare(const Type& type, ByteView expected, ByteView actual, const Tolerance& tolerance) {
  if (expected.size() != actual.size()) {
    fail("cannot compare {} with {}", count_of(expected.size(), "byte"), format_count(actual.size()));
  }
  return compare_pieces(
      type, expected.size(), [&](const PieceVisitor& visit) { visit(0, expected, actual); }, tolerance);
}

Comparison compare_pieces(const Type& type, uint64_t size, const Pieces& pieces, const Tolerance& tolerance) {
  return Comparer(type, pieces, tolerance).run(size);
}

std::string describe(const Comparison& comparison) {
  if (comparison.verdict == Comparison::Verdict::kExact) return "every byte is equal";
  if (comparison.differing == 0) return "only padding differs";
  const uint64_t count = comparison.mismatching > 0 ? comparison.mismatching : comparison.differing;
  std::string text = fmt::format("{} of {} {}", format_count(count), count_of(comparison.elements, "element"),
                                 count == 1 ? "differs" : "differ");
  if (comparison.mismatching == 0) text += " within tolerance";
  if (count < comparison.differing) {
    text += fmt::format(" ({} more within tolerance)", format_count(comparison.differing - count));
  }
  text += fmt::format("; first at [{}]{}: expected {}, got {}; largest error {:.6g}", comparison.first_index,
                      comparison.first_path, comparison.expected, comparison.actual,
                      comparison.max_absolute_error);
  if (comparison.max_ulp > 0) text += fmt::format(" ({} ULP)", format_count(comparison.max_ulp));
  return text;
}

}  // namespace clc
