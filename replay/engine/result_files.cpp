#include "replay/engine/result_files.hpp"

#include <fcntl.h>

namespace clc::replay {

fs::path region_file(const fs::path& folder, size_t region) { return folder / std::to_string(region); }

fs::path hashes_file(const fs::path& folder, size_t region) {
  return folder / fmt::format("{}.hashes", region);
}

fs::path mask_file(const fs::path& folder, size_t range) { return folder / fmt::format("{}.mask", range); }

fs::path untouched_file(const fs::path& folder, size_t range) {
  return folder / fmt::format("{}.untouched", range);
}

void save_region(const fs::path& folder, size_t region, ByteView bytes) {
  std::vector<Hash> hashes;
  for (size_t at = 0; at < bytes.size(); at += format::kChunkSize)
    hashes.push_back(hash128(bytes.subspan(at, std::min(format::kChunkSize, bytes.size() - at))));
  write_file(region_file(folder, region), text_of(bytes));
  write_file(hashes_file(folder, region), text_of(std::as_bytes(std::span(hashes))));
}

bool has_region(const fs::path& folder, size_t region) {
  return !folder.empty() && fs::exists(region_file(folder, region));
}

HashedBytes saved_bytes(const fs::path& folder, size_t region, uint64_t offset, uint64_t size) {
  const File listed(hashes_file(folder, region), O_RDONLY);
  std::vector<Hash> hashes(listed.size() / sizeof(Hash));
  listed.read_at(0, std::as_writable_bytes(std::span(hashes)));
  const auto read = [path = region_file(folder, region), offset](uint64_t from, uint64_t count) {
    std::vector<std::byte> bytes(count);
    if (File(path, O_RDONLY).read_at(offset + from, bytes) != count) fail("{} was cut short", path.string());
    return bytes;
  };
  return {hashes, offset, size, read};
}

}  // namespace clc::replay
