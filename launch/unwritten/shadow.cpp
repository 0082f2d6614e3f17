#include "launch/unwritten/shadow.hpp"

#include <algorithm>
#include <cstring>

namespace clc::unwritten {
namespace {

bool are_all_zero(ByteView bytes) {
  return bytes.empty() ||
         (bytes[0] == std::byte{0} && std::memcmp(bytes.data(), bytes.data() + 1, bytes.size() - 1) == 0);
}

bool has_no_marks(std::span<const Mark> marks) { return are_all_zero(std::as_bytes(marks)); }

}  // namespace

bool Shadow::has_marks(uint64_t begin, uint64_t end) const {
  const auto page = pages_.lower_bound(begin / kPageSize);
  return page != pages_.end() && page->first * kPageSize < end;
}

bool Shadow::has(Sight sight, uint64_t begin, uint64_t end) const {
  return std::ranges::any_of(sights_.within(begin, end),
                             [&](const auto& patch) { return patch.value && patch.value->sight == sight; });
}

Window Shadow::get(uint64_t begin, uint64_t size) const {
  Window window{begin, std::vector<std::byte>(size), std::vector<Mark>(size)};
  for (auto page = pages_.lower_bound(begin / kPageSize);
       page != pages_.end() && page->first * kPageSize < begin + size; ++page) {
    const uint64_t from = std::max(begin, page->first * kPageSize);
    const uint64_t count = std::min(begin + size - from, kPageSize - from % kPageSize);
    std::copy_n(&page->second.values[from % kPageSize], count, window.values.data() + (from - begin));
    std::copy_n(&page->second.marks[from % kPageSize], count, window.marks.data() + (from - begin));
  }
  return window;
}

void Shadow::put(const Window& window) {
  for (uint64_t at = 0, count = 0; at < window.marks.size(); at += count) {
    const uint64_t index = (window.begin + at) / kPageSize;
    const uint64_t offset = (window.begin + at) % kPageSize;
    count = std::min(window.marks.size() - at, kPageSize - offset);
    if (!pages_.contains(index) && has_no_marks({&window.marks[at], count})) continue;
    Page& page = pages_[index];
    if (std::memcmp(&window.marks[at], &page.marks[offset], count) == 0 &&
        std::memcmp(&window.values[at], &page.values[offset], count) == 0)
      continue;
    ++version_;
    std::copy_n(&window.values[at], count, &page.values[offset]);
    std::copy_n(&window.marks[at], count, &page.marks[offset]);
    if (has_no_marks(page.marks)) pages_.erase(index);
  }
}

void Shadow::set_sight(uint64_t begin, uint64_t end, Sight sight) {
  sights_.set(begin, end, {sight});
  touched_.set(begin, end, {Sight::kFresh});
  ++version_;
}

void Shadow::leave(uint64_t begin, ByteView bytes, Mark mark) {
  if (are_all_zero(bytes)) return;
  // By words, so that a number is marked whole.
  constexpr uint64_t kWord = 8;
  Window window = get(begin, bytes.size());
  for (uint64_t at = 0, count = 0; at < bytes.size(); at += count) {
    count = std::min(bytes.size() - at, kWord - (begin + at) % kWord);
    if (are_all_zero(bytes.subspan(at, count))) continue;
    std::memcpy(&window.values[at], &bytes[at], count);
    std::memset(&window.marks[at], static_cast<int>(mark), count);
  }
  put(window);
  touched_.set(begin, begin + bytes.size(), {Sight::kFresh});
}

void Shadow::see(uint64_t begin, ByteView bytes, Mark mark) {
  for (const auto& patch : sights_.within(begin, begin + bytes.size())) {
    if (!patch.value || patch.value->sight != Sight::kFresh) continue;
    set_sight(patch.begin, patch.end, Sight::kSeen);
    leave(patch.begin, bytes.subspan(patch.begin - begin, patch.size()), mark);
  }
}

void Shadow::write(uint64_t begin, uint64_t end) {
  if (has(Sight::kFresh, begin, end) || has(Sight::kUntold, begin, end)) set_sight(begin, end, Sight::kSeen);
  for (auto page = pages_.lower_bound(begin / kPageSize);
       page != pages_.end() && page->first * kPageSize < end;) {
    const uint64_t from = std::max(begin, page->first * kPageSize);
    std::memset(&page->second.marks[from % kPageSize], 0, std::min(end - from, kPageSize - from % kPageSize));
    page = has_no_marks(page->second.marks) ? pages_.erase(page) : std::next(page);
    ++version_;
  }
}

void Shadow::touch(uint64_t begin, uint64_t end) {
  if (std::ranges::all_of(touched_.within(begin, end), [](const auto& patch) {
        return !patch.value || patch.value->sight == Sight::kSeen;
      }))
    return;
  for (const auto& patch : sights_.within(begin, end)) {
    if (patch.value && patch.value->sight == Sight::kFresh) set_sight(patch.begin, patch.end, Sight::kUntold);
  }
  for (auto page = pages_.lower_bound(begin / kPageSize);
       page != pages_.end() && page->first * kPageSize < end; ++page) {
    const uint64_t from = std::max(begin, page->first * kPageSize);
    std::ranges::replace(std::span(page->second.marks)
                             .subspan(from % kPageSize, std::min(end - from, kPageSize - from % kPageSize)),
                         Mark::kUntouched, Mark::kUnchanged);
  }
  touched_.set(begin, end, {Sight::kSeen});
  ++version_;
}

void Shadow::copy(const Shadow& source, uint64_t from, uint64_t to, uint64_t size) {
  write(to, to + size);
  for (const auto& patch : source.sights_.within(from, from + size)) {
    if (patch.value && patch.value->sight != Sight::kSeen)
      set_sight(patch.begin - from + to, patch.end - from + to, patch.value->sight);
  }
  for (uint64_t at = 0; at < size && source.has_marks(from + at, from + size); at += format::kChunkSize) {
    Window window = source.get(from + at, std::min<uint64_t>(format::kChunkSize, size - at));
    window.begin = to + at;
    put(window);
    touched_.set(window.begin, window.begin + window.marks.size(), {Sight::kFresh});
  }
}

}  // namespace clc::unwritten
