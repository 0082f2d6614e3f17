#include "launch/allowances.hpp"

#include <cmath>

#include "common/base/fmt.hpp"
#include "common/values/scalar_walk.hpp"

namespace clc {
namespace {

uint16_t coded(double value) {
  return value == 0 ? 0 : std::min(std::ceil(32768 + 16 * std::log2(value)), 65535.0);
}

}  // namespace

std::string allowance_file(format::Id allocation, uint64_t offset, const MemoryRange& range, bool is_chain,
                           bool is_foreign) {
  // In a chain, the name says when it is checked.
  return hash128(bytes_of(fmt::format("{} {} {} {} {} {}", allocation, offset, range.size(), range.type->name,
                                      is_foreign, is_chain ? range.name : "")))
      .hex();
}

std::string allowance_table(const Type& type, uint64_t size, std::span<const Doubt> doubts) {
  if (std::ranges::all_of(doubts, [](const Doubt& each) { return each.reach == 0; })) return "";
  uint64_t unit = sizeof(double);
  for_each_scalar(type, 0, type.size,
                  [&](Scalar scalar, uint64_t) { unit = std::min(unit, size_of(scalar)); });
  std::vector<std::array<uint16_t, 3>> table(size / unit + 1);
  for (const Doubt& doubt : doubts)
    table.at(doubt.offset / unit) = {coded(doubt.reach), coded(doubt.noise), doubt.still_bits};
  return std::string(text_of(std::as_bytes(std::span(table))));
}

}  // namespace clc
