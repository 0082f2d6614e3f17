// Fills one large buffer with a kernel, every word differently, and checks its last word.
//
//   one_allocation MIB
#include <CL/cl.h>

#include <cstdio>
#include <cstdlib>

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  const size_t words = (std::strtoull(argv[1], nullptr, 10) << 20) / sizeof(cl_ulong);
  constexpr cl_ulong kMultiplier = 0x9e3779b97f4a7c15;
  const char* source =
      "kernel void fill(global ulong* a, ulong m) { a[get_global_id(0)] = get_global_id(0) * m; }";

  cl_platform_id platform = nullptr;
  cl_device_id device = nullptr;
  if (clGetPlatformIDs(1, &platform, nullptr) != CL_SUCCESS) return 1;
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr);
  cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, nullptr);
  cl_program program = clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
  clBuildProgram(program, 1, &device, "", nullptr, nullptr);
  cl_kernel kernel = clCreateKernel(program, "fill", nullptr);
  cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, words * sizeof(cl_ulong), nullptr, nullptr);
  clSetKernelArg(kernel, 0, sizeof buffer, &buffer);
  clSetKernelArg(kernel, 1, sizeof kMultiplier, &kMultiplier);
  clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &words, nullptr, 0, nullptr, nullptr);
  cl_ulong last = 0;
  clEnqueueReadBuffer(queue, buffer, CL_TRUE, (words - 1) * sizeof last, sizeof last, &last, 0, nullptr,
                      nullptr);
  const bool is_right = last == (words - 1) * kMultiplier;
  std::puts(is_right ? "right" : "wrong");
  return is_right ? 0 : 1;
}
