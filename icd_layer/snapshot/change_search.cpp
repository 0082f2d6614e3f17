#include "icd_layer/snapshot/change_search.hpp"

#include "icd_layer/snapshot/memory_reader.hpp"
#include "icd_layer/snapshot/read_back.hpp"

namespace clc::layer {
namespace {

// Less crosses the bus in about the time of a launch and its wait.
constexpr uint64_t kSmallestSearched = 8 << 20;

bool can_be_searched(const Queue& queue, Memory& memory) {
  const format::Memory& record = memory.record;
  if (queue.device.shares_host_memory || !queue.device.record.little_endian ||
      record.size < kSmallestSearched)
    return false;
  if (record.kind == format::MemoryKind::UsmDevice)
    return !is_another_devices(queue, memory) && record.variable.empty() &&
           record.address % sizeof(cl_uint) == 0;
  // What a kernel reads from write-only memory is undefined.
  return record.kind == format::MemoryKind::Buffer && !host_may_write(memory) &&
         (memory.flags & CL_MEM_WRITE_ONLY) == 0;
}

}  // namespace

ChangeSearch::ChangeSearch(const Queue& queue, Memory& memory) : queue_(queue), memory_(memory) {
  if (!can_be_searched(queue, memory)) return;
  // Memory that is stored only once would gain nothing.
  if (!memory.fingerprints) {
    memory.fingerprints = std::make_shared<DeviceFingerprints>();
  } else if (memory.fingerprints->pause_left > 0) {
    --memory.fingerprints->pause_left;
  } else {
    prints_ = fingerprints_on_device(queue, memory);
  }
}

const format::ChunkRef* ChangeSearch::unchanged_chunk(uint64_t offset) const {
  const DeviceFingerprints& last = *memory_.fingerprints;
  const size_t index = offset / format::kChunkSize;
  return index < last.prints.size() && last.prints[index] == prints_.at(index) ? &last.chunks[index]
                                                                               : nullptr;
}

void ChangeSearch::check(uint64_t offset, ByteView piece) {
  if (piece.size() < format::kChunkSize ||
      fingerprint_on_host(piece.first(format::kChunkSize)) == prints_.at(offset / format::kChunkSize))
    return;
  distrust_fingerprints(queue_);
  prints_.clear();
}

void ChangeSearch::remember(const std::vector<format::ChunkRef>& chunks) {
  if (!has_fingerprints()) return;
  DeviceFingerprints& last = *memory_.fingerprints;
  size_t unchanged = 0;
  for (size_t index = 0; index < last.prints.size(); ++index)
    unchanged += last.prints[index] == prints_[index] ? 1 : 0;
  if (2 * unchanged < last.prints.size()) {
    last = {.pause = 2 * last.pause + 1, .pause_left = last.pause};
  } else {
    last = {std::move(prints_), chunks, last.prints.empty() ? last.pause : 0};
  }
}

}  // namespace clc::layer
