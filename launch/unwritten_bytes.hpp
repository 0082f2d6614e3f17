#pragma once

#include <map>
#include <span>

#include "format/schema/area.hpp"
#include "launch/chain/patchwork.hpp"

namespace clc {

// Bytes of an allocation.
struct Stretch {
  format::Id allocation = 0;
  uint64_t begin = 0;
  uint64_t end = UINT64_MAX;
};

// The bytes that nothing has written, as commands follow each other. An Area is of an allocation.
class UnwrittenBytes {
 public:
  explicit UnwrittenBytes(std::span<const Stretch> stretches = {});

  std::vector<Stretch> within(const Stretch& bounds) const;
  void add(const Stretch& stretch);
  void write(const Stretch& stretch);
  void write(const format::Area& area);
  void copy(const format::Area& source, const format::Area& target);

 private:
  struct State {
    bool is_written = false;
    uint64_t offset = 0;
  };

  std::map<format::Id, Patchwork<State>> allocations_;
};

}  // namespace clc
