// Opens ICD loaders one after another, and launches one kernel through each.
//
//   loaders STEP...    where a step is a library, "close" for the last one, or "probe" to make the next only
//                      list its devices
#include <CL/cl.h>
#include <dlfcn.h>

#include <cstdio>
#include <string_view>
#include <utility>

namespace {

void* loader = nullptr;

#define LOADERS(function) reinterpret_cast<decltype(&(function))>(dlsym(loader, #function))

bool launch_on(cl_device_id device, int start) {
  const char* source = "kernel void add(global int* word) { *word += 5; }";
  cl_context context = LOADERS(clCreateContext)(nullptr, 1, &device, nullptr, nullptr, nullptr);
  cl_command_queue queue = LOADERS(clCreateCommandQueue)(context, device, 0, nullptr);
  cl_program program = LOADERS(clCreateProgramWithSource)(context, 1, &source, nullptr, nullptr);
  LOADERS(clBuildProgram)(program, 0, nullptr, "", nullptr, nullptr);
  cl_kernel kernel = LOADERS(clCreateKernel)(program, "add", nullptr);
  int word = start;
  cl_mem buffer = LOADERS(clCreateBuffer)(context, CL_MEM_COPY_HOST_PTR, sizeof word, &word, nullptr);
  LOADERS(clSetKernelArg)(kernel, 0, sizeof buffer, &buffer);
  LOADERS(clEnqueueTask)(queue, kernel, 0, nullptr, nullptr);
  LOADERS(clEnqueueReadBuffer)(queue, buffer, CL_TRUE, 0, sizeof word, &word, 0, nullptr, nullptr);
  LOADERS(clFinish)(queue);
  LOADERS(clReleaseCommandQueue)(queue);
  LOADERS(clReleaseContext)(context);
  return word == start + 5;
}

}  // namespace

int main(int argc, char** argv) {
  bool only_probes = false;
  for (int step = 1; step < argc; ++step) {
    const std::string_view word = argv[step];
    if (word == "close") dlclose(loader);
    only_probes |= word == "probe";
    if (word == "close" || word == "probe") continue;
    cl_platform_id platform = nullptr;
    cl_device_id device = nullptr;
    loader = dlopen(argv[step], RTLD_NOW);
    if (loader == nullptr || LOADERS(clGetPlatformIDs)(1, &platform, nullptr) != CL_SUCCESS) return 1;
    LOADERS(clGetDeviceIDs)(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr);
    if (!std::exchange(only_probes, false) && !launch_on(device, step)) return 1;
  }
  std::puts("right");
}
