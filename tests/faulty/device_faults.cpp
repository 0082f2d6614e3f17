#include "tests/faulty/device_faults.hpp"

#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <unistd.h>

#include <cstdlib>

#include "tests/wrapped_driver/wrapped_driver.hpp"

namespace wrapped_driver {
namespace {

cl_mem first_argument = nullptr;
cl_int fault_word = 0;

template <auto call>
void fail_once_faulted() {
  table->*call = [](auto... arguments) {
    return fault_word != 0 ? CL_OUT_OF_RESOURCES : (real.*call)(arguments...);
  };
}

void fault_on_first_word() {
  table->clSetKernelArg = [](cl_kernel kernel, cl_uint index, size_t size, const void* value) {
    if (index == 0) first_argument = *static_cast<const cl_mem*>(value);
    return real.clSetKernelArg(kernel, index, size, value);
  };
  table->clEnqueueNDRangeKernel = [](cl_command_queue queue, auto... rest) {
    if (fault_word != 0) return CL_OUT_OF_RESOURCES;
    const cl_int status = real.clEnqueueNDRangeKernel(queue, rest...);
    real.clEnqueueReadBuffer(queue, first_argument, CL_TRUE, 0, sizeof fault_word, &fault_word, 0, nullptr,
                             nullptr);
    return status;
  };
  fail_once_faulted<&cl_icd_dispatch::clEnqueueReadBuffer>();
  fail_once_faulted<&cl_icd_dispatch::clEnqueueWriteBuffer>();
}

void refuse_for_memory() {
  table->clEnqueueNDRangeKernel = [](auto...) { return CL_MEM_OBJECT_ALLOCATION_FAILURE; };
  table->clGetKernelWorkGroupInfo = [](cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info name,
                                       size_t room, void* value, size_t* size) {
    const cl_int status = real.clGetKernelWorkGroupInfo(kernel, device, name, room, value, size);
    if (name == CL_KERNEL_WORK_GROUP_SIZE && value != nullptr) *static_cast<size_t*>(value) = 16;
    return status;
  };
}

// A parent cannot wait for a dead child while another process traces it.
cl_int never_finish(cl_command_queue queue) {
  constexpr int kMostTenths = 1200;
  real.clFinish(queue);
  const char* const hold = std::getenv("FAULTY_HOLD");
  const pid_t held = getpid();
  prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
  if (hold != nullptr && fork() == 0) {
    for (int descriptor = 0; descriptor < 256; ++descriptor) close(descriptor);
    if (ptrace(PTRACE_SEIZE, held, nullptr, nullptr) != 0) unlink(hold);
    for (int tenth = 0; tenth < kMostTenths && access(hold, F_OK) == 0; ++tenth) usleep(100000);
    _exit(0);
  }
  while (true) pause();
}

}  // namespace

void add_device_fault(std::string_view name) {
  if (name == "fault" || name == "late_fault") fault_on_first_word();
  if (name == "fault") fail_once_faulted<&cl_icd_dispatch::clFinish>();
  if (name == "no_memory") refuse_for_memory();
  if (name == "stuck") table->clFinish = never_finish;
}

}  // namespace wrapped_driver
