#include "launch/unwritten/copied.hpp"

#include <algorithm>
#include <cstring>

#include "common/base/hash.hpp"

namespace clc::unwritten {
namespace {

constexpr size_t kCopiedPiece = 16;
constexpr size_t kCopiedStep = 4;
// The table takes ten times the room of what it lists.
constexpr size_t kMostCopiedPieces = 1 << 22;

}  // namespace

void CopyFinder::add_source(const Window& window) {
  for (size_t at = 0; at + kCopiedPiece <= window.marks.size() && pieces_.size() < kMostCopiedPieces;
       at += kCopiedStep) {
    if (std::all_of(&window.marks[at], &window.marks[at] + kCopiedPiece, format::is_blanked))
      pieces_.insert(hash64({&window.values[at], kCopiedPiece}));
  }
}

void CopyFinder::find(ByteView before, ByteView after, Window& window) const {
  for (size_t at = 0; at + kCopiedPiece <= after.size(); at += kCopiedStep) {
    if (std::memcmp(&before[at], &after[at], kCopiedPiece) == 0 ||
        !pieces_.contains(hash64(after.subspan(at, kCopiedPiece))))
      continue;
    std::memcpy(&window.values[at], &after[at], kCopiedPiece);
    std::fill_n(&window.marks[at], kCopiedPiece, Mark::kUnchanged);
  }
}

}  // namespace clc::unwritten
