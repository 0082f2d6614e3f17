#include "inspect/diff/heat_map.hpp"

#include <bit>
#include <cmath>

namespace clc::inspect {
namespace {

constexpr uint64_t kMostCells = 128;  // each way

uint64_t divide_up(uint64_t count, uint64_t by) { return (count + by - 1) / by; }

uint64_t row_length_of(const format::Memory& memory, uint64_t element_size, const format::Site& site,
                       uint64_t elements) {
  const uint64_t natural = memory.kind == format::MemoryKind::Image
                               ? std::max(memory.width, memory.row_pitch / element_size)
                           : site.global.size() > 1 ? site.global.front()
                                                    : 0;
  if (natural > 1 && natural < elements && elements % natural == 0) return natural;
  return std::bit_ceil(static_cast<uint64_t>(std::sqrt(2.0 * elements)));
}

}  // namespace

HeatMap heat_map_of(const MemoryRange& range, const format::Site& site, const Standard& standard,
                    const RangePair& pair, const Comparison& found) {
  HeatMap map{.elements = std::max<uint64_t>(found.elements, 1)};
  map.row_length = row_length_of(*range.memory, standard.type->size, site, map.elements);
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
