// Finds the sum and the largest of a vector's squares, with three kernels, and times them with events.
#include <algorithm>

#include "samples/sample.hpp"

constexpr const char* kSource = R"(kernel void square(global const int* values, global ulong* squares) {
  size_t i = get_global_id(0);
  squares[i] = (long)values[i] * values[i];
}

// Each work-group folds its elements into one. The host repeats this until one is left.
void fold(global const ulong* in, global ulong* out, local ulong* scratch, uint count, bool add) {
  size_t i = get_local_id(0);
  scratch[i] = get_global_id(0) < count ? in[get_global_id(0)] : 0;
  for (size_t step = get_local_size(0) / 2; step > 0; step /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (i < step) scratch[i] = add ? scratch[i] + scratch[i + step] : max(scratch[i], scratch[i + step]);
  }
  if (i == 0) out[get_group_id(0)] = scratch[0];
}

kernel void reduce_sum(global const ulong* in, global ulong* out, local ulong* scratch, uint count) {
  fold(in, out, scratch, count, true);
}

kernel void reduce_max(global const ulong* in, global ulong* out, local ulong* scratch, uint count) {
  fold(in, out, scratch, count, false);
}
)";

constexpr size_t kGroupSize = 64;

// A kernel that adds up the device time of its launches.
struct TimedKernel {
  Sample& sample;
  const char* name;
  cl_kernel kernel = sample.kernel(name);
  int launches = 0;
  cl_ulong device_ns = 0;

  void launch(const std::vector<size_t>& global, const std::vector<size_t>& local) {
    cl_event event = nullptr;
    sample.launch(kernel, global, local, &event);
    check(clWaitForEvents(1, &event), "clWaitForEvents");
    device_ns += timestamp(event, CL_PROFILING_COMMAND_END) - timestamp(event, CL_PROFILING_COMMAND_START);
    ++launches;
    clReleaseEvent(event);
  }

  static cl_ulong timestamp(cl_event event, cl_profiling_info which) {
    cl_ulong ns = 0;
    check(clGetEventProfilingInfo(event, which, sizeof ns, &ns, nullptr), "clGetEventProfilingInfo");
    return ns;
  }
};

static cl_ulong reduce(TimedKernel& fold, cl_mem in, size_t count) {
  while (count > 1) {
    const size_t global = round_up(count, kGroupSize);
    cl_mem out = fold.sample.upload(std::vector<cl_ulong>(global / kGroupSize));
    Sample::set_arguments(fold.kernel, in, out, LocalBytes{kGroupSize * sizeof(cl_ulong)}, cl_uint(count));
    fold.launch({global}, {kGroupSize});
    in = out;
    count = global / kGroupSize;
  }
  return fold.sample.download<cl_ulong>(in, 1)[0];
}

int main(int argc, char** argv) {
  const size_t count = size_argument(argc, argv, 16384, 1 << 25);
  std::vector<cl_int> values(count);
  cl_ulong host_sum = 0;
  cl_ulong host_max = 0;
  for (size_t i = 0; i < count; ++i) {
    values[i] = cl_int(i * 37 % 2001) - 1000;
    const cl_ulong squared = values[i] * values[i];
    host_sum += squared;
    host_max = std::max(host_max, squared);
  }

  Sample sample(kSource, "", CL_QUEUE_PROFILING_ENABLE);
  TimedKernel square{sample, "square"};
  TimedKernel reduce_sum{sample, "reduce_sum"};
  TimedKernel reduce_max{sample, "reduce_max"};
  cl_mem squares = sample.upload(std::vector<cl_ulong>(count));
  Sample::set_arguments(square.kernel, sample.upload(values), squares);
  square.launch({count}, {});
  const cl_ulong sum = reduce(reduce_sum, squares, count);
  const cl_ulong max = reduce(reduce_max, squares, count);

  const bool right = sum == host_sum && max == host_max;
  std::printf("reduction: %zu squares, sum %lu, largest %lu, %s\n", count, sum, max,
              right ? "right" : "WRONG");
  for (const TimedKernel* timed : {&square, &reduce_sum, &reduce_max})
    std::printf("  %-10s  launches %d  device_ns %lu\n", timed->name, timed->launches, timed->device_ns);
  return right ? EXIT_SUCCESS : EXIT_FAILURE;
}
