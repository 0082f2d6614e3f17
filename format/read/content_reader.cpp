#include "format/read/content_reader.hpp"

#include <zstd.h>

#include <algorithm>
#include <cstring>

#include "common/base/error.hpp"
#include "format/read/journal_scanner.hpp"

namespace clc::format {
namespace {

// A missing file is damage to the snapshots that need it, and to no others.
File open_if_there(const fs::path& path) {
  try {
    return fs::is_symlink(stored_status(path.parent_path())) ? File() : open_stored(path);
  } catch (const Error&) {
    return {};
  }
}

}  // namespace

ContentReader::ContentReader(const Process& process, View view)
    : process_(process),
      view_(view),
      journal_(open_if_there(process.folder / kJournalFile)),
      chunks_(open_if_there(process.folder / kChunksFile)) {}

std::vector<ChunkRef> ContentReader::stored_chunks(Id content) const try {
  if (journal_.descriptor() < 0)
    fail("{} was removed after the capture was opened; open it again", process_.folder.string());
  const uint64_t offset = process_.contents.at(content).journal_offset;
  const std::string payload = read_record_again(journal_, offset);
  const TableRecord record(payload);
  if (const auto* stored = record->body_as_Patch();
      stored != nullptr && process_.contents.at(content).base != 0) {
    Patch patch;
    stored->UnPackTo(&patch);
    std::vector<ChunkRef> list = stored_chunks(process_.contents.at(content).base);
    for (size_t index = 0; index < patch.places.size(); ++index)
      list.at(patch.places[index]) = patch.chunks.at(index);
    return list;
  }
  Content unpacked;
  if (const auto* stored = record->body_as_Content()) stored->UnPackTo(&unpacked);
  if (unpacked.size != process_.contents.at(content).size)
    fail("the journal changed while it was being read");
  return std::move(unpacked.chunks);
} catch (const Error& error) {
  throw Unreadable(error);
}

void ContentReader::read_chunk(const ChunkRef& chunk, std::span<std::byte> into) const try {
  if (chunks_.descriptor() < 0)
    fail("the capture is damaged: its chunks file is missing, or is no plain file");
  bool is_sound = chunk.stored_size() <= into.size() && chunk.offset() <= kMaxMemorySize;
  if (is_sound && chunk.stored_size() == into.size()) {
    is_sound = chunks_.read_at(chunk.offset(), into) == into.size();
  } else if (is_sound) {
    std::vector<std::byte> stored(chunk.stored_size());
    is_sound = chunks_.read_at(chunk.offset(), stored) == stored.size() &&
               static_cast<uint32_t>(hash64(stored)) == chunk.checksum() &&
               ZSTD_decompress(into.data(), into.size(), stored.data(), stored.size()) == into.size();
  }
  if (!is_sound || hash128(into) != hash_of(chunk)) {
    fail("the capture is damaged: the chunk at byte {} does not match its hash", chunk.offset());
  }
} catch (const Error& error) {
  throw Unreadable(error);
}

std::vector<std::byte> ContentReader::read_as_stored(Id content, uint64_t offset, uint64_t size) const {
  const uint64_t whole = process_.contents.at(content).size;
  if (offset > whole || size > whole - offset) fail("a read goes past the end of a snapshot");
  const std::vector<ChunkRef> list = stored_chunks(content);
  std::vector<std::byte> bytes;
  reserve_or_fail(bytes, size, "a snapshot");
  std::vector<std::byte> chunk;
  while (bytes.size() < size) {
    const uint64_t position = offset + bytes.size();
    const uint64_t skipped = position % kChunkSize;
    chunk.resize(std::min<uint64_t>(kChunkSize, whole - (position - skipped)));
    read_chunk(list.at(position / kChunkSize), chunk);
    const auto wanted =
        std::span(chunk).subspan(skipped, std::min(chunk.size() - skipped, size - bytes.size()));
    bytes.insert(bytes.end(), wanted.begin(), wanted.end());
  }
  return bytes;
}

const Marks* ContentReader::blanks_of(Id content) const {
  const auto found = process_.marks.find(content);
  return found != process_.marks.end() && (view_ == View::kBlanked || process_.info.blanked)
             ? found->second.get()
             : nullptr;
}

std::vector<Mark> ContentReader::marks(const Marks& marks, uint64_t offset, uint64_t size) const {
  std::vector<Mark> found(size);
  if (marks.stored != 0 && size > 0)
    std::memcpy(found.data(), read_as_stored(marks.stored, offset, size).data(), size);
  for (auto chunk = marks.chunks.lower_bound(offset / kChunkSize);
       chunk != marks.chunks.end() && chunk->first * kChunkSize < offset + size; ++chunk) {
    const uint64_t from = std::max(offset, chunk->first * kChunkSize);
    std::copy_n(chunk->second->data() + from % kChunkSize,
                std::min(offset + size - from, kChunkSize - from % kChunkSize),
                found.data() + (from - offset));
  }
  return found;
}

std::vector<ChunkRef> ContentReader::chunks(Id content) const {
  std::vector<ChunkRef> list = stored_chunks(content);
  const Marks* blanks = process_.info.blanked ? nullptr : blanks_of(content);
  if (blanks == nullptr) return list;
  // Other blanks make other bytes.
  const auto mix = [&](size_t index, uint64_t salt) {
    list.at(index) = {list.at(index).hash_low() ^ salt, list.at(index).hash_high(), 0, 0, 0};
  };
  for (const auto& [index, marks] : blanks->chunks) mix(index, hash64(std::as_bytes(std::span(*marks))));
  if (blanks->stored == 0) return list;
  size_t index = 0;
  for (const ChunkRef& marks : stored_chunks(blanks->stored)) mix(index++, marks.hash_low());
  return list;
}

std::vector<std::byte> ContentReader::read(Id content, uint64_t offset, uint64_t size) const {
  std::vector<std::byte> bytes = read_as_stored(content, offset, size);
  const Marks* blanks = process_.info.blanked ? nullptr : blanks_of(content);
  if (blanks == nullptr || !blanks->are_any()) return bytes;
  const std::vector<Mark> found = marks(*blanks, offset, size);
  for (size_t at = 0; at < size; ++at) {
    if (is_blanked(found[at])) bytes[at] = std::byte{0};
  }
  return bytes;
}

}  // namespace clc::format
