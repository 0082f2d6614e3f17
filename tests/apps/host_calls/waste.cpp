// The mended form of each does as much, and needs it.
#include "tests/apps/host_calls/scene.hpp"

namespace {

constexpr size_t kLargeWords = 1 << 20;

void rebuilds(Scene& cl) {
  for (int step = 0; step < 4; ++step) {
    cl_program program = cl.program("kernel void again() {}");
    const std::string options = "-DSTEP=" + std::to_string(cl.pick(0, step));
    // expect rebuild
    check(clBuildProgram(program, 0, nullptr, options.c_str(), nullptr, nullptr));
    kernel_of(program, "again");
  }
}

void waits(Scene& cl) {
  cl_mem field = cl.zeros();
  for (int step = 0; step < 4000; ++step) {
    check(clReleaseEvent(cl.store(cl.queue, field)));
    // expect needless_wait
    check(clFinish(cl.queue));
    if (!cl.is_faulty) check(clReleaseEvent(cl.read(cl.queue, field, cl.words.data(), CL_TRUE)));
  }
  cl.read(cl.queue, field, cl.words.data(), CL_TRUE);
}

void uploads(Scene& cl) {
  cl_mem field = cl.zeros(0, kLargeWords);
  const Words table(kLargeWords, 3);
  for (int step = 0; step < 200; ++step) {
    // expect repeated_upload
    cl.write(cl.queue, field, table.data(), CL_TRUE, 4 * kLargeWords);
    cl.is_faulty ? cl.total(cl.queue, field) : cl.store(cl.queue, field);
  }
}

void allocations(Scene& cl) {
  for (int step = 0; step < 60; ++step) {
    // expect reallocation
    cl_mem field = cl.zeros(0, kLargeWords + cl.pick(0, step));
    cl.read(cl.queue, field, cl.words.data(), CL_TRUE);
    check(clReleaseMemObject(field));
  }
}

}  // namespace

Cases waste_cases() {
  return {{"waste.rebuilds", rebuilds},
          {"waste.waits", waits},
          {"waste.uploads", uploads},
          {"waste.allocations", allocations}};
}
