#pragma once

#include <variant>

#include "format/schema/records.hpp"

namespace clc::format {

// The chunk lists that one region has had, so that the next is written as what changed.
class ContentHistory {
 public:
  // The id of the last content, if it has these chunks; else 0.
  Id find(const std::vector<ChunkRef>& chunks) const;
  // The record to write for it: the whole list, or a patch.
  std::variant<Content, Patch> add(Content content);
  // If that record could not be written.
  void forget() { *this = {}; }

 private:
  Content base_;  // the last whole list
  Id last_ = 0;
  std::vector<ChunkRef> last_chunks_;
  size_t patched_ = 0;  // chunks in all patches of that base
};

}  // namespace clc::format
