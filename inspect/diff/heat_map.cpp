#include "inspect/diff/heat_map.hpp"

#include <bit>
#include <cmath>

namespace clc::inspect {
namespace {

constexpr uint64_t kMostCells = 128;  // each way

uint64_t divide_up(uint64_t count, uint64_t by) { return (count + by - 1) / by; }

uint64_t row_length_of(const MemoryRange& range, const format::Site& site, uint64_t elements) {
  const format::Memory& memory = *range.memory;
  const uint64_t natural = memory.kind == format::MemoryKind::Image
                               ? std::max(memory.width, memory.row_pitch / range.type->size)
                           : site.global.size() > 1 ? site.global.front()
                                                    : 0;
  if (natural > 1 && natural < elements && elements % natural == 0) return natural;
  return std::bit_ceil(static_cast<uint64_t>(std::sqrt(2.0 * elements)));
}

}  // namespace

HeatMap heat_map_of(const MemoryRange& range, const format::Site& site, const StoredBytes& a,
                    const StoredBytes& b, const PieceEditor& prepare) {
  const uint64_t size = range.type->size;
  HeatMap map{.elements = std::max<uint64_t>(divide_up(a.size, size), 1)};
  map.row_length = row_length_of(range, site, map.elements);
  const uint64_t rows = divide_up(map.elements, map.row_length);
  map.cell_width = divide_up(map.row_length, kMostCells);
  map.cell_height = divide_up(rows, kMostCells);
  map.columns = divide_up(map.row_length, map.cell_width);
  map.differing.resize(map.columns * divide_up(rows, map.cell_height));
  pieces_of(a.hashed(), b.hashed(), size, prepare)(
      false, [&](uint64_t from, ByteView a_block, ByteView b_block) {
        for (uint64_t at = 0; at < a_block.size(); at += size) {
          if (std::memcmp(&a_block[at], &b_block[at], std::min(size, a_block.size() - at)) == 0) continue;
          const uint64_t index = (from + at) / size;
          const uint64_t cell_row = index / map.row_length / map.cell_height;
          ++map.differing[cell_row * map.columns + index % map.row_length / map.cell_width];
        }
      });
  return map;
}

}  // namespace clc::inspect
