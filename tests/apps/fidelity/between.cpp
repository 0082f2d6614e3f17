// Something changes a buffer between two launches, so what the first left is not what the second finds.
#include <algorithm>

#include "tests/apps/fidelity/cases.hpp"

namespace {

// Changes first the launch's output and then its input.
template <void (*change)(Session&, const View&)>
void between_launches(Session& cl) {
  const View in = cl.buffer(2 * kBlock);
  const View out = cl.buffer(2 * kBlock);
  cl.stir(in, out);
  for (const View& changed : {out, in}) {
    change(cl, changed);
    cl.stir(in, out);
  }
  cl.verify(out);
}

void host_write(Session& cl, const View& view) {
  const cl_uint* words = view.assign(fresh_words(3));
  check(clEnqueueWriteBuffer(cl.queue, view.memory, CL_TRUE, 0, 3 * sizeof(cl_uint), words, 0, nullptr,
                             nullptr));
}

void write_to_sub_buffer(Session& cl, const View& view) { host_write(cl, view.part(kBlock, kBlock)); }

constexpr size_t kCorner[] = {0, 0, 0};
constexpr size_t kFourWords[] = {8, 2, 1};

void write_rectangle(Session& cl, const View& view) {
  check(clEnqueueWriteBufferRect(cl.queue, view.memory, CL_TRUE, kCorner, kCorner, kFourWords, 0, 0, 0, 0,
                                 view.assign(fresh_words(4)), 0, nullptr, nullptr));
}

void copy_into(Session& cl, const View& view) {
  const View source = cl.buffer(4);
  check(clEnqueueCopyBuffer(cl.queue, source.memory, view.memory, 0, 0, source.size(), 0, nullptr, nullptr));
  view.assign(*source.allocation);
}

void copy_rectangle(Session& cl, const View& view) {
  const View source = cl.buffer(4);
  check(clEnqueueCopyBufferRect(cl.queue, source.memory, view.memory, kCorner, kCorner, kFourWords, 0, 0, 0,
                                0, 0, nullptr, nullptr));
  view.assign(*source.allocation);
}

void copy_from_image(Session& cl, const View& view) {
  Words pixels = fresh_words(4);
  const cl_image_format format{CL_RGBA, CL_UNSIGNED_INT8};
  const cl_image_desc shape{CL_MEM_OBJECT_IMAGE2D, 2, 2};
  cl_mem image = clCreateImage(cl.context, CL_MEM_COPY_HOST_PTR, &format, &shape, pixels.data(), Checked());
  const size_t region[] = {2, 2, 1};
  check(clEnqueueCopyImageToBuffer(cl.queue, image, view.memory, kCorner, region, 0, 0, nullptr, nullptr));
  view.assign(pixels);
}

void fill_words(Session& cl, const View& view) {
  const cl_uint* pattern = view.assign(Words(8, fresh_words(1)[0]));
  check(clEnqueueFillBuffer(cl.queue, view.memory, pattern, sizeof *pattern, 0, 8 * sizeof *pattern, 0,
                            nullptr, nullptr));
}

template <cl_map_flags flags>
void map_and_unmap(Session& cl, const View& view) {
  void* mapped = clEnqueueMapBuffer(cl.queue, view.memory, CL_TRUE, flags, 0, view.size(), 0, nullptr,
                                    nullptr, Checked());
  std::copy_n(view.assign(fresh_words(view.model.size())), view.model.size(), static_cast<cl_uint*>(mapped));
  check(clEnqueueUnmapMemObject(cl.queue, view.memory, mapped, 0, nullptr, nullptr));
}

void write_on_other_queue(Session& cl, const View& view) {
  check(clFinish(cl.queue));
  cl_command_queue other = cl.new_queue();
  check(clEnqueueWriteBuffer(other, view.memory, CL_TRUE, 0, sizeof(cl_uint), view.assign(fresh_words(1)), 0,
                             nullptr, nullptr));
  // A blocking write may return as soon as it has a copy of the bytes, and Intel's does.
  check(clFinish(other));
}

void launch_on_sub_buffer(Session& cl, const View& view) { cl.stir(cl.buffer(), view.part(kBlock, kBlock)); }

void unsnapshotted_launch(Session& cl, const View& view) {
  snapshot_only("stir");
  const View in = cl.buffer();
  cl.enqueue_stir(in, view, {.kernel = kernel_of(cl.stir_program(), "stir_too")});
  expect_stir(in, view, 7, {"absent"});
}

// The write is enqueued before both launches, and runs between them.
void write_enqueued_earlier(Session& cl) {
  const View in = cl.buffer();
  const View out = cl.buffer();
  const Words later = fresh_words(kBlock);
  cl_command_queue other = cl.new_queue();
  cl_event gate = cl.user_event();
  check(clEnqueueWriteBuffer(other, in.memory, CL_FALSE, 0, in.size(), later.data(), 1, &gate, nullptr));
  cl.stir(in, out);
  check(clFinish(cl.queue));
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  check(clFinish(other));
  in.assign(later);
  cl.stir(in, out);
  cl.verify(out);
}

const Topic kBetweenCases("between", {{"write", between_launches<host_write>},
                                      {"write_rectangle", between_launches<write_rectangle>},
                                      {"write_to_sub_buffer", between_launches<write_to_sub_buffer>},
                                      {"write_on_other_queue", between_launches<write_on_other_queue>},
                                      {"write_enqueued_earlier", write_enqueued_earlier},
                                      {"copy", between_launches<copy_into>},
                                      {"copy_rectangle", between_launches<copy_rectangle>},
                                      {"copy_from_image", between_launches<copy_from_image>},
                                      {"fill", between_launches<fill_words>},
                                      {"map", between_launches<map_and_unmap<CL_MAP_WRITE>>},
                                      {"map_invalidate",
                                       between_launches<map_and_unmap<CL_MAP_WRITE_INVALIDATE_REGION>>},
                                      {"launch_on_sub_buffer", between_launches<launch_on_sub_buffer>},
                                      {"unsnapshotted_launch", between_launches<unsnapshotted_launch>}});

}  // namespace
