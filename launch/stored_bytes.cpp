#include "launch/stored_bytes.hpp"

#include <algorithm>

namespace clc {
namespace {

constexpr uint64_t kPieceSize = 4 << 20;

std::vector<Hash> hashes_of(const format::ContentReader& reader, format::Id content) {
  const std::vector<format::ChunkRef> chunks = reader.chunks(content);
  std::vector<Hash> hashes(chunks.size());
  std::ranges::transform(chunks, hashes.begin(), format::hash_of);
  return hashes;
}

// Whether the hashes alone show that both hold the same bytes in [from, from + count).
bool same_chunks(const HashedBytes& a, const HashedBytes& b, uint64_t from, uint64_t count) {
  using format::kChunkSize;
  if (a.offset % kChunkSize != b.offset % kChunkSize) return false;
  const uint64_t last = (a.offset + from + count - 1) / kChunkSize;
  for (uint64_t i = (a.offset + from) / kChunkSize, j = (b.offset + from) / kChunkSize; i <= last; ++i, ++j) {
    if (i >= a.hashes.size() || j >= b.hashes.size() || a.hashes[i] != b.hashes[j]) return false;
  }
  return true;
}

}  // namespace

Fingerprint fingerprint_of(const format::ContentReader& reader, std::span<const format::Region> regions) {
  Fingerprint fingerprint;
  for (const format::Region& region : regions) fingerprint.push_back(hashes_of(reader, region.content()));
  return fingerprint;
}

std::vector<std::byte> StoredBytes::read(uint64_t from, uint64_t count) const {
  if (from >= size || count == 0) return {};
  return reader->read(content, offset + from, std::min(count, size - from));
}

HashedBytes StoredBytes::hashed() const {
  return {hashes_of(*reader, content), offset, size, std::bind_front(&StoredBytes::read, *this)};
}

uint64_t StoredBytes::count(format::Mark mark) const {
  const format::Marks* all = marks();
  uint64_t found = 0;
  for (uint64_t at = 0; all != nullptr && all->are_any() && at < size; at += kPieceSize)
    found += std::ranges::count(reader->marks(*all, offset + at, std::min(kPieceSize, size - at)), mark);
  return found;
}

std::string StoredBytes::doubt_of_blanks() const {
  if (count(format::Mark::kUnchanged) == 0) return "";
  return "some of its input was zeroed, since earlier commands had not changed it, and they may have written "
         "the very value that was there; a capture with --poison avoids that";
}

HashedBytes::Reader StoredBytes::excusing_blanks(HashedBytes::Reader actual) const {
  if (marks() == nullptr || !marks()->are_any()) return actual;
  return [self = *this, actual = std::move(actual)](uint64_t from, uint64_t count) {
    std::vector<std::byte> bytes = actual(from, count);
    const std::vector<std::byte> expected = self.read(from, bytes.size());
    const auto found = self.reader->marks(*self.marks(), self.offset + from, expected.size());
    for (size_t at = 0; at < expected.size(); ++at) {
      // A likely value is held to, unless the kernel has left the blank.
      if (format::is_blanked(found[at]) || (found[at] == format::Mark::kLikely && bytes[at] == std::byte{0}))
        bytes[at] = expected[at];
    }
    return bytes;
  };
}

uint64_t piece_size(uint64_t element_size) {
  return std::max<uint64_t>(kPieceSize / element_size / 8, 1) * 8 * element_size;
}

Pieces pieces_of(HashedBytes expected, HashedBytes actual, uint64_t element_size, PieceEditor edit) {
  return [expected = std::move(expected), actual = std::move(actual), step = piece_size(element_size),
          edit = std::move(edit)](bool all, const PieceVisitor& visit) {
    for (uint64_t from = 0; from < expected.size; from += step) {
      const uint64_t count = std::min(step, expected.size - from);
      const bool is_equal = same_chunks(expected, actual, from, count);
      if (is_equal && !all) continue;
      std::vector<std::byte> expected_piece = expected.read(from, count);
      std::vector<std::byte> actual_piece = is_equal ? expected_piece : actual.read(from, count);
      if (edit && !is_equal) edit(from, expected_piece, actual_piece);
      visit(from, expected_piece, actual_piece);
    }
  };
}

}  // namespace clc
