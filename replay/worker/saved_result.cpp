#include "replay/worker/saved_result.hpp"

#include <fcntl.h>

#include <algorithm>

#include "replay/engine/result_files.hpp"

namespace clc::replay {

void save_result(const LaunchReplay& replay, const Fingerprint& result, const fs::path& folder) {
  const uint64_t step = piece_size(1);
  for (const Block& block : replay.session.memory.blocks()) {
    for (const auto& [region, begin, end] : block.regions) {
      const File file(region_file(folder, region), O_WRONLY | O_CREAT | O_TRUNC);
      file.check_size_limit(end - begin);
      for (uint64_t at = 0; at < end - begin; at += step) {
        file.write_at(at, replay.session.memory.read(region, at, std::min(step, end - begin - at)));
      }
      write_file(hashes_file(folder, region), text_of(std::as_bytes(std::span(result.at(region)))));
    }
  }
}

HashedBytes saved_range(const MemoryRange& range, const fs::path& folder) {
  const uint64_t offset = range.before.offset;
  const auto read = [folder, region = range.region, offset](uint64_t from, uint64_t count) {
    std::vector<std::byte> bytes(count);
    read_saved(folder, region, offset + from, bytes);
    return bytes;
  };
  return {saved_hashes(folder, range.region), offset, range.size(), read};
}

}  // namespace clc::replay
