// The mended form of each makes the same mistake, and then retries.
#include "tests/apps/host_calls/scene.hpp"

namespace {

void argument_size(Scene& cl) {
  const size_t wide = 0;
  set_arguments(cl.store_kernel, cl.zeros(), cl_uint{0});
  // expect failed_call: 8 bytes for a uint, which has 4
  clSetKernelArg(cl.store_kernel, 1, sizeof wide, &wide);
  if (!cl.is_faulty) set_argument(cl.store_kernel, 1, cl_uint{0});
  cl.run(cl.queue, cl.store_kernel, {kWords});
  set_argument(cl.store_kernel, 1, cl_uint{0});
}

void unset_argument(Scene& cl) {
  cl_kernel store = cl.named("store");
  set_arguments(store, cl.zeros());
  // expect failed_call: ('first') is not set
  clEnqueueNDRangeKernel(cl.queue, store, 1, {}, &kWords, {}, 0, {}, {});
  if (cl.is_faulty) return void(cl.total(cl.queue, cl.zeros()));
  set_argument(store, 1, cl_uint{0});
  cl.run(cl.queue, store, {kWords});
}

// The next step of the loop is no retry.
void local_size(Scene& cl) {
  cl_mem field = cl.zeros();
  for (const auto& [global, first] : {std::pair<size_t, cl_uint>(1000, 1), {960, cl.pick(2, 1)}}) {
    const size_t local = 48;
    cl_kernel store = cl.store_kernel;
    set_arguments(store, field, first);
    // expect failed_call: 48 does not divide 1000
    clEnqueueNDRangeKernel(cl.queue, store, 1, {}, &global, &local, 0, {}, {});
  }
}

void large_group(Scene& cl) {
  const size_t huge = 1 << 20;
  cl_kernel store = cl.store_kernel;
  set_arguments(store, cl.zeros(0, huge), cl_uint{0});
  // expect failed_call: work-items that this kernel
  clEnqueueNDRangeKernel(cl.queue, store, 1, {}, &huge, &huge, 0, {}, {});
  cl.is_faulty ? cl.total(cl.queue, cl.zeros()) : cl.run(cl.queue, store, {huge});
}

void read_past_the_end(Scene& cl) {
  cl_mem field = cl.zeros();
  void* into = cl.words.data();
  // expect failed_call: 4,096 bytes from offset 4 pass
  clEnqueueReadBuffer(cl.queue, field, 1, 4, kBytes, into, 0, {}, {});
  cl.read(cl.queue, cl.pick(cl.zeros(), field), into, CL_TRUE);
}

void forbidden_write(Scene& cl) {
  cl_mem field = cl.zeros(CL_MEM_HOST_NO_ACCESS);
  const void* from = cl.words.data();
  // expect failed_call: with CL_MEM_HOST_NO_ACCESS
  clEnqueueWriteBuffer(cl.queue, field, 1, 0, kBytes, from, 0, {}, {});
  if (!cl.is_faulty)
    check(clEnqueueCopyBuffer(cl.queue, cl.zeros(), field, 0, 0, kBytes, 0, nullptr, nullptr));
}

void probes(Scene& cl) {
  cl_uint count = 0;
  for (int time = 0; time < 3000; ++time) clGetDeviceInfo(cl.device, 0x7fff, sizeof count, &count, nullptr);
  clCreateKernel(cl.shared_program, "faster_variant", nullptr);
  clCreateBuffer(cl.context, 0, 0, nullptr, nullptr);
}

}  // namespace

Cases failure_cases() {
  return {{"failure.argument_size", argument_size},
          {"failure.unset_argument", unset_argument},
          {"failure.local_size", local_size},
          {"failure.large_group", large_group},
          {"failure.read_past_the_end", read_past_the_end},
          {"failure.forbidden_write", forbidden_write},
          {"failure.probes", probes}};
}
