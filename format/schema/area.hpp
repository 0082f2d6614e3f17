#pragma once

#include <cstdint>
#include <memory>

#include "format/schema/records.hpp"

namespace clc::format {

// A Box, to compute with.
struct Area {
  Id memory = 0;
  uint64_t offset = 0;
  uint64_t width = 0;
  uint64_t rows = 1;
  uint64_t slices = 1;
  uint64_t row_pitch = 0;
  uint64_t slice_pitch = 0;

  static Area of(const schema::Box& box) {
    return {box.memory(), box.offset(),    box.width(),      box.rows(),
            box.slices(), box.row_pitch(), box.slice_pitch()};
  }
  std::unique_ptr<schema::Box> box() const {
    return std::make_unique<schema::Box>(memory, offset, width, rows, slices, row_pitch, slice_pitch);
  }

  uint64_t size() const { return width * rows * slices; }
  uint64_t end() const { return offset + (slices - 1) * slice_pitch + (rows - 1) * row_pitch + width; }
  bool has_gaps() const { return end() - offset != size(); }

  // Of the stretches that have none.
  uint64_t run_length() const { return has_gaps() ? width : size(); }

  // Where the byte stands that is at `packed` when the rows are put end to end.
  uint64_t place_of(uint64_t packed) const {
    const uint64_t row = packed / width;
    return offset + row / rows * slice_pitch + row % rows * row_pitch + packed % width;
  }
};

}  // namespace clc::format
