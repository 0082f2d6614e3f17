#include "replay/worker/storage.hpp"

#include <algorithm>

#include "common/base/text.hpp"
#include "common/opencl/extensions.hpp"
#include "format/schema/image_extent.hpp"
#include "replay/worker/images.hpp"

namespace clc::replay {
namespace {

using format::MemoryKind;

// Host flags are left out: replay must reach the memory, and has no host pointer.
cl_mem_flags access_of(const format::Memory& memory) {
  const cl_mem_flags access = memory.flags & (CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY);
  return access == 0 || format::is_pointer_memory(memory.kind) ? CL_MEM_READ_WRITE : access;
}

void set_memory_argument(cl_kernel kernel, const View& view, cl_mem memory) {
  check(clSetKernelArg(kernel, view.argument, sizeof memory, &memory),
        fmt::format("take memory as argument {}", view.argument));
}

bool is_image(const View& view) { return view.memory->kind == MemoryKind::Image; }

// Whether all its arguments are one and the same object.
bool has_one_view(const Block& block) {
  return !block.views.empty() && std::ranges::all_of(block.views, [&](const View& view) {
    return view.memory == block.views[0].memory && view.begin == block.begin;
  });
}

// `allocate` takes flags to add, and gives null for a refusal. The device's stated limit is no reason not to
// ask: drivers allow more, and Intel's has a flag for that, which others refuse.
template <typename Allocate>
auto allocate_block(const Device& device, const Block& block, std::string_view noun, Allocate allocate) {
  const cl_mem_flags lifted = block.allocation->flags & kMemUnrestrictedSize;
  auto* memory = allocate(lifted);
  if (memory == nullptr && lifted != 0) memory = allocate(0);
  if (memory != nullptr) return memory;
  const auto limit = device.get<cl_ulong>(CL_DEVICE_MAX_MEM_ALLOC_SIZE);
  cannot_run_here("the driver refused to allocate {} of {}{}", format_bytes(block.size()), noun,
                  block.size() > limit
                      ? ", which exceeds its CL_DEVICE_MAX_MEM_ALLOC_SIZE of " + format_bytes(limit)
                      : "");
}

class BufferStorage : public Storage {
 public:
  BufferStorage(const Device& device, const Block& block, uint64_t displacement,
                const cl_mem_properties* properties = nullptr)
      : device_(device), end_(block.end) {
    // Padding in front brings the first view to an offset where a sub-buffer may start.
    const uint64_t first =
        block.views.empty() || properties != nullptr ? 0 : block.views[0].begin - block.begin;
    start_ = block.begin - (device.base_alignment - first % device.base_alignment) % device.base_alignment;
    start_ -= displacement * device.base_alignment;
    flags_ =
        has_one_view(block) && properties == nullptr ? access_of(*block.views[0].memory) : CL_MEM_READ_WRITE;
    // As for SVM, spare bytes keep a pointer just past it from being the start of another.
    const size_t size = end_ - start_ + (properties != nullptr ? 8 : 0);
    buffer_.reset(allocate_block(device, block, "buffer memory", [&](cl_mem_flags more) {
      return properties != nullptr
                 ? clCreateBufferWithProperties(device.context.get(), properties, flags_ | more, size,
                                                nullptr, nullptr)
                 : clCreateBuffer(device.context.get(), flags_ | more, size, nullptr, nullptr);
    }));
  }

  void write(uint64_t offset, ByteView bytes) override {
    check(clEnqueueWriteBuffer(device_.queue.get(), buffer_.get(), CL_TRUE, offset - start_, bytes.size(),
                               bytes.data(), 0, nullptr, nullptr),
          "write a buffer");
  }

  // Oclgrind counts a mapping as a write only if it is not for reading too.
  void write_unnoticed(uint64_t offset, ByteView bytes) override {
    void* const mapped =
        create("map a buffer", clEnqueueMapBuffer, device_.queue.get(), buffer_.get(), CL_TRUE,
               CL_MAP_READ | CL_MAP_WRITE, offset - start_, bytes.size(), 0, nullptr, nullptr);
    std::memcpy(mapped, bytes.data(), bytes.size());
    check(clEnqueueUnmapMemObject(device_.queue.get(), buffer_.get(), mapped, 0, nullptr, nullptr),
          "unmap a buffer");
  }

  void read(uint64_t offset, std::span<std::byte> into) override {
    check(clEnqueueReadBuffer(device_.queue.get(), buffer_.get(), CL_TRUE, offset - start_, into.size(),
                              into.data(), 0, nullptr, nullptr),
          "read a buffer");
  }

  NativeMemory native() const override { return {.handle = buffer_.get(), .start = start_}; }

  void set_argument(cl_kernel kernel, const View& view) override {
    // An image knows its own size, and PoCL refuses one over a sub-buffer.
    cl_mem memory = is_image(view) && view.begin == start_ ? buffer_.get() : part(view);
    if (is_image(view)) {
      MemoryHandle& image = images_[view.memory];
      if (!image) image = create_image(device_, *view.memory, access_of(*view.memory), memory);
      memory = image.get();
    }
    set_memory_argument(kernel, view, memory);
  }

 protected:
  cl_mem buffer() const { return buffer_.get(); }

 private:
  cl_mem part(const View& view) {
    if (view.begin == start_ && view.end == end_) return buffer_.get();
    MemoryHandle& part = parts_[{view.begin, view.end}];
    if (part) return part.get();
    const cl_buffer_region region{view.begin - start_, view.end - view.begin};
    cl_int status = CL_SUCCESS;
    part.reset(clCreateSubBuffer(buffer_.get(), flags_, CL_BUFFER_CREATE_TYPE_REGION, &region, &status));
    if (status == CL_MISALIGNED_SUB_BUFFER_OFFSET) {
      cannot_run_here(
          "argument {} overlaps another at a distance that is not a multiple of the device's base alignment "
          "({} bytes), which takes SVM to replay",
          view.argument, device_.base_alignment);
    }
    check(status, "create a sub-buffer");
    return part.get();
  }

  const Device& device_;
  uint64_t start_ = 0;  // the allocation's offset at the buffer's first byte; it may wrap below zero
  uint64_t end_ = 0;
  cl_mem_flags flags_ = 0;
  MemoryHandle buffer_;
  std::map<std::pair<uint64_t, uint64_t>, MemoryHandle> parts_;
  std::map<const format::Memory*, MemoryHandle> images_;
};

// A buffer of cl_ext_buffer_device_address.
class AddressedStorage : public BufferStorage {
 public:
  AddressedStorage(const Device& device, const Block& block)
      : BufferStorage(device, block, 0, kProperties.data()),
        begin_(block.begin),
        set_(device.extension_function<SetDevicePointer>("clSetKernelArgDevicePointerEXT")) {
    check(clGetMemObjectInfo(buffer(), kMemDeviceAddress, sizeof address_, &address_, nullptr),
          "give a buffer's address");
  }

  void set_argument(cl_kernel kernel, const View& view) override {
    if (is_image(view)) return BufferStorage::set_argument(kernel, view);
    check(set_(kernel, view.argument, address_ + (view.begin - begin_)),
          fmt::format("take an address as argument {}", view.argument));
  }

  void* address() const override { return reinterpret_cast<void*>(address_); }
  cl_kernel_exec_info pointer_list() const override { return kExecInfoDevicePointers; }

 private:
  static constexpr std::array<cl_mem_properties, 3> kProperties{kMemDevicePrivateAddress, CL_TRUE, 0};

  uint64_t begin_;
  SetDevicePointer set_;
  cl_ulong address_ = 0;
};

// An image with storage of its own. It moves whole, through a copy on the host.
class ImageStorage : public Storage {
 public:
  ImageStorage(const Device& device, const Block& block, const format::Memory& image)
      : device_(device), shape_(image), begin_(block.begin), copy_(block.size()) {
    const auto [width, height, depth] = format::whole_image(image);
    const double row = static_cast<double>(width) * image.pixel_size;
    const double rows = static_cast<double>(height) * depth;
    if (std::max<double>(row, image.row_pitch) * (rows - 1) + row > block.size()) {
      cannot_run_here("the snapshot is damaged: an image is larger than its stored pixels");
    }
    image_ = create_image(device, image, has_one_view(block) ? access_of(image) : CL_MEM_READ_WRITE, nullptr);
  }

  void write(uint64_t offset, ByteView bytes) override {
    std::ranges::copy(bytes, copy_.data() + (offset - begin_));
  }

  void end_writing() override { transfer(clEnqueueWriteImage, "write an image"); }
  void begin_reading() override { transfer(clEnqueueReadImage, "read an image"); }

  void read(uint64_t offset, std::span<std::byte> into) override {
    std::copy_n(copy_.data() + (offset - begin_), into.size(), into.data());
  }

  NativeMemory native() const override { return {.handle = image_.get(), .image = &shape_, .start = begin_}; }

  void set_argument(cl_kernel kernel, const View& view) override {
    if (view.memory->channel_order == shape_.channel_order) {
      return set_memory_argument(kernel, view, image_.get());
    }
    MemoryHandle& other = other_orders_[view.memory];
    if (!other) other = create_image(device_, *view.memory, access_of(*view.memory), image_.get());
    set_memory_argument(kernel, view, other.get());
  }

 private:
  void transfer(auto function, std::string_view action) {
    const std::array<size_t, 3> origin{};
    check(
        function(device_.queue.get(), image_.get(), CL_TRUE, origin.data(),
                 format::whole_image(shape_).data(), shape_.row_pitch, 0, copy_.data(), 0, nullptr, nullptr),
        action);
  }

  const Device& device_;
  const format::Memory& shape_;
  uint64_t begin_;
  std::vector<std::byte> copy_;
  MemoryHandle image_;
  std::map<const format::Memory*, MemoryHandle> other_orders_;
};

// SVM or USM, whose functions have the same shapes.
class PointerStorage : public Storage {
 public:
  PointerStorage(const Device& device, const Block& block, bool usm, uint64_t displacement)
      : device_(device), begin_(block.begin), usm_(usm) {
    // No driver need grant an alignment beyond that of the largest type, so a larger one is made here.
    const cl_uint captured = block.allocation->alignment;
    const cl_uint alignment = captured <= sizeof(cl_long16) ? captured : 0;
    const uint64_t slack = captured - alignment;
    // The spare bytes keep a pointer just past this block from being the start of another.
    const auto limit = device.get<cl_ulong>(CL_DEVICE_MAX_MEM_ALLOC_SIZE);
    const uint64_t lead = displacement * std::max<uint64_t>(captured, sizeof(cl_long16));
    const size_t size =
        (block.size() <= limit ? std::min(block.size() + 8, limit) : block.size() + 8) + slack + lead;
    if (usm) {
      copy_ = device.extension_function<decltype(copy_)>("clEnqueueMemcpyINTEL");
      set_ = device.extension_function<decltype(set_)>("clSetKernelArgMemPointerINTEL");
      free_usm_ = device.extension_function<decltype(free_usm_)>("clMemBlockingFreeINTEL");
    }
    allocation_ = allocate_block(device, block, usm ? "USM" : "SVM", [&](cl_mem_flags more) {
      return usm ? allocate_usm(block.allocation->kind, more, size, alignment)
                 : allocate_svm(*block.allocation, more, size, alignment);
    });
    address_ = static_cast<std::byte*>(allocation_) + lead;
    if (slack > 0) address_ += -reinterpret_cast<uintptr_t>(address_) % slack;
  }

  ~PointerStorage() override {
    if (usm_) {
      free_usm_(device_.context.get(), allocation_);
    } else {
      clSVMFree(device_.context.get(), allocation_);
    }
  }

  void write(uint64_t offset, ByteView bytes) override { copy(at(offset), bytes.data(), bytes.size()); }
  void read(uint64_t offset, std::span<std::byte> into) override {
    copy(into.data(), at(offset), into.size());
  }

  NativeMemory native() const override { return {.address = address_, .is_usm = usm_, .start = begin_}; }

  void set_argument(cl_kernel kernel, const View& view) override {
    check(set_(kernel, view.argument, at(view.begin)),
          fmt::format("take a pointer as argument {}", view.argument));
  }

  void* address() const override { return address_; }
  cl_kernel_exec_info pointer_list() const override {
    return usm_ ? CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL : CL_KERNEL_EXEC_INFO_SVM_PTRS;
  }

 private:
  std::byte* at(uint64_t offset) const { return address_ + (offset - begin_); }

  void copy(void* to, const void* from, size_t size) const {
    check(copy_(device_.queue.get(), CL_TRUE, to, from, size, 0, nullptr, nullptr), "copy shared memory");
  }

  void* allocate_svm(const format::Memory& captured, cl_mem_flags more, size_t size,
                     cl_uint alignment) const {
    cl_svm_mem_flags supported = 0;
    if ((device_.svm & CL_DEVICE_SVM_FINE_GRAIN_BUFFER) != 0) supported |= CL_MEM_SVM_FINE_GRAIN_BUFFER;
    if ((device_.svm & CL_DEVICE_SVM_ATOMICS) != 0 && supported != 0) supported |= CL_MEM_SVM_ATOMICS;
    const cl_svm_mem_flags kept = captured.kind == MemoryKind::Svm ? captured.flags & supported : 0;
    return clSVMAlloc(device_.context.get(), CL_MEM_READ_WRITE | kept | more, size, alignment);
  }

  void* allocate_usm(MemoryKind kind, cl_mem_flags more, size_t size, cl_uint alignment) const {
    const std::array<cl_mem_properties_intel, 3> list{CL_MEM_FLAGS, more, 0};
    const cl_mem_properties_intel* const properties = more != 0 ? list.data() : nullptr;
    if (kind == MemoryKind::UsmHost) {
      return device_.extension_function<clHostMemAllocINTEL_fn>("clHostMemAllocINTEL")(
          device_.context.get(), properties, size, alignment, nullptr);
    }
    const char* name = kind == MemoryKind::UsmDevice ? "clDeviceMemAllocINTEL" : "clSharedMemAllocINTEL";
    return device_.extension_function<clDeviceMemAllocINTEL_fn>(name)(device_.context.get(), device_.id,
                                                                      properties, size, alignment, nullptr);
  }

  const Device& device_;
  uint64_t begin_;
  bool usm_;
  void* allocation_ = nullptr;
  std::byte* address_ = nullptr;
  decltype(&clEnqueueSVMMemcpy) copy_ = clEnqueueSVMMemcpy;
  decltype(&clSetKernelArgSVMPointer) set_ = clSetKernelArgSVMPointer;
  clMemBlockingFreeINTEL_fn free_usm_ = nullptr;
};

bool fits_sub_buffers(const Device& device, const Block& block) {
  return std::ranges::all_of(block.views, [&](const View& view) {
    return view.begin % device.base_alignment == block.views[0].begin % device.base_alignment;
  });
}

// Whether an image over a buffer must do without the buffer here, and can.
bool needs_own_image(const Device& device, const Block& block) {
  if (!has_one_view(block) || block.views[0].memory->image_type != CL_MEM_OBJECT_IMAGE2D) return false;
  const format::Memory& image = *block.views[0].memory;
  if (!device.has("cl_khr_image2d_from_buffer")) return true;
  const uint64_t step = uint64_t{device.get<cl_uint>(CL_DEVICE_IMAGE_PITCH_ALIGNMENT)} * image.pixel_size;
  return step == 0 || image.row_pitch % step != 0;
}

}  // namespace

std::unique_ptr<Storage> make_storage(const Device& device, const Block& block, uint64_t displacement) {
  const MemoryKind kind = block.allocation->kind;
  if (kind == MemoryKind::Image || needs_own_image(device, block)) {
    return std::make_unique<ImageStorage>(device, block,
                                          has_one_view(block) ? *block.views[0].memory : *block.allocation);
  }
  if (kind == MemoryKind::DeviceAddress && device.has("cl_ext_buffer_device_address"))
    return std::make_unique<AddressedStorage>(device, block);
  const bool usm = format::is_usm(kind) && device.has("cl_intel_unified_shared_memory");
  // An SVM pointer may start at any offset, which a sub-buffer may not.
  const bool wants_pointers = (format::is_pointer_memory(kind) || !fits_sub_buffers(device, block)) &&
                              std::ranges::none_of(block.views, is_image);
  if (usm || (wants_pointers && device.svm != 0))
    return std::make_unique<PointerStorage>(device, block, usm, displacement);
  return std::make_unique<BufferStorage>(device, block, displacement);
}

void declare_reachable(cl_kernel kernel, std::span<const Storage* const> storages) {
  std::map<cl_kernel_exec_info, std::vector<void*>> reachable;
  for (const Storage* storage : storages) {
    if (storage->address() != nullptr) reachable[storage->pointer_list()].push_back(storage->address());
  }
  for (const auto& [list, pointers] : reachable) {
    check(clSetKernelExecInfo(kernel, list, pointers.size() * sizeof(void*), pointers.data()),
          "take the allocations that the kernel reaches through pointers");
  }
  if (!reachable.contains(CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL)) return;
  // Intel's CPU driver refuses a launch with that list alone.
  const cl_bool allowed = CL_TRUE;
  for (const cl_kernel_exec_info kind :
       {CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL, CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL,
        CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL}) {
    clSetKernelExecInfo(kernel, kind, sizeof allowed, &allowed);
  }
}

}  // namespace clc::replay
