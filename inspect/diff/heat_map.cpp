#include "inspect/diff/heat_map.hpp"

#include <bit>
#include <cmath>

namespace clc::inspect {
namespace {

constexpr uint64_t kMostCells = 128;  // each way

uint64_t divide_up(uint64_t count, uint64_t by) { return (count + by - 1) / by; }

// A launch over a picture is often rounded up to whole work-groups.
uint64_t likely_row_length(const format::Site& site, uint64_t elements) {
  if (site.global.size() > 1) {
    const uint64_t widest = site.global.front();
    const uint64_t rounding = std::min<uint64_t>(site.local.empty() ? 1 : site.local.front(), 1024);
    for (uint64_t length = widest; length > 1 && length + rounding > widest; --length) {
      if (length < elements && elements % length == 0) return length;
    }
  }
  return std::bit_ceil(static_cast<uint64_t>(std::sqrt(2.0 * elements)));
}

}  // namespace

HeatMap heat_map_of(const MemoryRange& range, const format::Site& site, const Standard& standard,
                    const RangePair& pair, const Comparison& found) {
  HeatMap map{.elements = std::max<uint64_t>(found.elements, 1)};
  const format::Memory& memory = *range.memory;
  const uint64_t pixel = standard.type->size;
  if (memory.kind == format::MemoryKind::Image && memory.pixel_size == pixel && memory.width > 0 &&
      memory.width < map.elements && memory.row_pitch % pixel == 0) {
    map.image_height = memory.height;
    map.row_length = std::max(memory.width, memory.row_pitch / pixel);
  } else {
    map.row_length = likely_row_length(site, map.elements);
  }
  const uint64_t rows = divide_up(map.elements, map.row_length);
  map.cell_width = divide_up(map.row_length, kMostCells);
  map.cell_height = divide_up(rows, kMostCells);
  map.columns = divide_up(map.row_length, map.cell_width);
  map.close = map.undecided = map.mismatching =
      std::vector<uint64_t>(map.columns * divide_up(rows, map.cell_height));
  const auto add = [&](uint64_t index, Comparison::Verdict verdict) {
    using enum Comparison::Verdict;
    auto& cells = verdict == kMismatch ? map.mismatching : verdict == kUndecided ? map.undecided : map.close;
    ++cells.at(index / map.row_length / map.cell_height * map.columns +
               index % map.row_length / map.cell_width);
  };
  compare_pieces(standard, pair.expected.size,
                 pieces_of(pair.expected, pair.actual, standard.type->size, pair.edit), nullptr, add);
  return map;
}

}  // namespace clc::inspect
