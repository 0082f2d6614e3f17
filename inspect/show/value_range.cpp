#include "inspect/show/value_range.hpp"

#include "common/base/text.hpp"
#include "common/values/values.hpp"
#include "inspect/model/arguments.hpp"

namespace clc::inspect {

std::optional<ValueRange> ValueRange::of(const Type& type, const StoredBytes& bytes) {
  ValueRange range{holds_floats(type)};
  if (!range.has_floats && holds_untyped_bytes(type)) return std::nullopt;
  for (uint64_t at = 0; at < bytes.size; at += piece_size(type.size)) {
    const std::vector<std::byte> piece = bytes.read(at, piece_size(type.size));
    range.extremes.add(type, piece);
    range.nonfinite.add(type, piece, at);
  }
  return range.extremes.least || range.nonfinite.count() > 0 ? std::optional(range) : std::nullopt;
}

std::string ValueRange::text() const {
  const auto digits = [](const Extremes::Number& number) {
    return format_scalar(number.scalar, bytes_of(number.bytes).data());
  };
  std::vector<std::string> parts;
  if (extremes.least) parts = {"min " + digits(*extremes.least), "max " + digits(*extremes.greatest)};
  if (nonfinite.nans.count > 0) parts.push_back(format_count(nonfinite.nans.count) + " NaN");
  if (nonfinite.infinities.count > 0) parts.push_back(format_count(nonfinite.infinities.count) + " infinite");
  if (has_floats && nonfinite.count() == 0) parts.emplace_back("all finite");
  return join(parts, ", ");
}

Json ValueRange::json() const {
  const auto number = [](const std::optional<Extremes::Number>& each) {
    return each ? value_json(*vector_type(each->scalar), bytes_of(each->bytes)) : Json();
  };
  return {{"min", number(extremes.least)},
          {"max", number(extremes.greatest)},
          {"nonfinite", nonfinite.count()},
          {"nans", nonfinite.nans.count}};
}

}  // namespace clc::inspect
