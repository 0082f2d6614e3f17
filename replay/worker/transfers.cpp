#include "replay/worker/transfers.hpp"

#include "common/opencl/extensions.hpp"

namespace clc::replay {
namespace {

using format::Area;
using Triple = std::array<size_t, 3>;

constexpr Triple kNoOrigin{};

// An area as one of the driver's commands takes it.
struct Operand {
  enum class Kind : uint8_t { kBytes, kRectangle, kImage, kPointer, kUnfit };

  explicit Operand(const StoredArea& stored)
      : memory(stored.storage.native()), area(stored.area), offset(area.offset - memory.start) {
    if (memory.image != nullptr) {
      fit_to_image(*memory.image);
    } else if (memory.handle == nullptr) {
      kind = area.has_gaps() ? Kind::kUnfit : Kind::kPointer;
    } else {
      kind = area.has_gaps() ? Kind::kRectangle : Kind::kBytes;
      origin = {offset, 0, 0};
      region = {area.width, area.rows, area.slices};
    }
  }

  void fit_to_image(const format::Memory& image) {
    const uint64_t row = std::max(image.row_pitch, image.width * image.pixel_size);
    const bool is_1d_array = image.image_type == CL_MEM_OBJECT_IMAGE1D_ARRAY;
    const uint64_t slice = row * (is_1d_array ? image.layers : image.height);
    Area box = area;
    if (offset == 0 && !area.has_gaps() && area.size() == image.size)
      box = {0, 0, row, slice / row, image.size / slice, row, slice};
    origin = {offset % row / image.pixel_size, offset % slice / row, offset / slice};
    region = {box.width / image.pixel_size, box.rows, box.slices};
    const bool fits = offset % row % image.pixel_size == 0 && box.width % image.pixel_size == 0 &&
                      origin[0] + region[0] <= image.width && (origin[1] + box.rows) * row <= slice &&
                      (box.rows == 1 || box.row_pitch == row) &&
                      (box.slices == 1 || box.slice_pitch == slice);
    kind = fits ? Kind::kImage : Kind::kUnfit;
  }

  bool is_buffer() const { return is_one_of(kind, {Kind::kBytes, Kind::kRectangle}); }
  size_t row_pitch() const { return area.rows > 1 ? area.row_pitch : 0; }
  size_t slice_pitch() const { return area.slices > 1 ? area.slice_pitch : 0; }
  std::byte* pointer() const { return memory.address + offset; }

  const NativeMemory memory;
  const Area area;
  const uint64_t offset;
  Kind kind = Kind::kUnfit;
  Triple origin{};
  Triple region{};
};

using Form = Operand::Kind;

cl_int copy_pointers(const Device& device, bool is_usm, void* to, const void* from, size_t size) {
  const auto copy = is_usm ? device.extension_function<clEnqueueMemcpyINTEL_fn>("clEnqueueMemcpyINTEL")
                           : clEnqueueSVMMemcpy;
  return copy(device.queue.get(), CL_FALSE, to, from, size, 0, nullptr, nullptr);
}

template <typename Visit>
void for_each_row(const Area& area, Visit visit) {
  for (uint64_t at = 0; at < area.size(); at += area.width) visit(area.place_of(at), at);
}

}  // namespace

void enqueue_write(const Device& device, const StoredArea& target, const std::byte* from) {
  const Operand to(target);
  cl_command_queue queue = device.queue.get();
  cl_int status = CL_SUCCESS;
  if (to.kind == Form::kBytes) {
    status = clEnqueueWriteBuffer(queue, to.memory.handle, CL_FALSE, to.offset, to.area.size(), from, 0,
                                  nullptr, nullptr);
  } else if (to.kind == Form::kRectangle) {
    status = clEnqueueWriteBufferRect(queue, to.memory.handle, CL_FALSE, to.origin.data(), kNoOrigin.data(),
                                      to.region.data(), to.row_pitch(), to.slice_pitch(), 0, 0, from, 0,
                                      nullptr, nullptr);
  } else if (to.kind == Form::kImage) {
    status = clEnqueueWriteImage(queue, to.memory.handle, CL_FALSE, to.origin.data(), to.region.data(), 0, 0,
                                 from, 0, nullptr, nullptr);
  } else if (to.kind == Form::kPointer) {
    status = copy_pointers(device, to.memory.is_usm, to.pointer(), from, to.area.size());
  } else {
    target.storage.begin_reading();  // an image goes back whole
    for_each_row(to.area, [&](uint64_t place, uint64_t at) {
      target.storage.write(place, {from + at, to.area.width});
    });
    target.storage.end_writing();
  }
  check(status, "write memory");
}

void enqueue_read(const Device& device, const StoredArea& source, std::byte* into) {
  const Operand from(source);
  cl_command_queue queue = device.queue.get();
  cl_int status = CL_SUCCESS;
  if (from.kind == Form::kBytes) {
    status = clEnqueueReadBuffer(queue, from.memory.handle, CL_FALSE, from.offset, from.area.size(), into, 0,
                                 nullptr, nullptr);
  } else if (from.kind == Form::kRectangle) {
    status = clEnqueueReadBufferRect(queue, from.memory.handle, CL_FALSE, from.origin.data(),
                                     kNoOrigin.data(), from.region.data(), from.row_pitch(),
                                     from.slice_pitch(), 0, 0, into, 0, nullptr, nullptr);
  } else if (from.kind == Form::kImage) {
    status = clEnqueueReadImage(queue, from.memory.handle, CL_FALSE, from.origin.data(), from.region.data(),
                                0, 0, into, 0, nullptr, nullptr);
  } else if (from.kind == Form::kPointer) {
    status = copy_pointers(device, from.memory.is_usm, into, from.pointer(), from.area.size());
  } else {
    source.storage.begin_reading();
    for_each_row(from.area, [&](uint64_t place, uint64_t at) {
      source.storage.read(place, {into + at, from.area.width});
    });
  }
  check(status, "read memory");
}

void enqueue_fill(const Device& device, const StoredArea& target, const std::string& pattern) {
  const Operand to(target);
  cl_command_queue queue = device.queue.get();
  const uint64_t size = to.area.size();
  if (to.kind == Form::kBytes && device.version >= 120 && to.offset % pattern.size() == 0) {
    check(clEnqueueFillBuffer(queue, to.memory.handle, pattern.data(), pattern.size(), to.offset, size, 0,
                              nullptr, nullptr),
          "fill memory");
  } else if (to.kind == Form::kPointer && reinterpret_cast<uintptr_t>(to.pointer()) % pattern.size() == 0) {
    const auto fill = to.memory.is_usm
                          ? device.extension_function<clEnqueueMemFillINTEL_fn>("clEnqueueMemFillINTEL")
                          : clEnqueueSVMMemFill;
    check(fill(queue, to.pointer(), pattern.data(), pattern.size(), size, 0, nullptr, nullptr),
          "fill memory");
  } else {
    std::string bytes;
    while (bytes.size() < size) bytes += pattern;
    enqueue_write(device, target, bytes_of(bytes).data());
    check(clFinish(queue), "fill memory");
  }
}

void enqueue_copy(const Device& device, const StoredArea& source, const StoredArea& target) {
  const Operand from(source);
  const Operand to(target);
  cl_command_queue queue = device.queue.get();
  const auto are = [&](Form one, Form other) { return from.kind == one && to.kind == other; };
  cl_int status = CL_SUCCESS;
  if (are(Form::kBytes, Form::kBytes)) {
    status = clEnqueueCopyBuffer(queue, from.memory.handle, to.memory.handle, from.offset, to.offset,
                                 to.area.size(), 0, nullptr, nullptr);
  } else if (from.is_buffer() && to.is_buffer() && from.region == to.region &&
             from.memory.handle != to.memory.handle) {
    status = clEnqueueCopyBufferRect(queue, from.memory.handle, to.memory.handle, from.origin.data(),
                                     to.origin.data(), to.region.data(), from.row_pitch(), from.slice_pitch(),
                                     to.row_pitch(), to.slice_pitch(), 0, nullptr, nullptr);
  } else if (are(Form::kImage, Form::kImage) && from.region == to.region) {
    status = clEnqueueCopyImage(queue, from.memory.handle, to.memory.handle, from.origin.data(),
                                to.origin.data(), to.region.data(), 0, nullptr, nullptr);
  } else if (are(Form::kImage, Form::kBytes)) {
    status = clEnqueueCopyImageToBuffer(queue, from.memory.handle, to.memory.handle, from.origin.data(),
                                        from.region.data(), to.offset, 0, nullptr, nullptr);
  } else if (are(Form::kBytes, Form::kImage)) {
    status = clEnqueueCopyBufferToImage(queue, from.memory.handle, to.memory.handle, from.offset,
                                        to.origin.data(), to.region.data(), 0, nullptr, nullptr);
  } else if (are(Form::kPointer, Form::kPointer) && from.memory.is_usm == to.memory.is_usm) {
    status = copy_pointers(device, to.memory.is_usm, to.pointer(), from.pointer(), to.area.size());
  } else {
    std::vector<std::byte> bytes(to.area.size());
    enqueue_read(device, source, bytes.data());
    check(clFinish(queue), "copy memory");
    enqueue_write(device, target, bytes.data());
    status = clFinish(queue);
  }
  check(status, "copy memory");
}

}  // namespace clc::replay
