#pragma once

#include <map>
#include <memory>
#include <vector>

#include "format/schema/records.hpp"

namespace clc::format {

// What is known of a byte that may still be what the driver's allocator left there.
enum class Mark : uint8_t {
  kWritten = 0,    // or a zero, which tells nothing
  kUntouched = 1,  // nothing could write it
  kUnchanged = 2,  // a kernel or the host could, and it is as it was
  kLikely = 3,     // likewise, but it is so like the values around it that it was probably written
};

inline bool is_blanked(Mark mark) { return mark == Mark::kUntouched || mark == Mark::kUnchanged; }

// A Mark for each byte of a content.
struct Marks {
  Id stored = 0;  // a content that holds them, or else they are in `chunks`
  std::map<uint64_t, std::shared_ptr<const std::vector<Mark>>> chunks;  // by index, where there are any
  bool are_partial = false;  // the capture cannot tell of some bytes

  bool are_any() const { return stored != 0 || !chunks.empty(); }
};

}  // namespace clc::format
