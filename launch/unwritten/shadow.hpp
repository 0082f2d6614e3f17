#pragma once

#include <array>
#include <cstddef>
#include <map>
#include <vector>

#include "common/base/bytes.hpp"
#include "format/schema/marks.hpp"
#include "launch/chain/patchwork.hpp"

namespace clc::unwritten {

using format::Mark;

// A copy of part of a Shadow. A value counts only where it has a mark.
struct Window {
  uint64_t begin = 0;
  std::vector<std::byte> values;
  std::vector<Mark> marks;
};

// Of one allocation, the bytes that are still what it was created with. It takes room only where they are not
// zeros.
class Shadow {
 public:
  enum class Sight : uint8_t {
    kSeen,    // its marks are right
    kFresh,   // nothing has written it, so whatever is first seen there is left over
    kUntold,  // it was written in part, perhaps, before anything was seen of it
  };
  struct Stretch {
    Sight sight = Sight::kSeen;
    uint64_t offset = 0;
  };

  bool has_marks(uint64_t begin, uint64_t end) const;
  bool has(Sight sight, uint64_t begin, uint64_t end) const;
  // Whether there is anything to follow.
  bool is_followed(uint64_t begin, uint64_t end) const {
    return has_marks(begin, end) || has(Sight::kFresh, begin, end);
  }
  // It changes whenever anything else does.
  uint64_t version() const { return version_; }

  Window get(uint64_t begin, uint64_t size) const;
  void put(const Window& window);

  void set_sight(uint64_t begin, uint64_t end, Sight sight);
  // Marks those of `bytes` that are not zeros.
  void leave(uint64_t begin, ByteView bytes, Mark mark);
  // Takes in what a snapshot shows of fresh bytes.
  void see(uint64_t begin, ByteView bytes, Mark mark);
  void write(uint64_t begin, uint64_t end);
  // Something may have written any of it.
  void touch(uint64_t begin, uint64_t end);
  void copy(const Shadow& source, uint64_t from, uint64_t to, uint64_t size);

 private:
  static constexpr uint64_t kPageSize = 1024;
  struct Page {
    std::array<std::byte, kPageSize> values{};
    std::array<Mark, kPageSize> marks{};
  };

  std::map<uint64_t, Page> pages_;  // by index
  Patchwork<Stretch> sights_;
  Patchwork<Stretch> touched_;  // kSeen where another touch would change nothing
  uint64_t version_ = 0;
};

}  // namespace clc::unwritten
