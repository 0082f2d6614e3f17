#pragma once

#include <bitset>
#include <map>
#include <set>

#include "common/values/types.hpp"
#include "launch/unwritten/shadow.hpp"

// A number that a kernel left as it was may still have been written, with the value that was there. That is
// common where a new buffer takes the place of an old one. Only the values around it can tell.
namespace clc::unwritten {

// One number in a window, or one byte of padding.
struct Cell {
  uint32_t at = 0;
  uint8_t size = 1;
  Scalar scalar = Scalar::kU8;
  bool is_padding = false;
};

// They cover `size` bytes that begin `offset` bytes into an array of `type`.
std::vector<Cell> cells_of(const Type& type, uint64_t offset, uint64_t size);

// What has been written to one argument of one kernel.
class Likeness {
 public:
  // Takes the mark from each cell that `now` shows changed, and learns from those that then have none.
  void compare(std::span<const Cell> cells, ByteView now, Window& window);
  // Marks the unchanged cells that were likely written. `earlier` is the argument's last result, if any.
  void judge(std::span<const Cell> cells, const Window* earlier, Window& window);

 private:
  struct Numbers {
    std::bitset<2048> magnitudes;  // exponents, or for integers, lengths in bits
    std::set<uint64_t> first_few;
  };

  void learn(const Cell& cell, const std::byte* bytes);

  std::map<Scalar, Numbers> written_;
};

}  // namespace clc::unwritten
