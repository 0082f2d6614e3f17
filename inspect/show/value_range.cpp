#include "inspect/show/value_range.hpp"

#include <algorithm>

#include "common/base/text.hpp"
#include "common/values/values.hpp"
#include "inspect/model/arguments.hpp"

namespace clc::inspect {

std::optional<ValueRange> ValueRange::of(const Type& type, const StoredBytes& bytes) {
  ValueRange range{holds_floats(type)};
  if (!range.has_floats && holds_untyped_bytes(type)) return std::nullopt;
  const std::vector<Hash> hashes = bytes.hashed().hashes;
  const uint64_t step = piece_size(type.size);
  // Large buffers often repeat themselves, and a piece like the one before needs no reading.
  const auto repeats = [&](uint64_t at) {
    if (at == 0 || at + step > bytes.size || step % format::kChunkSize != 0) return false;
    const auto first = hashes.begin() + (bytes.offset + at) / format::kChunkSize;
    const auto last = hashes.begin() + (bytes.offset + at + step - 1) / format::kChunkSize;
    return std::equal(first, last + 1, first - step / format::kChunkSize);
  };
  Nonfinite in_piece;
  for (uint64_t at = 0; at < bytes.size; at += step) {
    if (!repeats(at)) {
      const std::vector<std::byte> piece = bytes.read(at, step);
      range.extremes.add(type, piece);
      (in_piece = {}).add(type, piece);
    }
    range.nonfinite.nans.count += in_piece.nans.count;
    range.nonfinite.infinities.count += in_piece.infinities.count;
  }
  return range.extremes.least || range.nonfinite.count() > 0 ? std::optional(range) : std::nullopt;
}

void ValueRange::add(const Type& type, ByteView values) {
  extremes.add(type, values);
  nonfinite.add(type, values);
}

void ValueRange::add(const ValueRange& other) {
  for (const auto& number : {other.extremes.least, other.extremes.greatest}) {
    if (number) extremes.add(*vector_type(number->scalar), bytes_of(number->bytes));
  }
  nonfinite.nans.count += other.nonfinite.nans.count;
  nonfinite.infinities.count += other.nonfinite.infinities.count;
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
