#include "icd_layer/objects/memory.hpp"

#include "common/values/image_format.hpp"
#include "icd_layer/core/gate.hpp"
#include "icd_layer/hooks/install.hpp"
#include "icd_layer/hooks/references.hpp"
#include "icd_layer/objects/queue.hpp"
#include "icd_layer/snapshot/poison.hpp"

// Buffers, images, pipes and samplers.
namespace clc::layer {
namespace {

using format::Effect;
using format::MemoryKind;
using format::ObjectKind;

constexpr cl_mem_flags kHostAccessFlags =
    CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_WRITE_ONLY;

template <typename Next, typename Describe>
cl_mem create_memory(Next& next, cl_mem_flags flags, const void* host_pointer, Describe describe) {
  const uint64_t began_ns = recorder().now();
  cl_mem handle = next();
  if (handle == nullptr) return nullptr;
  const auto memory = std::make_shared<Memory>();
  memory->handle = handle;
  memory->context = query<cl_context>(next.api.clGetMemObjectInfo, handle, CL_MEM_CONTEXT);
  memory->flags = memory->record.flags = flags;
  if ((flags & CL_MEM_USE_HOST_PTR) != 0) memory->host_address = reinterpret_cast<uintptr_t>(host_pointer);
  describe(*memory);
  record_memory(*memory, began_ns);
  poison(next.api, *memory);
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
  if (view.parent->host_address != 0) view.host_address = view.parent->host_address + offset;
}

// Properties import outside memory, or give a buffer an address that other memory may hold.
void note_properties(Memory& memory, const cl_mem_properties* properties) {
  if (properties == nullptr || *properties == 0) return;
  memory.limit = {
      {},
      Effect::Unverified,
      fmt::format("its memory was created with the extension property {:#x}, which replay leaves out",
                  *properties)};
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
    record.row_pitch = pitch = has_rows ? std::max<uint64_t>(pitch, shape.image_row_pitch) : pitch;
  }
  record.size = pitch * record.height * record.depth * record.layers;

  const bool has_slice_pitch =
      image.parent && shape.image_slice_pitch != 0 && record.depth * record.layers > 1;
  const bool fits = !image.parent || record.size <= image.parent->record.size;
  if (shape.num_mip_levels > 1 || shape.num_samples > 1 || has_slice_pitch || !fits || record.size == 0) {
    image.limit = {{},
                   Effect::Skipped,
                   "it takes an image with mipmaps, samples or another layout that is not captured"};
    image.parent = nullptr;
    record = {.flags = record.flags};
  }
}

constexpr auto kCreateBufferWithProperties = [](auto& next, cl_context, const cl_mem_properties* properties,
                                                cl_mem_flags flags, size_t size, void* host, cl_int*) {
  return create_memory(next, flags, host, [&](Memory& buffer) {
    buffer.record.size = size;
    note_properties(buffer, properties);
  });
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
  return create_memory(next, flags, host, [&](Memory& image) {
    note_properties(image, properties);
    describe_image(next.api, image, *pixel, *shape);
  });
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

// A destructor callback may run on a driver's thread as soon as the application lets go of the memory.
struct DestructorCallback {
  void(CL_CALLBACK* function)(cl_mem, void*);
  void* data;
  std::shared_ptr<Hazard> once_due = std::make_shared<Hazard>();

  static void CL_CALLBACK call(cl_mem memory, void* self) {
    const std::unique_ptr<DestructorCallback> callback(static_cast<DestructorCallback*>(self));
    const InCallback in_callback;
    callback->function(memory, callback->data);
  }
};

constexpr auto kSetDestructorCallback = [](auto& next, cl_mem handle, auto function, void* data) {
  const std::shared_ptr<Memory> memory = handles<Memory>().share(handle);
  if (function == nullptr || !memory) return next();
  auto callback = std::make_unique<DestructorCallback>(DestructorCallback{function, data});
  if (next.with(handle, &DestructorCallback::call, callback.get()) != CL_SUCCESS) return next.status();
  const auto once_due = callback.release()->once_due;
  const std::lock_guard lock(memory->callbacks_mutex);
  memory->destructor_callbacks.push_back(once_due);
  return next.status();
};

constexpr auto kBeforeMemoryGoes = [](Memory& memory) {
  std::unique_lock lock(memory.callbacks_mutex);
  const auto callbacks = std::exchange(memory.destructor_callbacks, {});
  lock.unlock();
  if (callbacks.empty()) return;
  // Our events must not delay them.
  Queue::harvest_all();
  for (const auto& once_due : callbacks) *once_due = Hazard::host_code();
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
  hook<&Api::clCreateSubBuffer>(kCreateSubBuffer);
  hook<&Api::clCreateImage>(kCreateImage);
  hook<&Api::clCreateImageWithProperties>(kCreateImageWithProperties);
  hook<&Api::clCreateImage2D>(kCreateImage2D);
  hook<&Api::clCreateImage3D>(kCreateImage3D);
  hook<&Api::clCreatePipe>(kCreatePipe);
  hook<&Api::clCreateFromGLBuffer>(kCreateFromGraphics);
  hook<&Api::clCreateFromGLTexture>(kCreateFromGraphics);
  hook<&Api::clCreateFromGLTexture2D>(kCreateFromGraphics);
  hook<&Api::clCreateFromGLTexture3D>(kCreateFromGraphics);
  hook<&Api::clCreateFromGLRenderbuffer>(kCreateFromGraphics);
  hook<&Api::clCreateFromEGLImageKHR>(kCreateFromGraphics);
  hook<&Api::clSetMemObjectDestructorCallback>(kSetDestructorCallback);
  hook_references<Memory, ObjectKind::kMemory, &Api::clRetainMemObject, &Api::clReleaseMemObject>(
      kBeforeMemoryGoes);

  hook<&Api::clCreateSampler>(kCreateSampler);
  hook<&Api::clCreateSamplerWithProperties>(kCreateSampler);
  hook_references<Sampler, ObjectKind::kSampler, &Api::clRetainSampler, &Api::clReleaseSampler>(kNothingMore);
}

}  // namespace clc::layer
