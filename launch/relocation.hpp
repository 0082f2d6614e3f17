#pragma once

#include <cstdint>
#include <map>
#include <span>

namespace clc {

// Moves pointers from one set of allocations to another. Memory does not say which of its words are
// pointers, so every aligned 64-bit word that points into an allocation, or just past it, is taken for one.
class Relocation {
 public:
  void add(uint64_t from, uint64_t size, uint64_t to) { ranges_[from] = {size, to}; }

  void remove(uint64_t from) { ranges_.erase(from); }

  // Returns how many pointers it found.
  size_t apply(std::span<std::byte> memory) const;

  bool operator==(const Relocation&) const = default;

 private:
  struct Target {
    uint64_t size = 0;
    uint64_t address = 0;
    bool operator==(const Target&) const = default;
  };

  std::map<uint64_t, Target> ranges_;
};

}  // namespace clc
