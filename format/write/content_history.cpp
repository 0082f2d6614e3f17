#include "format/write/content_history.hpp"

#include <algorithm>

namespace clc::format {
namespace {

// A shorter list is hardly larger than its patch.
constexpr size_t kFewestPatched = 64;

// Each distinct chunk is stored once.
bool is_same_chunk(const ChunkRef& a, const ChunkRef& b) { return a.offset() == b.offset(); }

}  // namespace

Id ContentHistory::find(const std::vector<ChunkRef>& chunks) const {
  return std::ranges::equal(chunks, last_chunks_, is_same_chunk) ? last_ : 0;
}

// A patch is of a whole list, so that reading takes two records and damage spreads no further. Once the
// patches have cost as much as a list, they start anew.
std::variant<Content, Patch> ContentHistory::add(Content content) {
  last_ = content.id;
  last_chunks_ = content.chunks;
  if (content.chunks.size() < kFewestPatched) return content;
  if (content.size == base_.size) {
    Patch patch{{}, content.id, base_.id};
    for (uint32_t place = 0; place < content.chunks.size(); ++place) {
      if (is_same_chunk(content.chunks[place], base_.chunks[place])) continue;
      patch.places.push_back(place);
      patch.chunks.push_back(content.chunks[place]);
    }
    patched_ += patch.places.size();
    if (patched_ < content.chunks.size()) return patch;
  }
  patched_ = 0;
  return base_ = std::move(content);
}

}  // namespace clc::format
