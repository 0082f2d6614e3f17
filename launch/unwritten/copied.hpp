#pragma once

#include <unordered_set>

#include "launch/unwritten/shadow.hpp"

namespace clc::unwritten {

// Finds bytes that nothing wrote in what a kernel has made of them by copying.
class CopyFinder {
 public:
  // Of memory that the kernel had as an input.
  void add_source(const Window& window);
  bool has_sources() const { return !pieces_.empty(); }
  // Marks what the kernel changed into such bytes.
  void find(ByteView before, ByteView after, Window& window) const;

 private:
  std::unordered_set<uint64_t> pieces_;  // their hashes
};

}  // namespace clc::unwritten
