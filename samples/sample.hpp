// The OpenCL boilerplate that the samples share. They know nothing of clcapture.
#pragma once

#include <CL/cl.h>

#include <cstdio>
#include <cstdlib>
#include <vector>

inline void check(cl_int status, const char* what) {
  if (status == CL_SUCCESS) return;
  std::fprintf(stderr, "%s failed with OpenCL error %d\n", what, status);
  std::exit(EXIT_FAILURE);
}

// The only command-line argument, which may be left out.
inline size_t size_argument(int argc, char** argv, size_t usual, size_t largest) {
  if (argc == 1) return usual;
  char* end = nullptr;
  const size_t size = std::strtoul(argv[1], &end, 10);
  if (argc == 2 && *end == '\0' && size >= 1 && size <= largest) return size;
  std::fprintf(stderr, "usage: %s [SIZE]   from 1 to %zu; %zu if left out\n", argv[0], largest, usual);
  std::exit(2);
}

inline size_t round_up(size_t size, size_t multiple) { return (size + multiple - 1) / multiple * multiple; }

// An argument that gives each work-group this much local memory.
struct LocalBytes {
  size_t size;
};

// A context, a queue and one program on the first device. Releases what it created.
class Sample {
 public:
  Sample(const char* source, const char* options, cl_command_queue_properties queue_properties = 0) {
    cl_int status = CL_SUCCESS;
    context_ = clCreateContext(nullptr, 1, &device_, nullptr, nullptr, &status);
    check(status, "clCreateContext");
    queue_ = clCreateCommandQueue(context_, device_, queue_properties, &status);
    check(status, "clCreateCommandQueue");
    program_ = clCreateProgramWithSource(context_, 1, &source, nullptr, &status);
    check(status, "clCreateProgramWithSource");
    status = clBuildProgram(program_, 1, &device_, options, nullptr, nullptr);
    if (status != CL_SUCCESS) print_build_log();
    check(status, "clBuildProgram");
  }
  Sample(const Sample&) = delete;
  Sample& operator=(const Sample&) = delete;

  ~Sample() {
    for (cl_kernel kernel : kernels_) clReleaseKernel(kernel);
    for (cl_mem buffer : buffers_) clReleaseMemObject(buffer);
    clReleaseProgram(program_);
    clReleaseCommandQueue(queue_);
    clReleaseContext(context_);
  }

  cl_kernel kernel(const char* name) {
    cl_int status = CL_SUCCESS;
    kernels_.push_back(clCreateKernel(program_, name, &status));
    check(status, "clCreateKernel");
    return kernels_.back();
  }

  template <class T>
  cl_mem upload(std::vector<T> values) {
    cl_int status = CL_SUCCESS;
    buffers_.push_back(
        clCreateBuffer(context_, CL_MEM_COPY_HOST_PTR, values.size() * sizeof(T), values.data(), &status));
    check(status, "clCreateBuffer");
    return buffers_.back();
  }

  template <class T>
  void overwrite(cl_mem buffer, const std::vector<T>& values) {
    check(clEnqueueWriteBuffer(queue_, buffer, CL_TRUE, 0, values.size() * sizeof(T), values.data(), 0,
                               nullptr, nullptr),
          "clEnqueueWriteBuffer");
  }

  template <class T>
  std::vector<T> download(cl_mem buffer, size_t count) {
    std::vector<T> values(count);
    check(clEnqueueReadBuffer(queue_, buffer, CL_TRUE, 0, count * sizeof(T), values.data(), 0, nullptr,
                              nullptr),
          "clEnqueueReadBuffer");
    return values;
  }

  template <class... Arguments>
  static void set_arguments(cl_kernel kernel, const Arguments&... arguments) {
    cl_uint index = 0;
    (check(set_argument(kernel, index++, arguments), "clSetKernelArg"), ...);
  }

  // An empty `local` leaves the work-group size to the driver.
  void launch(cl_kernel kernel, const std::vector<size_t>& global, const std::vector<size_t>& local = {},
              cl_event* event = nullptr) {
    check(clEnqueueNDRangeKernel(queue_, kernel, global.size(), nullptr, global.data(),
                                 local.empty() ? nullptr : local.data(), 0, nullptr, event),
          "clEnqueueNDRangeKernel");
  }

 private:
  static cl_device_id first_device() {
    cl_uint count = 0;
    clGetPlatformIDs(0, nullptr, &count);
    std::vector<cl_platform_id> platforms(count);
    clGetPlatformIDs(count, platforms.data(), nullptr);
    for (cl_platform_id platform : platforms) {
      cl_device_id device = nullptr;
      if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr) == CL_SUCCESS) return device;
    }
    std::fputs("there is no OpenCL device; install a driver, such as pocl-opencl-icd\n", stderr);
    std::exit(EXIT_FAILURE);
  }

  template <class T>
  static cl_int set_argument(cl_kernel kernel, cl_uint index, const T& value) {
    return clSetKernelArg(kernel, index, sizeof value, &value);
  }
  static cl_int set_argument(cl_kernel kernel, cl_uint index, const LocalBytes& local) {
    return clSetKernelArg(kernel, index, local.size, nullptr);
  }

  void print_build_log() {
    size_t size = 0;
    clGetProgramBuildInfo(program_, device_, CL_PROGRAM_BUILD_LOG, 0, nullptr, &size);
    std::vector<char> log(size + 1);
    clGetProgramBuildInfo(program_, device_, CL_PROGRAM_BUILD_LOG, size, log.data(), nullptr);
    std::fputs(log.data(), stderr);
  }

  cl_device_id device_ = first_device();
  cl_context context_ = nullptr;
  cl_command_queue queue_ = nullptr;
  cl_program program_ = nullptr;
  std::vector<cl_kernel> kernels_;
  std::vector<cl_mem> buffers_;
};
