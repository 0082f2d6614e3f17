#include "replay/worker/starting_memory.hpp"

#include "replay/engine/result_files.hpp"
#include "replay/worker/byte_mask.hpp"

namespace clc::replay {
namespace {

using format::kChunkSize;

// A changed region up to this size is restored whole, in case a kernel writes elsewhere in it next time.
constexpr uint64_t kRestoredWhole = 256 << 20;

}  // namespace

StartingMemory::StartingMemory(DeviceMemory& memory, const Device& device, const Chain& chain,
                               const MemoryChanges& changes)
    : memory_(memory), device_(device), chain_(chain), changes_(changes) {
  memory_.lay_out(chain, changes);
  std::ranges::sort(changes_.unwritten, {},
                    [](const RegionSpan& span) { return std::pair(span.region, span.offset); });
  for (const ChainStep& step : chain.loads) {
    const size_t index = loads_.size();
    const StoredBytes& stored = step.bytes;
    Load& load =
        loads_.emplace_back(Load{step.target, {.read = std::bind_front(&StoredBytes::read, stored)}});
    if (has_region(changes_.inputs, index)) {
      load.bytes = saved_bytes(changes_.inputs, index, 0, stored.size);
    } else if (stored.size == chain.process.contents.at(stored.content).size) {
      load.chunks = stored.reader->chunks(stored.content);
      std::ranges::transform(load.chunks, std::back_inserter(load.bytes.hashes), format::hash_of);
    }
    if (memory_.is_frugal())
      late_.emplace(memory_.layout().blocks.at(memory_.layout().block_of(step.target)).first_use, index);
  }
}

Fingerprint StartingMemory::fingerprint() const {
  Fingerprint hashes;
  for (const Load& load : loads_) hashes.push_back(load.bytes.hashes);
  return hashes;
}

void StartingMemory::read(size_t index, uint64_t from, uint64_t count, std::vector<std::byte>& into) const {
  const Load& load = loads_[index];
  into.resize(std::min(count, load.area.size() - from));
  if (load.chunks.empty()) into = load.bytes.read(from, into.size());
  for (size_t at = 0; at < into.size() && !load.chunks.empty(); at += kChunkSize) {
    chain_.loads[index].bytes.reader->read_chunk(
        load.chunks.at((from + at) / kChunkSize),
        std::span(into).subspan(at, std::min(kChunkSize, into.size() - at)));
  }
  memory_.relocate(into, load.area.offset + from);
}

void StartingMemory::write(Storage& storage, size_t index, uint64_t offset,
                           std::span<std::byte> bytes) const {
  const uint64_t end = offset + bytes.size();
  uint64_t at = offset;
  const auto write_up_to = [&](uint64_t stop, bool is_unwritten) {
    if (stop <= at) return;
    const std::span<std::byte> piece = bytes.subspan(at - offset, stop - at);
    if (is_unwritten && changes_.refill) std::ranges::fill(piece, std::byte{*changes_.refill});
    const uint64_t place = loads_[index].area.offset + std::exchange(at, stop);
    is_unwritten&& device_.info.quirks().prints_faults ? storage.write_unnoticed(place, piece)
                                                       : storage.write(place, piece);
  };
  for (const RegionSpan& span : changes_.unwritten) {
    if (span.region != index) continue;
    write_up_to(std::min(span.offset, end), false);
    write_up_to(std::min(span.end(), end), true);
  }
  write_up_to(end, false);
}

void StartingMemory::upload(size_t index, std::span<const Hash> known) {
  const Load& load = loads_[index];
  const auto is_stale = [&](size_t chunk) {
    return chunk * kChunkSize < load.area.size() &&
           (known.empty() || load.bytes.hashes.empty() || known[chunk] != load.bytes.hashes.at(chunk));
  };
  Storage& storage = memory_.begin_writing(load.area);
  for (size_t first = 0, count = 0; first * kChunkSize < load.area.size();
       first += std::max<size_t>(count, 1)) {
    for (count = 0; count < kBatchChunks && is_stale(first + count);) ++count;
    if (count == 0) continue;
    read(index, first * kChunkSize, count * kChunkSize, staging_);
    write(storage, index, first * kChunkSize, staging_);
  }
  storage.end_writing();
}

void StartingMemory::scramble_range(const MemoryRange& range) {
  Storage& storage = memory_.begin_writing(area_of(range));
  const uint64_t step = piece_size(range.type->size);
  for (uint64_t at = 0; at < range.size(); at += step) {
    std::vector<std::byte> bytes =
        loads_.at(range.region).bytes.read(range.before.offset + at, std::min(step, range.size() - at));
    scramble(range, changes_.scramble, at, bytes);
    memory_.relocate(bytes, range.offset + at);
    storage.write(range.offset + at, bytes);
  }
  storage.end_writing();
}

void StartingMemory::prefill_range(size_t index) {
  const ByteMask mask{read_file(mask_file(changes_.prefill.folder, index))};
  memory_.edit(area_of(chain_.launches.front().ranges.at(index)), kBatchSize,
               [&](uint64_t start, std::span<std::byte> bytes) {
                 for (size_t at = 0; at < bytes.size(); ++at) {
                   if (mask.has(start + at)) bytes[at] = std::byte{changes_.prefill.byte};
                 }
               });
}

HashedBytes StartingMemory::with_prefill(const Area& area, HashedBytes expected) const {
  for (const size_t index : changes_.prefill.ranges) {
    const Area filled = area_of(chain_.launches.front().ranges.at(index));
    const fs::path file = untouched_file(changes_.prefill.folder, index);
    if (filled.memory != area.memory || filled.end() <= area.offset || area.end() <= filled.offset ||
        !fs::exists(file))
      continue;
    expected.hashes.clear();
    expected.read = [read = expected.read, mask = std::make_shared<ByteMask>(ByteMask{read_file(file)}), area,
                     filled, fill = std::byte{changes_.prefill.byte}](uint64_t from, uint64_t count) {
      std::vector<std::byte> bytes = read(from, count);
      for (size_t at = 0; at < bytes.size(); ++at) {
        const uint64_t in_range = area.offset + from + at - filled.offset;
        if (in_range < filled.size() && mask->has(in_range)) bytes[at] = fill;
      }
      return bytes;
    };
  }
  return expected;
}

void StartingMemory::load() {
  if (memory_.is_frugal()) return memory_.release_all();
  DeviceMemory::Known known = memory_.take_known();
  for (size_t index = 0; index < loads_.size(); ++index) {
    const Area& area = loads_[index].area;
    upload(index, known[{area.memory, area.offset, area.size()}]);
  }
  for (const size_t index : changes_.prefill.ranges) prefill_range(index);
  if (changes_.scramble == Scramble::kNothing) return;
  for (const MemoryRange& range : chain_.launches.front().ranges) {
    if (is_scrambled(range, changes_.scramble)) scramble_range(range);
  }
}

void StartingMemory::load_before(size_t step) {
  for (auto [load, end] = late_.equal_range(step); load != end; ++load) upload(load->second, {});
}

void StartingMemory::keep_changed() {
  for (size_t index = 0; index < loads_.size() && !memory_.is_frugal(); ++index) {
    Load& load = loads_[index];
    const std::vector<Hash> now = memory_.hash(load.area);
    if (now == load.bytes.hashes) continue;
    const bool whole = load.bytes.hashes.empty() || load.area.size() <= kRestoredWhole;
    for (size_t chunk = 0; chunk < now.size(); ++chunk) {
      const uint64_t batch = chunk / kBatchChunks * kBatchSize;
      if ((whole || now[chunk] != load.bytes.hashes[chunk]) && !load.kept.contains(batch))
        read(index, batch, kBatchSize, load.kept[batch]);
    }
  }
}

void StartingMemory::restore() {
  if (memory_.is_frugal()) return memory_.release_all();
  for (const Load& load : loads_) {
    if (load.kept.empty()) continue;
    Storage& storage = memory_.begin_writing(load.area);
    for (const auto& [offset, bytes] : load.kept) storage.write(load.area.offset + offset, bytes);
    storage.end_writing();
  }
}

}  // namespace clc::replay
