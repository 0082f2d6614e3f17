#pragma once

#include "launch/memory_ranges.hpp"

namespace clc {

// How NumPy sees stored bytes. A vector's lanes are an axis, and a struct is a record. These throw Error for
// what it cannot describe.
struct ArrayLayout {
  // Of a buffer's whole elements, or an image's pixels.
  static ArrayLayout of_memory(const Type& type, const format::Memory* memory, uint64_t size);
  static ArrayLayout of_value(const TypedArgument& argument);

  std::string shape_literal() const;
  // Its items in order, with nothing between them.
  std::string packed(std::string_view stored) const;

  std::string dtype;  // a Python literal, as an .npy file has it
  uint64_t item_size = 1;
  std::vector<uint64_t> shape;
  std::vector<uint64_t> strides;
};

// As NumPy and the reproducers spell a kind of number.
inline char kind_letter(Scalar scalar) { return is_floating(scalar) ? 'f' : is_signed(scalar) ? 'i' : 'u'; }

}  // namespace clc
