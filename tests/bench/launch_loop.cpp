// Launches a trivial kernel in a loop on each of several threads, and never waits until the end.
// Prints the seconds that one thread took.
//
//   launch_loop THREADS LAUNCHES_EACH [MICROSECONDS]
//
// With the last, the threads first launch in step, and the process is killed that much processor time later.
#include <CL/cl.h>

#include <barrier>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <ctime>
#include <latch>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

namespace {

// Enough for the layer to open its lanes, which on a busy machine may otherwise take a million launches.
constexpr cl_uint kLaunchesInStep = 150;

void die_after(long microseconds) {
  sigevent event{.sigev_signo = SIGKILL, .sigev_notify = SIGEV_SIGNAL};
  const itimerspec delay{.it_value = {microseconds / 1'000'000, microseconds % 1'000'000 * 1000}};
  timer_t timer = nullptr;
  if (timer_create(CLOCK_PROCESS_CPUTIME_ID, &event, &timer) != 0 ||
      timer_settime(timer, 0, &delay, nullptr) != 0)
    std::abort();
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 3 && argc != 4) return 2;
  const int thread_count = std::stoi(argv[1]);
  const cl_uint launches = std::stoul(argv[2]);
  const long lifetime = argc == 4 ? std::stol(argv[3]) : 0;

  cl_platform_id platform = nullptr;
  cl_device_id device = nullptr;
  if (clGetPlatformIDs(1, &platform, nullptr) != CL_SUCCESS) return 1;
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr);
  cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  const char* source = "kernel void idle(global uint* a, uint step) { a[0] = step; }";
  cl_program program = clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
  if (clBuildProgram(program, 1, &device, "", nullptr, nullptr) != CL_SUCCESS) return 1;

  std::latch ready(thread_count + 1);
  std::barrier step(thread_count);
  std::once_flag doomed;
  const auto launch_all = [&] {
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, nullptr);
    cl_kernel kernel = clCreateKernel(program, "idle", nullptr);
    cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, sizeof(cl_uint), nullptr, nullptr);
    const size_t one = 1;
    ready.arrive_and_wait();
    for (cl_uint i = 0; i < launches; ++i) {
      clSetKernelArg(kernel, 0, sizeof buffer, &buffer);
      clSetKernelArg(kernel, 1, sizeof i, &i);
      if (clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &one, nullptr, 0, nullptr, nullptr) != CL_SUCCESS)
        std::abort();
      if (lifetime == 0 || i > kLaunchesInStep) continue;
      step.arrive_and_wait();
      if (i == kLaunchesInStep) std::call_once(doomed, die_after, lifetime);
    }
    clFinish(queue);
  };
  std::vector<std::jthread> threads(thread_count);
  for (std::jthread& thread : threads) thread = std::jthread(launch_all);
  ready.arrive_and_wait();
  const auto start = std::chrono::steady_clock::now();
  threads.clear();
  std::printf("loop_s=%.6f\n",
              std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
} catch (const std::exception&) {
  return 2;
}
