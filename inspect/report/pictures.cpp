#include "inspect/report/pictures.hpp"

#include <CL/cl.h>

#include <algorithm>
#include <cmath>

#include "common/base/error.hpp"
#include "common/values/image_format.hpp"
#include "common/values/values.hpp"
#include "inspect/show/value_range.hpp"

namespace clc::inspect {
namespace {

constexpr uint64_t kLongestSide = 160;
constexpr uint64_t kMostStretches = 100;
// A plot's levels are the characters between these, as in page/charts.js.
constexpr char kLowestLevel = '#';
constexpr char kHighestLevel = '~';

// Which of a pixel's channels are red, green and blue; one alone is grey. Alpha is not shown.
std::vector<size_t> shown_channels(uint32_t order, size_t channels) {
  if (channels < 3)
    return order == CL_RG || order == CL_RGx ? std::vector<size_t>{0, channels - 1} : std::vector<size_t>{0};
  if (channels == 3) return {0, 1, 2};
  if (order == CL_BGRA || order == CL_sBGRA) return {2, 1, 0};
  if (order == CL_ARGB) return {1, 2, 3};
  return order == CL_ABGR ? std::vector<size_t>{3, 2, 1} : std::vector<size_t>{0, 1, 2};
}

// Every `step`-th pixel of the first slice.
struct Thumbnail {
  explicit Thumbnail(const format::Memory& image)
      : pixel(pixel_type(image.channel_order, image.channel_type)),
        step((std::max(image.width, image.height) - 1) / kLongestSide + 1),
        width(image.width / step + (image.width % step != 0 ? 1 : 0)),
        height(image.height / step + (image.height % step != 0 ? 1 : 0)),
        row_pitch(std::max(image.row_pitch, image.width * pixel->size)),
        scalar(pixel->kind == Type::Kind::kArray ? pixel->element->scalar : pixel->scalar),
        channels(shown_channels(image.channel_order, pixel->size / size_of(scalar))) {}

  std::vector<double> sample(const StoredBytes& bytes) const {
    std::vector<double> values;
    for (uint64_t y = 0; y < height; ++y) {
      const std::vector<std::byte> row = bytes.read(y * step * row_pitch, width * step * pixel->size);
      for (uint64_t x = 0; x < width; ++x) {
        const uint64_t at = x * step * pixel->size;
        const bool is_there = at < row.size() && row.size() - at >= pixel->size;
        for (const size_t channel : channels) {
          values.push_back(is_there ? scalar_as_double(scalar, &row[at + channel * size_of(scalar)]) : 0);
        }
      }
    }
    return values;
  }

  TypeRef pixel;
  uint64_t step;
  uint64_t width;
  uint64_t height;
  uint64_t row_pitch;
  Scalar scalar;
  std::vector<size_t> channels;
};

// Two hexadecimal digits a value, or two dashes for one that is not finite.
std::string levels_text(const std::vector<double>& values, double low, double high) {
  std::string text;
  for (const double value : values) {
    const double share = high > low ? (value / 2 - low / 2) / (high / 2 - low / 2) : 0;
    text += std::isfinite(value) ? fmt::format("{:02x}", std::lround(255 * share)) : "--";
  }
  return text;
}

}  // namespace

Json pictures_json(const MemoryRange& image) {
  if (image.memory->width == 0 || image.memory->height == 0) return nullptr;
  const Thumbnail thumbnail(*image.memory);
  std::vector<double> before;
  std::vector<double> after;
  try {
    before = thumbnail.sample(image.before);
    if (image.after) after = thumbnail.sample(*image.after);
  } catch (const Error&) {
    return nullptr;  // clinspect check describes the damage
  }
  double low = 0;
  double high = image.memory->channel_type == CL_UNORM_INT8 ? 255 : 0;
  for (const auto* values : {&before, &after}) {
    for (const double value : *values) {
      if (std::isfinite(value)) std::tie(low, high) = std::pair(std::min(low, value), std::max(high, value));
    }
  }
  return {{"width", thumbnail.width},
          {"height", thumbnail.height},
          {"step", thumbnail.step},
          {"channels", thumbnail.channels.size()},
          {"low", low},
          {"high", high},
          {"before", levels_text(before, low, high)},
          {"after", after.empty() ? Json() : Json(levels_text(after, low, high))}};
}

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
          {"elements", elements},
          {"stretch", stretch},
          {"levels", levels},
          {"nonfinite", nonfinite}};
}

}  // namespace clc::inspect
