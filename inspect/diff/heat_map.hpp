#pragma once

#include "launch/judge.hpp"

namespace clc::inspect {

// Where the judge finds two arrays to differ. The elements lie in rows, and each cell covers a rectangle of
// them.
struct HeatMap {
  uint64_t row_length = 0;  // in elements, as are a cell's sides
  uint64_t cell_width = 0;
  uint64_t cell_height = 0;
  uint64_t elements = 0;
  uint64_t columns = 0;
  uint64_t image_height = 0;  // 0 unless the elements are pixels; a buffer does not tell its x and y
  // How many elements have that verdict in each cell, row by row.
  std::vector<uint64_t> close;
  std::vector<uint64_t> undecided;
  std::vector<uint64_t> mismatching;
};

// Rows are those of an image or of a two-dimensional launch, where that fits. `found` is the judge's word on
// `pair`.
HeatMap heat_map_of(const MemoryRange& range, const format::Site& site, const Standard& standard,
                    const RangePair& pair, const Comparison& found);

}  // namespace clc::inspect
