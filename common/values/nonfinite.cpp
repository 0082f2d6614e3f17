#include "common/values/nonfinite.hpp"

#include <cmath>

#include "common/values/scalar_walk.hpp"
#include "common/values/values.hpp"

namespace clc {
namespace {

enum class NumberClass : uint8_t { kFinite, kInfinity, kNan };

NumberClass class_of(Scalar scalar, const std::byte* from) {
  if (!is_floating(scalar)) return NumberClass::kFinite;
  const double value = scalar_as_double(scalar, from);
  return std::isnan(value)   ? NumberClass::kNan
         : std::isinf(value) ? NumberClass::kInfinity
                             : NumberClass::kFinite;
}

void count_in(Nonfinite& found, NumberClass kind, uint64_t offset) {
  if (kind == NumberClass::kFinite) return;
  Sighting& sighting = kind == NumberClass::kNan ? found.nans : found.infinities;
  if (sighting.count++ == 0) sighting.offset = offset;
}

}  // namespace

void Nonfinite::add(const Type& type, ByteView values, uint64_t start) {
  if (!holds_floats(type)) return;
  for_each_scalar(type, 0, values.size(), [&](Scalar scalar, uint64_t at) {
    count_in(*this, class_of(scalar, &values[at]), start + at);
  });
}

void Nonfinite::add_written(const Type& type, ByteView before, ByteView after, uint64_t start) {
  if (!holds_floats(type)) return;
  for_each_unequal_scalar(type, before, after, [&](Scalar scalar, uint64_t at) {
    count_in(*this, class_of(scalar, &after[at]), start + at);
  });
}

void Extremes::add(const Type& type, ByteView values) {
  const bool has_floats = holds_floats(type);
  for_each_scalar(type, 0, values.size() - values.size() % type.size, [&](Scalar scalar, uint64_t at) {
    if (is_floating(scalar) != has_floats || scalar == Scalar::kPointer) return;
    long double value = scalar_as_double(scalar, &values[at]);
    if (scalar == Scalar::kI64) value = load<int64_t>(&values[at]);
    if (scalar == Scalar::kU64) value = load<uint64_t>(&values[at]);
    if (!std::isfinite(value)) return;
    const auto number = [&] {
      return Number{value, scalar, std::string(text_of(values.subspan(at, size_of(scalar))))};
    };
    if (!least || value < least->value) least = number();
    if (!greatest || value > greatest->value) greatest = number();
  });
}

bool holds_untyped_bytes(const Type& type) {
  return type.kind == Type::Kind::kBytes || (type.element && holds_untyped_bytes(*type.element)) ||
         std::ranges::any_of(type.fields,
                             [](const Field& field) { return holds_untyped_bytes(*field.type); });
}

}  // namespace clc
