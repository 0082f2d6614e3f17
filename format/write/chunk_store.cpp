#include "format/write/chunk_store.hpp"

#include <fcntl.h>
#include <zstd.h>

#include <array>

#include "common/base/error.hpp"
#include "common/base/parallel.hpp"
#include "common/base/text.hpp"
#include "format/schema/layout.hpp"

namespace clc::format {
namespace {

// A block is one thread's piece of work: hashed and written while it is still in that core's cache.
constexpr size_t kBlockChunks = 8;
constexpr size_t kBlockSize = kBlockChunks * kChunkSize;
constexpr size_t kProbeSize = 2048;
constexpr uint64_t kSurveys = 256;  // of the other processes, on the way to the limit

// Empty unless compressing saves a quarter.
std::string compressed(ByteView bytes) {
  std::string packed(bytes.size() * 3 / 4, '\0');
  const size_t size = ZSTD_compress(packed.data(), packed.size(), bytes.data(), bytes.size(), 1);
  packed.resize(ZSTD_isError(size) != 0 ? 0 : size);
  return packed;
}

bool is_worth_compressing(ByteView chunk) {
  return chunk.size() >= kProbeSize &&
         !compressed(chunk.subspan((chunk.size() - kProbeSize) / 2, kProbeSize)).empty();
}

struct NewChunk {
  size_t index = 0;  // in its block
  Hash hash;
  ByteView stored;  // emptied if it turns out to be a repeat
  std::string packed;
};

// Neighbours in memory are neighbours in the file too, and go in one call.
void write_runs(const File& file, uint64_t offset, const std::vector<NewChunk>& chunks) {
  ByteView run;
  for (const NewChunk& chunk : chunks) {
    if (chunk.stored.data() == run.data() + run.size()) {
      run = {run.data(), run.size() + chunk.stored.size()};
    } else if (!chunk.stored.empty()) {
      file.write_at(offset, run);
      offset += run.size();
      run = chunk.stored;
    }
  }
  file.write_at(offset, run);
}

}  // namespace

ChunkStore::ChunkStore(const fs::path& path, fs::path processes_folder, uint64_t max_size)
    : file_(path),
      folder_(path.parent_path()),
      processes_folder_(std::move(processes_folder)),
      max_size_(max_size) {}

void ChunkStore::store(ByteView bytes, std::vector<ChunkRef>& chunks, bool may_write) {
  const size_t first = chunks.size();
  chunks.resize(first + (bytes.size() + kChunkSize - 1) / kChunkSize);
  parallel_for((bytes.size() + kBlockSize - 1) / kBlockSize, [&](size_t block) {
    const ByteView rest = bytes.subspan(block * kBlockSize);
    try {
      store_block(rest.first(std::min(rest.size(), kBlockSize)), &chunks[first + block * kBlockChunks],
                  may_write);
    } catch (...) {
      // The index may now name bytes that were never written.
      const std::lock_guard lock(mutex_);
      if (!failure_) failure_ = std::current_exception();
      throw;
    }
  });
}

void ChunkStore::store_block(ByteView block, ChunkRef* chunks, bool may_write) {
  std::vector<NewChunk> fresh;
  for (size_t offset = 0; offset < block.size(); offset += kChunkSize) {
    const ByteView bytes = block.subspan(offset, std::min(kChunkSize, block.size() - offset));
    fresh.push_back({fresh.size(), hash128(bytes), bytes});
  }
  const auto is_known = [&](const NewChunk& chunk) {
    const auto known = index_.find(chunk.hash);
    if (known != index_.end()) chunks[chunk.index] = known->second;
    return known != index_.end();
  };

  std::unique_lock lock(mutex_);
  if (failure_) std::rethrow_exception(failure_);
  std::erase_if(fresh, is_known);
  lock.unlock();
  if (fresh.empty()) return;
  const File& file = file_.get();
  const auto copy = may_write ? std::make_unique_for_overwrite<std::byte[]>(block.size()) : nullptr;
  for (NewChunk& chunk : std::span(fresh).first(may_write ? fresh.size() : 0)) {
    std::byte* const place = &copy[chunk.index * kChunkSize];
    chunk.stored = {place, std::ranges::copy(chunk.stored, place).out};
    chunk.hash = hash128(chunk.stored);
  }

  if (is_worth_compressing(fresh[fresh.size() / 2].stored)) {
    for (size_t i = 0; i < fresh.size(); ++i) {
      if (i > 0 && fresh[i].hash == fresh[i - 1].hash) continue;
      fresh[i].packed = compressed(fresh[i].stored);
      if (!fresh[i].packed.empty()) fresh[i].stored = bytes_of(fresh[i].packed);
    }
  }

  lock.lock();
  const uint64_t begin = end_;
  for (NewChunk& chunk : fresh) {
    if (is_known(chunk)) {
      chunk.stored = {};
      continue;
    }
    const auto checksum = static_cast<uint32_t>(chunk.packed.empty() ? 0 : hash64(chunk.stored));
    chunks[chunk.index] = {chunk.hash.low, chunk.hash.high, end_, static_cast<uint32_t>(chunk.stored.size()),
                           checksum};
    index_.emplace(chunk.hash, chunks[chunk.index]);
    end_ += chunk.stored.size();
  }
  check_room();
  file.check_size_limit(end_);
  lock.unlock();
  write_runs(file, begin, fresh);
}

bool ChunkStore::is_half_full() {
  const std::lock_guard lock(mutex_);
  return others_size_ + end_ + listed_ > max_size_ / 2;
}

void ChunkStore::count_listed(uint64_t bytes) {
  const std::lock_guard lock(mutex_);
  listed_ += bytes;
  check_room();
}

// The other processes' sizes, after telling them what ours holds beside its chunks.
void ChunkStore::survey() {
  others_size_ = 0;
  for (const fs::path& process : fs::directory_iterator(processes_folder_)) {
    if (process.filename() == folder_.filename()) continue;
    std::error_code missing;
    const uint64_t chunks = fs::file_size(process / kChunksFile, missing);
    if (!missing) others_size_ += chunks;
    uint64_t listed = 0;
    if (fs::exists(process / kListedFile, missing))
      File(process / kListedFile, O_RDONLY).read_at(0, std::as_writable_bytes(std::span(&listed, 1)));
    others_size_ += listed;
  }
  if (listed_ > max_size_ / kSurveys)
    File(folder_ / kListedFile, O_WRONLY | O_CREAT | O_NOFOLLOW)
        .write_at(0, std::as_bytes(std::span(&listed_, 1)));
}

void ChunkStore::check_room() {
  if (end_ + listed_ >= next_survey_) {
    survey();
    next_survey_ = end_ + listed_ + max_size_ / kSurveys;
  }
  if (others_size_ + end_ + listed_ > max_size_)
    throw SizeLimitReached(fmt::format("the snapshots reached --max-size {}", format_bytes(max_size_)));
}

}  // namespace clc::format
