#include "inspect/report/pictures.hpp"

#include <CL/cl.h>

#include <algorithm>
#include <cmath>

#include "common/base/error.hpp"
#include "common/values/image_format.hpp"
#include "common/values/values.hpp"

namespace clc::inspect {
namespace {

constexpr uint64_t kLongestSide = 160;
constexpr uint64_t kBytesReadAtOnce = 1 << 20;

// Which of a pixel's channels are red, green and blue; one alone is grey. Alpha is not shown.
std::vector<size_t> shown_channels(uint32_t order, size_t channels) {
  if (channels < 3)
    return order == CL_RG || order == CL_RGx ? std::vector<size_t>{0, channels - 1} : std::vector<size_t>{0};
  if (channels == 3) return {0, 1, 2};
  if (order == CL_BGRA || order == CL_sBGRA) return {2, 1, 0};
  if (order == CL_ARGB) return {1, 2, 3};
  return order == CL_ABGR ? std::vector<size_t>{3, 2, 1} : std::vector<size_t>{0, 1, 2};
}

// The means of squares of `step` pixels a side, in the first slice.
struct Thumbnail {
  explicit Thumbnail(const format::Memory& image)
      : pixel(pixel_type(image.channel_order, image.channel_type)),
        step((std::max(image.width, image.height) - 1) / kLongestSide + 1),
        width(image.width / step + (image.width % step != 0 ? 1 : 0)),
        height(image.height / step + (image.height % step != 0 ? 1 : 0)),
        row_pitch(std::max(image.row_pitch, image.width * pixel->size)),
        scalar(pixel->kind == Type::Kind::kArray ? pixel->element->scalar : pixel->scalar),
        channels(shown_channels(image.channel_order, pixel->size / size_of(scalar))) {}

  // NaN stands for one that is not finite in any channel or slice.
  std::vector<double> shrink(const format::Memory& image, const StoredBytes& bytes) const {
    std::vector<double> means(width * height * channels.size());
    const uint64_t rows =
        std::min((bytes.size + row_pitch - 1) / row_pitch, is_floating(scalar) ? UINT64_MAX : image.height);
    const uint64_t rows_at_once = std::max<uint64_t>(kBytesReadAtOnce / row_pitch, 1);
    std::vector<std::byte> piece;
    for (uint64_t row = 0; row < rows; ++row) {
      if (row % rows_at_once == 0) piece = bytes.read(row * row_pitch, rows_at_once * row_pitch);
      const uint64_t begin = std::min<uint64_t>(row % rows_at_once * row_pitch, piece.size());
      add_row(image, row, ByteView(piece).subspan(begin), means);
    }
    return means;
  }

  void add_row(const format::Memory& image, uint64_t row, ByteView bytes, std::vector<double>& means) const {
    const uint64_t y = row % image.height / step;
    const uint64_t tall = std::min(step, image.height - y * step);
    const size_t scalar_size = size_of(scalar);
    for (uint64_t x = 0; x < std::min<uint64_t>(image.width, bytes.size() / pixel->size); ++x) {
      double* const mean = &means[(y * width + x / step) * channels.size()];
      const double weight =
          row < image.height ? 1.0 / (tall * std::min(step, image.width - x / step * step)) : 0;
      std::array<double, 4> values{};
      for (size_t i = 0; i < std::min<size_t>(pixel->size / scalar_size, values.size()); ++i) {
        values[i] = scalar_as_double(scalar, &bytes[x * pixel->size + i * scalar_size]);
        if (!std::isfinite(values[i])) mean[0] = NAN;
      }
      for (size_t i = 0; i < channels.size(); ++i) mean[i] += weight * values[channels[i]];
    }
  }

  TypeRef pixel;
  uint64_t step;
  uint64_t width;
  uint64_t height;
  uint64_t row_pitch;
  Scalar scalar;
  std::vector<size_t> channels;
};

// What black and white stand for.
struct Shades {
  // A few values far from the rest, such as a mark for no data, are left beyond them.
  static Shades fitting(std::vector<double> values) {
    constexpr double kFar = 8;
    constexpr double kDark = 32;
    constexpr size_t kFewestWithOutliers = 8;
    std::erase_if(values, [](double value) { return !std::isfinite(value); });
    // Means of equal pixels differ in their last bits.
    for (double& value : values) value = static_cast<float>(value);
    std::ranges::sort(values);
    values.erase(std::unique(values.begin(), values.end()), values.end());
    if (values.empty()) return {};
    Shades shades{values.front(), values.back()};
    if (values.size() < kFewestWithOutliers) return shades;
    const size_t few = values.size() / 100 + 1;
    const double low = values[few];
    const double high = values[values.size() - 1 - few];
    const auto is_near = [&](double value) {
      return value >= low - kFar * (high - low) && value <= high + kFar * (high - low);
    };
    shades = {*std::ranges::find_if(values, is_near), *std::find_if(values.rbegin(), values.rend(), is_near)};
    if (shades.low >= 0 && values[values.size() / 2] < shades.high / kDark)
      shades.least_positive = *std::ranges::upper_bound(values, 0.0);
    return shades;
  }

  double share_of(double value) const {
    if (is_logarithmic) return value > 0 ? std::log(value / low) / std::log(high / low) : 0;
    return span() > 0 ? (value - low) / span() : 0;
  }

  double span() const { return high - low; }

  // Black is 0 where that costs little, and where there is only one value.
  Shades from_zero() const {
    return low < high / 2 || low == high
               ? Shades{std::min(low, 0.0), low == high ? std::max(high, 0.0) : high}
               : *this;
  }

  double low = 0;
  double high = 0;
  bool is_logarithmic = false;
  std::optional<double> least_positive;  // where half of the values would be all but black
};

// Two hexadecimal digits a value, or two dashes for one that is not finite.
Json picture_json(const std::vector<double>& values, const Shades& shades) {
  if (values.empty()) return nullptr;
  std::string levels;
  bool is_clipped = false;
  for (const double value : values) {
    const double share = shades.share_of(value);
    is_clipped |= std::isfinite(value) && (share < -0.01 || share > 1.01);
    levels +=
        std::isfinite(value) ? fmt::format("{:02x}", std::lround(255 * std::clamp(share, 0.0, 1.0))) : "--";
  }
  return {{"levels", levels},
          {"low", shades.low},
          {"high", shades.high},
          {"clipped", is_clipped},
          {"logarithmic", shades.is_logarithmic}};
}

}  // namespace

Json pictures_json(const MemoryRange& image) {
  const format::Memory& memory = *image.memory;
  if (memory.width == 0 || memory.height == 0) return nullptr;
  const Thumbnail thumbnail(memory);
  std::vector<double> before;
  std::vector<double> after;
  try {
    before = thumbnail.shrink(memory, image.before);
    if (image.after) after = thumbnail.shrink(memory, *image.after);
  } catch (const Error&) {
    return nullptr;  // clinspect check describes the damage
  }
  const Shades of_before = Shades::fitting(before);
  const Shades of_after = Shades::fitting(after);
  // One that is all the same has nothing to show, so the other chooses.
  std::vector<double> both = of_before.span() > 0 || of_after.span() == 0 ? before : std::vector<double>();
  if (of_after.span() > 0 || of_before.span() == 0) both.insert(both.end(), after.begin(), after.end());
  const Shades shared = Shades::fitting(std::move(both)).from_zero();
  const auto picture = [&](const std::vector<double>& values, const Shades& own) {
    constexpr double kFewestLevels = 16;
    if (memory.channel_type == CL_UNORM_INT8) return picture_json(values, {0, 255});
    if (own.least_positive) return picture_json(values, {*own.least_positive, own.high, true});
    const bool is_flattened =
        own.span() > 0 && std::min(own.high, shared.high) - std::max(own.low, shared.low) <
                              std::max(own.span() / 2, shared.span() * kFewestLevels / 256);
    return picture_json(values, is_flattened ? own.from_zero() : shared);
  };
  return {{"width", thumbnail.width},
          {"height", thumbnail.height},
          {"step", thumbnail.step},
          {"slices", std::max(memory.depth, memory.layers)},
          {"channels", thumbnail.channels.size()},
          {"before", picture(before, of_before)},
          {"after", picture(after, of_after)}};
}

}  // namespace clc::inspect
