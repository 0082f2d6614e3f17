#include "inspect/report/plots.hpp"

#include <algorithm>
#include <cmath>

#include "common/values/values.hpp"
#include "inspect/show/value_range.hpp"

namespace clc::inspect {
namespace {

constexpr uint64_t kMostStretches = 100;
// A plot's levels are the characters between these, as in page/charts.js.
constexpr char kLowestLevel = '#';
constexpr char kHighestLevel = '~';

}  // namespace

Json plot_json(const Type& type, const StoredBytes& bytes) {
  const uint64_t elements = bytes.size / type.size;
  const uint64_t stretch = std::max<uint64_t>((elements + kMostStretches - 1) / kMostStretches, 1);
  std::vector<ValueRange> parts((elements + stretch - 1) / stretch);
  ValueRange whole{holds_floats(type)};
  for (uint64_t at = 0; at < elements * type.size; at += piece_size(type.size)) {
    const std::vector<std::byte> piece =
        bytes.read(at, std::min(piece_size(type.size), elements * type.size - at));
    for (uint64_t from = 0, count = 0; from < piece.size(); from += count) {
      const uint64_t element = (at + from) / type.size;
      count = std::min((stretch - element % stretch) * type.size, piece.size() - from);
      parts[element / stretch].add(type, ByteView(piece).subspan(from, count));
    }
  }
  for (const ValueRange& part : parts) whole.add(part);

  const long double low = whole.extremes.least ? whole.extremes.least->value : 0;
  const long double high = whole.extremes.least ? whole.extremes.greatest->value : 0;
  const auto level = [&](const std::optional<Extremes::Number>& number) {
    const long double share = number && high > low ? (number->value - low) / (high - low) : 0;
    return static_cast<char>(kLowestLevel + std::lround(share * (kHighestLevel - kLowestLevel)));
  };
  // Two levels a stretch. One with no finite number has its least above its greatest.
  std::string levels;
  std::vector<size_t> nonfinite;
  for (size_t i = 0; i < parts.size(); ++i) {
    const auto& [least, greatest] = parts[i].extremes;
    levels += {least ? level(least) : kHighestLevel, level(greatest)};
    if (parts[i].nonfinite.count() > 0) nonfinite.push_back(i);
  }
  return {{"range", whole.text() + (holds_untyped_bytes(type) && !whole.has_floats ? " (as bytes)" : "")},
          {"low", static_cast<double>(low)},
          {"high", static_cast<double>(high)},
          // What a double loses of a 64-bit integer.
          {"low_rest", static_cast<double>(low - static_cast<double>(low))},
          {"high_rest", static_cast<double>(high - static_cast<double>(high))},
          {"elements", elements},
          {"stretch", stretch},
          {"levels", levels},
          {"nonfinite", nonfinite}};
}

}  // namespace clc::inspect
