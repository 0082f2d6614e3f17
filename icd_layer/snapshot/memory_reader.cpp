#include "icd_layer/snapshot/memory_reader.hpp"

#include "icd_layer/snapshot/change_search.hpp"
#include "icd_layer/snapshot/read_back.hpp"

namespace clc::layer {
namespace {

constexpr size_t kPieceSize = 128 * format::kChunkSize;

// Whether the host can read it where it is, without moving it. Coarse-grained SVM may be on another device.
bool is_in_hosts_reach(const Queue& queue, const Memory& memory) {
  const Device& device = queue.device;
  using enum format::MemoryKind;
  const format::Memory& record = memory.record;
  if (memory.handle != nullptr || !record.variable.empty()) return false;
  if (record.kind == UsmHost) return true;
  if (!device.shares_host_memory || is_another_devices(queue, memory)) return false;
  return record.kind == UsmShared ||
         (record.kind == Svm && (record.flags & CL_MEM_SVM_FINE_GRAIN_BUFFER) != 0) ||
         (record.kind == UsmDevice && device.record.type == CL_DEVICE_TYPE_CPU);
}

}  // namespace

// A buffer, mapped for the object's lifetime. `data` is null if the driver would not.
class MemoryReader::Mapping {
 public:
  Mapping(const Queue& queue, cl_mem buffer, cl_map_flags flags, size_t size)
      : queue_(queue),
        buffer_(buffer),
        data_(queue.api.clEnqueueMapBuffer(queue.handle, buffer, CL_TRUE, flags, 0, size, 0, nullptr, nullptr,
                                           nullptr)) {}
  Mapping(const Mapping&) = delete;
  Mapping& operator=(const Mapping&) = delete;
  ~Mapping() {
    if (data_ == nullptr) return;
    queue_.api.clEnqueueUnmapMemObject(queue_.handle, buffer_, data_, 0, nullptr, nullptr);
    (awaits_unmapping ? queue_.api.clFinish : queue_.api.clFlush)(queue_.handle);
  }

  std::byte* data() const { return static_cast<std::byte*>(data_); }

  bool awaits_unmapping = true;

 private:
  const Queue& queue_;
  cl_mem buffer_;
  void* data_;
};

// Host memory to read into. A device with memory of its own copies fastest into pinned memory, which costs
// too much to set up for small reads.
class MemoryReader::Staging {
 public:
  explicit Staging(const Queue& queue) : queue_(queue), pinned_(nullptr, queue.api.clReleaseMemObject) {}

  std::span<std::byte> space(size_t size) {
    if (!queue_.device.shares_host_memory && size == kPieceSize && !pinned_) {
      pinned_.reset(
          queue_.api.clCreateBuffer(queue_.context, CL_MEM_ALLOC_HOST_PTR, kPieceSize, nullptr, nullptr));
      if (pinned_) mapping_.emplace(queue_, pinned_.get(), CL_MAP_READ | CL_MAP_WRITE, kPieceSize);
    }
    if (mapping_ && mapping_->data() != nullptr && size <= kPieceSize) return {mapping_->data(), size};
    if (size > plain_size_) {
      plain_ = std::make_unique_for_overwrite<std::byte[]>(size);
      plain_size_ = size;
    }
    return {plain_.get(), size};
  }

  void never_wait_again() {
    if (mapping_) mapping_->awaits_unmapping = false;
  }

 private:
  const Queue& queue_;
  std::unique_ptr<_cl_mem, decltype(Api::clReleaseMemObject)> pinned_;
  std::optional<Mapping> mapping_;
  std::unique_ptr<std::byte[]> plain_;
  size_t plain_size_ = 0;
};

bool host_may_write(Memory& memory) {
  return memory.host_address != 0 || memory.is_shared_with_host ||
         format::is_pointer_memory(memory.allocation().record.kind) || memory.limit ||
         memory.allocation().limit || memory.allocation().mappings > 0;
}

MemoryReader::MemoryReader(const Queue& queue) : queue_(queue), staging_(std::make_unique<Staging>(queue)) {}

MemoryReader::~MemoryReader() = default;

void MemoryReader::never_wait_again() { staging_->never_wait_again(); }

void MemoryReader::read_piece(const Memory& memory, uint64_t offset, std::span<std::byte> into) {
  if (is_in_hosts_reach(queue_, memory))
    return void(
        std::memcpy(into.data(), static_cast<const std::byte*>(memory.pointer()) + offset, into.size()));
  cl_command_queue through = is_another_devices(queue_, memory) ? queue_on(memory.owner) : queue_.handle;
  check(enqueue_read_back(queue_, through, memory, offset, into, {}).wait(), "reading the memory back");
}

Id MemoryReader::store(Memory& memory) {
  ContentBuilder content;
  add_all(memory, content);
  return content.finish(memory);
}

Id MemoryReader::store_changes(Memory& memory) {
  ChangeSearch search(queue_, memory);
  ContentBuilder content;
  const uint64_t size = memory.record.size;
  for (uint64_t offset = 0; search.has_fingerprints() && offset < size;) {
    uint64_t end = offset;
    while (end < size && end - offset < kPieceSize && search.unchanged_chunk(end) == nullptr)
      end = std::min(end + format::kChunkSize, size);
    if (end == offset) {
      content.add(*search.unchanged_chunk(offset));
      end += format::kChunkSize;
    } else {
      const std::span<std::byte> piece = staging_->space(end - offset);
      read_piece(memory, offset, piece);
      search.check(offset, piece);
      content.add(piece);
    }
    offset = end;
  }
  if (!search.has_fingerprints()) add_all(memory, content = {});
  search.remember(content.chunks());
  return content.finish(memory);
}

void MemoryReader::add_all(Memory& memory, ContentBuilder& content) {
  const uint64_t size = memory.record.size;
  if (is_in_hosts_reach(queue_, memory))
    return content.add({static_cast<const std::byte*>(memory.pointer()), size}, true);
  // Mapping a buffer that lives in the application's memory could write to that memory.
  if (queue_.device.shares_host_memory && memory.record.kind == format::MemoryKind::Buffer &&
      size > format::kChunkSize && host_may_read(memory) && !host_may_write(memory)) {
    if (const Mapping mapping(queue_, memory.handle, CL_MAP_READ, size); mapping.data() != nullptr)
      return content.add({mapping.data(), size});
  }
  const uint64_t step = memory.record.kind == format::MemoryKind::Image ? size : kPieceSize;
  for (uint64_t offset = 0; offset < size; offset += step) {
    const std::span<std::byte> piece = staging_->space(std::min(step, size - offset));
    read_piece(memory, offset, piece);
    content.add(piece);
  }
}

cl_command_queue MemoryReader::queue_on(cl_device_id device) {
  if (!other_queues_.contains(device)) {
    cl_int status = CL_SUCCESS;
    OwnQueue made(queue_.api.clCreateCommandQueue(queue_.context, device, 0, &status),
                  queue_.api.clReleaseCommandQueue);
    check(status, "making a queue to read another device's memory");
    other_queues_.emplace(device, std::move(made));
  }
  return other_queues_.at(device).get();
}

}  // namespace clc::layer
