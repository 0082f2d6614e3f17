#include "launch/unwritten/observer.hpp"

#include <algorithm>

namespace clc::unwritten {
namespace {

using format::Area;
using format::Id;
using format::kChunkSize;

// Visits each stretch that has no gap and lies in one chunk: its place in the allocation, in the content, and
// its size.
void for_each_stretch(const Area& area, const auto& visit) {
  const uint64_t run = area.run_length();
  for (uint64_t at = 0, size = 0; at < area.size(); at += size) {
    size = std::min(run - at % run, kChunkSize - at % kChunkSize);
    visit(area.place_of(at), at, size);
  }
}

}  // namespace

ByteView Observer::bytes_of_chunk(Id content, uint64_t offset, uint64_t size) {
  if (listed_ != content) list_ = reader_.chunks(content);
  listed_ = content;
  const format::ChunkRef& chunk = list_.at(offset / kChunkSize);
  const uint64_t held =
      std::min<uint64_t>(kChunkSize, process_.contents.at(content).size - (offset - offset % kChunkSize));
  if (loaded_ != format::hash_of(chunk) || chunk_.size() != held) {
    loaded_.reset();
    chunk_.resize(held);
    reader_.read_chunk(chunk, chunk_);
    loaded_ = format::hash_of(chunk);
  }
  return ByteView(chunk_).subspan(offset % kChunkSize, size);
}

std::vector<Observer::Part> Observer::marked_parts(Allocation& allocation, uint64_t begin, uint64_t size) {
  std::vector<Part> parts;
  for (const auto& patch : allocation.uses.within(begin, begin + size)) {
    if (!allocation.shadow.has_marks(patch.begin, patch.end)) continue;
    const std::optional<Use>& use = patch.value;
    const TypeRef type =
        use ? types_.arguments(process_, *use->launch).at(use->argument).type : untyped_bytes();
    parts.push_back({allocation.shadow.get(patch.begin, patch.size()),
                     cells_of(*type, use ? use->offset : 0, patch.size()), use});
  }
  return parts;
}

Likeness& Observer::likeness_of(const std::optional<Use>& use) {
  return likenesses_[use ? use->parameter() : std::pair<Id, size_t>()];
}

void Observer::leave(Allocation& allocation, const Area& area, Id content, Mark mark) {
  for_each_stretch(area, [&](uint64_t begin, uint64_t offset, uint64_t size) {
    allocation.shadow.leave(begin, bytes_of_chunk(content, offset, size), mark);
  });
}

void Observer::compare(Allocation& allocation, const Area& area, Id content) {
  for_each_stretch(area, [&](uint64_t begin, uint64_t offset, uint64_t size) {
    if (!allocation.shadow.is_followed(begin, begin + size)) return;
    const ByteView now = bytes_of_chunk(content, offset, size);
    allocation.shadow.see(begin, now, allocation.mark_of_fresh);
    for (auto& [window, cells, use] : marked_parts(allocation, begin, size)) {
      likeness_of(use).compare(cells, now.subspan(window.begin - begin, window.marks.size()), window);
      allocation.shadow.put(window);
    }
  });
}

void Observer::find_copies(const CopyFinder& finder, Allocation& allocation, const Area& area, Id before,
                           Id after) {
  const auto earlier = before != 0 ? reader_.chunks(before) : std::vector<format::ChunkRef>();
  const std::vector<format::ChunkRef> later = reader_.chunks(after);
  for_each_stretch(area, [&](uint64_t begin, uint64_t offset, uint64_t size) {
    const size_t index = offset / kChunkSize;
    std::vector<std::byte> old(size);
    if (before != 0 && format::hash_of(earlier.at(index)) == format::hash_of(later.at(index))) return;
    if (before != 0) reader_.read_chunk(earlier[index], old);
    Window window = allocation.shadow.get(begin, size);
    finder.find(old, bytes_of_chunk(after, offset, size), window);
    allocation.shadow.put(window);
  });
}

void Observer::note_result(const Use& use, Id content, MarksRef marks) {
  results_[use.parameter()] = {content, use.offset, std::move(marks)};
}

std::optional<Window> Observer::earlier_result(const Use& use, uint64_t size) try {
  const auto found = results_.find(use.parameter());
  if (found == results_.end()) return std::nullopt;
  const auto& [content, start, marks] = found->second;
  const uint64_t offset = start + use.offset;
  if (offset + size > process_.contents.at(content).size || (marks && marks->are_partial))
    return std::nullopt;
  Window window{.marks = marks ? reader_.marks(*marks, offset, size) : std::vector<Mark>(size)};
  for (uint64_t at = offset; at < offset + size; at = offset + window.values.size()) {
    const ByteView bytes =
        bytes_of_chunk(content, at, std::min(offset + size - at, kChunkSize - at % kChunkSize));
    window.values.insert(window.values.end(), bytes.begin(), bytes.end());
  }
  return window;
} catch (const format::Unreadable&) {
  return std::nullopt;
}

MarksRef Observer::judge(Allocation& allocation, const Area& area) {
  auto marks = std::make_shared<format::Marks>();
  std::vector<Mark> chunk;
  for_each_stretch(area, [&](uint64_t begin, uint64_t offset, uint64_t size) {
    marks->are_partial |= allocation.shadow.has(Shadow::Sight::kUntold, begin, begin + size);
    for (auto& [window, cells, use] : marked_parts(allocation, begin, size)) {
      if (std::ranges::count(window.marks, Mark::kUnchanged) > 0) {
        const std::optional<Window> earlier = use ? earlier_result(*use, window.marks.size()) : std::nullopt;
        likeness_of(use).judge(cells, earlier ? &*earlier : nullptr, window);
        allocation.shadow.put(window);
      }
      if (std::ranges::count(window.marks, Mark::kWritten) == std::ssize(window.marks)) continue;
      chunk.resize(std::min<uint64_t>(kChunkSize, area.size() - (offset - offset % kChunkSize)));
      std::ranges::copy(window.marks, &chunk[offset % kChunkSize + window.begin - begin]);
    }
    if (chunk.empty() || offset % kChunkSize + size < chunk.size()) return;
    const Hash hash = hash128(std::as_bytes(std::span(chunk)));
    auto& shared = distinct_marks_[{hash.low, hash.high}];
    if (!shared) shared = std::make_shared<std::vector<Mark>>(chunk);
    marks->chunks[offset / kChunkSize] = shared;
    chunk.clear();
  });
  return marks->are_any() || marks->are_partial ? marks : nullptr;
}

}  // namespace clc::unwritten
