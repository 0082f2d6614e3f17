#include "common/values/nonfinite.hpp"

#include <array>
#include <cmath>
#include <limits>

#include "common/base/one_of.hpp"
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

// For an array with no padding, of numbers that the host has too, calls visit(Number()). Most are such, and a
// plain loop over them is many times quicker than a walk by type.
template <typename Visit>
bool visit_plain_array(const Type& type, Visit visit) {
  if (!is_one_of(type.kind, {Type::Kind::kScalar, Type::Kind::kVector}) ||
      type.count * size_of(type.scalar) != type.size)
    return false;
  const auto visit_if = [&](Scalar scalar, auto number) {
    if (type.scalar == scalar) visit(number);
    return type.scalar == scalar;
  };
  return visit_if(Scalar::kF32, float()) || visit_if(Scalar::kF64, double()) ||
         visit_if(Scalar::kU8, uint8_t()) || visit_if(Scalar::kI8, int8_t()) ||
         visit_if(Scalar::kU16, uint16_t()) || visit_if(Scalar::kI16, int16_t()) ||
         visit_if(Scalar::kU32, uint32_t()) || visit_if(Scalar::kI32, int32_t()) ||
         visit_if(Scalar::kU64, uint64_t()) || visit_if(Scalar::kI64, int64_t());
}

// The least and the greatest finite one; the wrong way round if there is none.
template <typename Number>
std::array<Number, 2> extremes_of(ByteView values) {
  Number least = std::numeric_limits<Number>::max();
  Number greatest = std::numeric_limits<Number>::lowest();
  for (size_t at = 0; at < values.size(); at += sizeof(Number)) {
    const auto value = load<Number>(&values[at]);
    if ((value < least || value > greatest) && std::isfinite(value)) {
      least = std::min(least, value);
      greatest = std::max(greatest, value);
    }
  }
  return {least, greatest};
}

}  // namespace

void Nonfinite::add(const Type& type, ByteView values, uint64_t start) {
  if (!holds_floats(type)) return;
  const auto add_plain = [&](auto zero) {
    for (size_t at = 0, end = values.size() - values.size() % type.size; at < end; at += sizeof zero) {
      if (!std::isfinite(load<decltype(zero)>(&values[at])))
        count_in(*this, class_of(type.scalar, &values[at]), start + at);
    }
  };
  if (visit_plain_array(type, add_plain)) return;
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
  values = values.first(values.size() - values.size() % type.size);
  const auto add_number = [&](Scalar scalar, const std::byte* from) {
    long double value = scalar_as_double(scalar, from);
    if (scalar == Scalar::kI64) value = load<int64_t>(from);
    if (scalar == Scalar::kU64) value = load<uint64_t>(from);
    if (!std::isfinite(value)) return;
    const auto number = [&] { return Number{value, scalar, std::string(text_of({from, size_of(scalar)}))}; };
    if (!least || value < least->value) least = number();
    if (!greatest || value > greatest->value) greatest = number();
  };
  const auto add_plain = [&](auto zero) {
    const auto ends = extremes_of<decltype(zero)>(values);
    for (const auto& end : ends) {
      if (ends[0] <= ends[1]) add_number(type.scalar, reinterpret_cast<const std::byte*>(&end));
    }
  };
  if (visit_plain_array(type, add_plain)) return;
  const bool has_floats = holds_floats(type);
  for_each_scalar(type, 0, values.size(), [&](Scalar scalar, uint64_t at) {
    if (is_floating(scalar) == has_floats && scalar != Scalar::kPointer) add_number(scalar, &values[at]);
  });
}

bool holds_untyped_bytes(const Type& type) {
  return type.kind == Type::Kind::kBytes || (type.element && holds_untyped_bytes(*type.element)) ||
         std::ranges::any_of(type.fields,
                             [](const Field& field) { return holds_untyped_bytes(*field.type); });
}

}  // namespace clc
