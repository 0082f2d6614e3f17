#pragma once

#include "launch/memory_ranges.hpp"

namespace clc::inspect {

// Where two arrays differ. The elements lie in rows, and each cell covers a rectangle of them.
struct HeatMap {
  uint64_t row_length = 0;  // in elements, as are a cell's sides
  uint64_t cell_width = 0;
  uint64_t cell_height = 0;
  uint64_t elements = 0;
  uint64_t columns = 0;
  std::vector<uint64_t> differing;  // for each cell, row by row
};

// Rows are those of an image or of a two-dimensional launch, where that fits. `prepare` edits B's pieces.
HeatMap heat_map_of(const MemoryRange& range, const format::Site& site, const StoredBytes& a,
                    const StoredBytes& b, const PieceEditor& prepare);

}  // namespace clc::inspect
