#include <CL/cl.h>

#include <algorithm>
#include <cmath>

#include "common/base/error.hpp"
#include "common/values/image_format.hpp"
#include "common/values/values.hpp"
#include "inspect/report/report.hpp"

namespace clc::inspect {
namespace {

constexpr uint64_t kLongestSide = 160;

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

// Two hexadecimal digits a value.
std::string levels_text(const std::vector<double>& values, double low, double high) {
  std::string text;
  for (const double value : values) {
    const double share = (value - low) / (high - low);
    text += fmt::format("{:02x}", std::isnan(share) ? 0 : std::lround(255 * std::clamp(share, 0.0, 1.0)));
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
  // What an output held before is often garbage, so the result sets the scale.
  for (const double value : after.empty() ? before : after) {
    if (std::isfinite(value)) std::tie(low, high) = std::pair(std::min(low, value), std::max(high, value));
  }
  return {{"width", thumbnail.width},
          {"height", thumbnail.height},
          {"channels", thumbnail.channels.size()},
          {"low", low},
          {"high", high},
          {"before", levels_text(before, low, high)},
          {"after", after.empty() ? Json() : Json(levels_text(after, low, high))}};
}

}  // namespace clc::inspect
