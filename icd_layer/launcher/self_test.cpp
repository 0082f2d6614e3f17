#include "icd_layer/launcher/self_test.hpp"

#include <dlfcn.h>

#include "common/base/text.hpp"
#include "icd_layer/core/driver.hpp"
#include "icd_layer/launcher/commands.hpp"
#include "icd_layer/launcher/find_loader.hpp"

namespace clc::launcher {
namespace {

// Looked up at run time, so that the launcher starts on a machine with no loader.
#define CLC_LOADER(function) reinterpret_cast<decltype(&(function))>(dlsym(RTLD_DEFAULT, #function))

// The process ends right after, so nothing is released.
void square_on(cl_device_id device) {
  using layer::check;
  const char* source = "kernel void square(global int* a) { a[get_global_id(0)] *= a[get_global_id(0)]; }";
  std::array values = kSelfTestInput;
  const size_t count = values.size();
  cl_int status = CL_SUCCESS;
  cl_context context = CLC_LOADER(clCreateContext)(nullptr, 1, &device, nullptr, nullptr, &status);
  check(status, "clCreateContext");
  cl_command_queue queue = CLC_LOADER(clCreateCommandQueue)(context, device, 0, &status);
  check(status, "clCreateCommandQueue");
  cl_program program = CLC_LOADER(clCreateProgramWithSource)(context, 1, &source, nullptr, &status);
  check(CLC_LOADER(clBuildProgram)(program, 1, &device, "", nullptr, nullptr), "clBuildProgram");
  cl_kernel kernel = CLC_LOADER(clCreateKernel)(program, "square", &status);
  cl_mem buffer =
      CLC_LOADER(clCreateBuffer)(context, CL_MEM_COPY_HOST_PTR, sizeof values, values.data(), &status);
  check(CLC_LOADER(clSetKernelArg)(kernel, 0, sizeof buffer, &buffer), "clSetKernelArg");
  check(CLC_LOADER(clEnqueueNDRangeKernel)(queue, kernel, 1, nullptr, &count, nullptr, 0, nullptr, nullptr),
        "the launch");
  check(CLC_LOADER(clEnqueueReadBuffer)(queue, buffer, CL_TRUE, 0, sizeof values, values.data(), 0, nullptr,
                                        nullptr),
        "the read");
  if (values != kSelfTestOutput) fail("the result is wrong");
}

}  // namespace

int self_test_command() {
  if (dlopen(find_loader({}).c_str(), RTLD_LAZY | RTLD_GLOBAL) == nullptr) fail("{}", dlerror());
  constexpr cl_uint kMost = 64;
  std::array<cl_platform_id, kMost> platforms{};
  cl_uint platform_count = 0;
  CLC_LOADER(clGetPlatformIDs)(kMost, platforms.data(), &platform_count);
  for (cl_platform_id platform : std::span(platforms).first(std::min(platform_count, kMost))) {
    std::array<cl_device_id, kMost> devices{};
    cl_uint count = 0;
    CLC_LOADER(clGetDeviceIDs)(platform, CL_DEVICE_TYPE_ALL, kMost, devices.data(), &count);
    for (cl_device_id device : std::span(devices).first(std::min(count, kMost))) {
      const std::string name =
          fmt::format("{} ({})", query_text(CLC_LOADER(clGetDeviceInfo), device, CL_DEVICE_NAME),
                      query_text(CLC_LOADER(clGetPlatformInfo), platform, CL_PLATFORM_NAME));
      try {
        square_on(device);
        fmt::print("{}{}\n", kSelfTestPassed, printable(name));
      } catch (const Error& error) {
        fmt::print("{}: {}\n", printable(name), error.what());
      }
    }
  }
  return 0;
}

}  // namespace clc::launcher
