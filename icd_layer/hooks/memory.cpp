#include "icd_layer/objects/memory.hpp"

#include "common/opencl/extensions.hpp"
#include "common/values/image_format.hpp"
#include "icd_layer/chain/chain.hpp"
#include "icd_layer/core/gate.hpp"
#include "icd_layer/hooks/install.hpp"
#include "icd_layer/hooks/new_memory.hpp"
#include "icd_layer/hooks/references.hpp"
#include "icd_layer/host_calls/call_log.hpp"
#include "icd_layer/host_calls/outcomes.hpp"
#include "icd_layer/objects/queue.hpp"

// Buffers, images, pipes and samplers.
namespace clc::layer {
namespace {

using format::Effect;
using format::MemoryKind;
using format::ObjectKind;

constexpr cl_mem_flags kHostAccessFlags =
    CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_WRITE_ONLY;

// With Qualcomm's flag, the host pointer is a descriptor, which says where the memory is.
uintptr_t host_address_of(Memory& memory, const void* pointer) {
  if ((memory.flags & CL_MEM_EXT_HOST_PTR_QCOM) == 0) return reinterpret_cast<uintptr_t>(pointer);
  memory.is_shared_with_host = true;
  const bool is_ion = load<cl_mem_ext_host_ptr>(pointer).allocation_type == CL_MEM_ION_HOST_PTR_QCOM;
  return is_ion ? reinterpret_cast<uintptr_t>(load<cl_mem_ion_host_ptr>(pointer).ion_hostptr) : 0;
}

template <typename Next, typename Describe>
cl_mem create_memory(Next& next, cl_mem_flags flags, const void* host_pointer, Describe describe,
                     const cl_mem_properties* properties = nullptr) {
  const uint64_t began_ns = recorder().now();
  cl_mem handle = next();
  if (handle == nullptr) return nullptr;
  flags |= flags_among(properties);
  const auto memory = std::make_shared<Memory>();
  memory->handle = handle;
  memory->context = query<cl_context>(next.api.clGetMemObjectInfo, handle, CL_MEM_CONTEXT);
  memory->flags = memory->record.flags = flags;
  if ((flags & CL_MEM_USE_HOST_PTR) != 0) memory->host_address = host_address_of(*memory, host_pointer);
  describe(*memory);
  record_memory(*memory, began_ns);
  meet_new_memory(next.api, *memory);
  if (is_watching_calls) call_log().note_new(memory);
  handles<Memory>().add(handle, memory);
  return handle;
}

void make_view(Memory& view, cl_mem parent, uint64_t offset) {
  view.parent = handles<Memory>().share(parent);
  if (!view.parent) {
    view.limit = {{}, Effect::Skipped, "its memory was made by an extension that clcapture does not know"};
    return;
  }
  view.record.offset = view.parent->record.offset + offset;
  view.flags |= view.parent->flags & kHostAccessFlags;
  view.is_shared_with_host = view.parent->is_shared_with_host;
  if (view.parent->host_address != 0) view.host_address = view.parent->host_address + offset;
}

// Returns whether they ask for a device address. One that we do not know may import outside memory.
bool read_properties(Memory& memory, const cl_mem_properties* properties) {
  bool has_address = false;
  for (; properties != nullptr && is_plain_property(*properties); properties += 2)
    has_address |= *properties == kMemDevicePrivateAddress && properties[1] != 0;
  if (properties != nullptr && *properties != 0) {
    memory.limit = {
        {},
        Effect::Unverified,
        fmt::format("its memory was created with the extension property {:#x}, which replay leaves out",
                    *properties)};
  }
  return has_address;
}

// Such a buffer has the SVM as its storage, and may hold pointers into it.
void lay_over_svm(Memory& buffer) {
  const std::shared_ptr<Memory> svm =
      buffer.host_address != 0 ? pointers().containing(buffer.host_address) : nullptr;
  if (!svm || svm->record.kind != MemoryKind::Svm || svm->context != buffer.context) return;
  const uint64_t offset = buffer.host_address - svm->record.address;
  if (buffer.record.size > svm->record.size - offset) return;
  buffer.parent = svm;
  buffer.record.offset = offset;
}

// Kernels reach the memory by pointers too, so it gets a record like that of SVM, with the buffer as its
// view.
void lay_over_device_address(const Api& api, Memory& buffer) {
  const auto addresses = query_list<cl_ulong>(api.clGetMemObjectInfo, buffer.handle, kMemDeviceAddress);
  if (addresses.empty() || std::ranges::count(addresses, addresses[0]) != std::ssize(addresses)) {
    buffer.limit = {
        {}, Effect::Skipped, "it takes a buffer that has different addresses on different devices"};
    return;
  }
  const auto memory = buffer.parent = std::make_shared<Memory>();
  memory->handle = buffer.handle;
  memory->context = buffer.context;
  memory->flags = buffer.flags;
  memory->host_address = buffer.host_address;
  memory->limit = buffer.limit;
  memory->record = {.kind = MemoryKind::DeviceAddress,
                    .size = buffer.record.size,
                    .flags = buffer.flags,
                    .address = addresses[0]};
  record_memory(*memory, recorder().now());
  meet_new_memory(api, *memory);
  pointers().add(memory);
}

void give_up_device_address(const Api& api, Memory& memory) {
  const std::shared_ptr<Lease> lease = pointers().lease(memory);
  pointers().remove(memory);
  memory.is_released = true;
  record_release(memory, ObjectKind::kMemory);
  if (lease.use_count() < 2) return;
  api.clRetainMemObject(memory.handle);
  lease->postponed_free = [&api, handle = memory.handle] { api.clReleaseMemObject(handle); };
}

void describe_image(const Api& api, Memory& image, const cl_image_format& pixel, const cl_image_desc& shape) {
  format::Memory& record = image.record;
  const cl_mem_object_type type = shape.image_type;
  const bool has_rows =
      type == CL_MEM_OBJECT_IMAGE2D || type == CL_MEM_OBJECT_IMAGE2D_ARRAY || type == CL_MEM_OBJECT_IMAGE3D;
  const bool has_layers = type == CL_MEM_OBJECT_IMAGE1D_ARRAY || type == CL_MEM_OBJECT_IMAGE2D_ARRAY;
  record.kind = MemoryKind::Image;
  record.image_type = type;
  record.channel_order = pixel.image_channel_order;
  record.channel_type = pixel.image_channel_data_type;
  // The driver's own size decides how much it writes when we read the image.
  record.pixel_size = query<size_t>(api.clGetImageInfo, image.handle, CL_IMAGE_ELEMENT_SIZE);
  if (record.pixel_size == 0) record.pixel_size = pixel_size(record.channel_order, record.channel_type);
  record.width = shape.image_width;
  record.height = has_rows ? shape.image_height : 1;
  record.depth = type == CL_MEM_OBJECT_IMAGE3D ? shape.image_depth : 1;
  record.layers = has_layers ? shape.image_array_size : 1;

  uint64_t pitch = record.width * record.pixel_size;
  if (shape.buffer != nullptr) make_view(image, shape.buffer, 0);
  if (image.allocation().record.kind != MemoryKind::Image) {
    // Given no pitch, a driver may pad the rows.
    const size_t chosen = shape.image_row_pitch != 0
                              ? shape.image_row_pitch
                              : query<size_t>(api.clGetImageInfo, image.handle, CL_IMAGE_ROW_PITCH);
    record.row_pitch = pitch = has_rows ? std::max<uint64_t>(pitch, chosen) : pitch;
  }
  record.size = pitch * record.height * record.depth * record.layers;

  const bool has_slice_pitch =
      image.parent && shape.image_slice_pitch != 0 && record.depth * record.layers > 1;
  const bool fits = (!image.parent || record.size <= image.parent->record.size) &&
                    fits_format(record.pixel_size, record.channel_order, record.channel_type);
  if (shape.num_mip_levels > 1 || shape.num_samples > 1 || has_slice_pitch || !fits || record.size == 0) {
    image.limit = {{},
                   Effect::Skipped,
                   "it takes an image with mipmaps, samples or another layout that is not captured"};
    image.parent = nullptr;
    record = {.flags = record.flags};
  }
}

constexpr auto kCreateBufferWithProperties = [](auto& next, cl_context context,
                                                const cl_mem_properties* properties, cl_mem_flags flags,
                                                size_t size, void* host, cl_int*) {
  cl_mem handle = create_memory(
      next, flags, host,
      [&](Memory& buffer) {
        buffer.record.size = size;
        const bool has_address = read_properties(buffer, properties);
        lay_over_svm(buffer);
        if (has_address && !buffer.parent) lay_over_device_address(next.api, buffer);
      },
      properties);
  if (handle == nullptr)
    next.tell(next.status(), [&] { return outcome_of_buffer(next.status(), next.api, context, size); });
  return handle;
};

constexpr auto kCreateBufferNv = [](auto& next, cl_context context, cl_mem_flags flags, cl_bitfield,
                                    auto... rest) {
  return kCreateBufferWithProperties(next, context, nullptr, flags, rest...);
};

constexpr auto kCreateBuffer = [](auto& next, cl_context context, auto... rest) {
  return kCreateBufferWithProperties(next, context, nullptr, rest...);
};

constexpr auto kCreateSubBuffer = [](auto& next, cl_mem parent, cl_mem_flags flags, cl_buffer_create_type,
                                     const void* info, cl_int*) {
  return create_memory(next, flags, nullptr, [&](Memory& view) {
    const auto region = load<cl_buffer_region>(info);
    view.record.size = region.size;
    make_view(view, parent, region.origin);
  });
};

constexpr auto kCreateImageWithProperties = [](auto& next, cl_context, const cl_mem_properties* properties,
                                               cl_mem_flags flags, const cl_image_format* pixel,
                                               const cl_image_desc* shape, void* host, cl_int*) {
  return create_memory(
      next, flags, host,
      [&](Memory& image) {
        read_properties(image, properties);
        describe_image(next.api, image, *pixel, *shape);
      },
      properties);
};

constexpr auto kCreateImage = [](auto& next, cl_context context, auto... rest) {
  return kCreateImageWithProperties(next, context, nullptr, rest...);
};

constexpr auto kCreateImage2D = [](auto& next, cl_context context, cl_mem_flags flags,
                                   const cl_image_format* pixel, size_t width, size_t height, size_t,
                                   void* host, cl_int* status) {
  const cl_image_desc shape{CL_MEM_OBJECT_IMAGE2D, width, height};
  return kCreateImage(next, context, flags, pixel, &shape, host, status);
};

constexpr auto kCreateImage3D = [](auto& next, cl_context context, cl_mem_flags flags,
                                   const cl_image_format* pixel, size_t width, size_t height, size_t depth,
                                   size_t, size_t, void* host, cl_int* status) {
  const cl_image_desc shape{CL_MEM_OBJECT_IMAGE3D, width, height, depth};
  return kCreateImage(next, context, flags, pixel, &shape, host, status);
};

constexpr auto kCreatePipe = [](auto& next, cl_context, cl_mem_flags flags, cl_uint packet_size,
                                cl_uint packets, auto...) {
  return create_memory(next, flags, nullptr, [&](Memory& pipe) {
    pipe.record.kind = MemoryKind::Pipe;
    pipe.record.size = uint64_t{packet_size} * packets;
    pipe.limit = {{}, Effect::Skipped, "it takes a pipe, whose packets the host cannot read"};
  });
};

constexpr auto kCreateFromGraphics = [](auto& next, auto...) {
  return create_memory(next, 0, nullptr, [&](Memory& shared) {
    shared.record.size = query<size_t>(next.api.clGetMemObjectInfo, shared.handle, CL_MEM_SIZE);
    shared.limit = {{}, Effect::Skipped, "it takes memory shared with a graphics API (graphics interop)"};
  });
};

constexpr auto kBeforeMemoryGoes = [](const Api& api, Memory& memory) {
  const bool has_address = memory.parent && memory.parent->handle == memory.handle;
  // First, since its callbacks are hazards once they are due.
  chain().store_before_release(has_address ? *memory.parent : memory,
                               memory.destructor_callbacks.were_ever_added());
  if (is_watching_calls) call_log().note_release(memory);
  // Our events must not delay them.
  if (memory.destructor_callbacks.fall_due()) Queue::harvest_all();
  if (has_address) give_up_device_address(api, *memory.parent);
};

constexpr auto kCreateSampler = [](auto& next, auto...) {
  const uint64_t began_ns = recorder().now();
  cl_sampler handle = next();
  if (handle == nullptr) return handle;
  const auto sampler = std::make_shared<Sampler>();
  const auto info = [&](cl_sampler_info name) {
    return query<cl_uint>(next.api.clGetSamplerInfo, handle, name);
  };
  recorder().append(format::Sampler{{},
                                    sampler->id,
                                    reinterpret_cast<uintptr_t>(handle),
                                    info(CL_SAMPLER_NORMALIZED_COORDS) != 0,
                                    info(CL_SAMPLER_ADDRESSING_MODE),
                                    info(CL_SAMPLER_FILTER_MODE)});
  record_creation(*sampler, ObjectKind::kSampler, began_ns);
  handles<Sampler>().add(handle, sampler);
  return handle;
};

}  // namespace

void hook_memory() {
  hook<&Api::clCreateBuffer>(kCreateBuffer);
  hook<&Api::clCreateBufferWithProperties>(kCreateBufferWithProperties);
  hook_extension<decltype(Api::clCreateBufferWithProperties)>("clCreateBufferWithPropertiesINTEL",
                                                              kCreateBufferWithProperties);
  hook_extension<cl_mem (*)(cl_context, cl_mem_flags, cl_bitfield, size_t, void*, cl_int*)>(
      "clCreateBufferNV", kCreateBufferNv);
  hook<&Api::clCreateSubBuffer>(kCreateSubBuffer);
  hook<&Api::clCreateImage>(kCreateImage);
  hook<&Api::clCreateImageWithProperties>(kCreateImageWithProperties);
  hook_extension<decltype(Api::clCreateImageWithProperties)>("clCreateImageWithPropertiesINTEL",
                                                             kCreateImageWithProperties);
  hook<&Api::clCreateImage2D>(kCreateImage2D);
  hook<&Api::clCreateImage3D>(kCreateImage3D);
  hook<&Api::clCreatePipe>(kCreatePipe);
  hook<&Api::clCreateFromGLBuffer>(kCreateFromGraphics);
  hook<&Api::clCreateFromGLTexture>(kCreateFromGraphics);
  hook<&Api::clCreateFromGLTexture2D>(kCreateFromGraphics);
  hook<&Api::clCreateFromGLTexture3D>(kCreateFromGraphics);
  hook<&Api::clCreateFromGLRenderbuffer>(kCreateFromGraphics);
  hook<&Api::clCreateFromEGLImageKHR>(kCreateFromGraphics);
  hook_references<Memory, ObjectKind::kMemory, &Api::clRetainMemObject, &Api::clReleaseMemObject>(
      kBeforeMemoryGoes);

  hook<&Api::clCreateSampler>(kCreateSampler);
  hook<&Api::clCreateSamplerWithProperties>(kCreateSampler);
  hook_references<Sampler, ObjectKind::kSampler, &Api::clRetainSampler, &Api::clReleaseSampler>(kNothingMore);
}

}  // namespace clc::layer
