// Kernels that wait for the host or for each other, so that any wait of the layer's for them would never end;
// and scenes for the chosen habits of tests/gpu_like. Each checks its own results.
//
//   partners SCENE [COUNT]
#include <CL/cl_ext.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <chrono>
#include <cstdio>
#include <functional>
#include <thread>

#include "tests/apps/support/session.hpp"

namespace {

constexpr const char* kSource = R"(
kernel void await_word(volatile global uint* words, uint value) {
  while (words[0] != value) {}
  words[1] = value;
}
kernel void set_word(volatile global uint* words, uint value) { words[0] = value; }
kernel void count(global uint* words, uint steps) {
  for (volatile uint step = 0; step < steps; ++step) {}
  words[0] += 1;
})";

struct Stage : Session {
  using Session::Session;

  cl_mem zeros() const {
    Words words(kBlock);
    return clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, kBlock * sizeof(cl_uint), words.data(), Checked());
  }
  cl_uint word_of(cl_mem memory, size_t index) const {
    cl_uint word = 0;
    check(clEnqueueReadBuffer(queue, memory, CL_TRUE, index * sizeof word, sizeof word, &word, 0, nullptr,
                              nullptr));
    return word;
  }
  cl_kernel prepared(const char* name, cl_mem memory, cl_uint value) const {
    cl_kernel kernel = kernel_of(built, name);
    set_arguments(kernel, memory, value);
    return kernel;
  }
  void start(const char* name, cl_mem memory, cl_uint value, const How& how = {}) const {
    launch(prepared(name, memory, value), {1}, how);
    check(clFlush(how.queue != nullptr ? how.queue : queue));
  }
  // A launch with nothing unusual about it.
  void count_once() const {
    cl_mem memory = zeros();
    start("count", memory, 0);
    require(word_of(memory, 0) == 1);
  }

  cl_program built = build(program(kSource));
};

// Memory that CPU drivers share with the host. The flags keep tests/gpu_like from mirroring it.
struct HostFlag {
  explicit HostFlag(const Stage& cl)
      : memory(clCreateBuffer(cl.context, CL_MEM_USE_HOST_PTR | CL_MEM_HOST_READ_ONLY, sizeof words,
                              words.data(), Checked())) {}

  alignas(4096) std::array<std::atomic<cl_uint>, kBlock> words{};
  cl_mem memory;
};

void pause_for(int milliseconds) { std::this_thread::sleep_for(std::chrono::milliseconds(milliseconds)); }

void poll_host(unsigned rounds) {
  const Stage cl;
  HostFlag flag(cl);
  for (cl_uint round = 1; round <= rounds; ++round) {
    cl_event done = nullptr;
    cl.start("await_word", flag.memory, round, {.event = &done});
    flag.words[0] = round;
    check(clWaitForEvents(1, &done));
    require(flag.words[1] == round);
  }
  cl.count_once();
}

// While the kernel polls, a launch that it has no part in is enqueued behind it.
void poll_host_with_backlog(unsigned /*count*/) {
  const Stage cl;
  HostFlag flag(cl);
  cl_mem memory = cl.zeros();
  for (int i = 0; i < 3; ++i) cl.start(i == 1 ? "await_word" : "count", i == 1 ? flag.memory : memory, 1);
  flag.words[0] = 1;
  require(cl.word_of(memory, 0) == 2);
}

// Every one of the driver's threads polls, and then the application uses memory for the first time.
void fill_device(unsigned /*count*/) {
  const Stage cl;
  HostFlag flag(cl);
  cl_mem memory = cl.zeros();
  const size_t global = 64;
  const size_t local = 1;
  check(clEnqueueNDRangeKernel(cl.queue, cl.prepared("await_word", flag.memory, 1), 1, nullptr, &global,
                               &local, 0, nullptr, nullptr));
  check(clFlush(cl.queue));
  cl.start("count", memory, 0);
  flag.words[0] = 1;
  require(cl.word_of(memory, 0) == 1);
}

template <bool kOnTwoThreads>
void side_by_side(unsigned rounds) {
  const Stage cl;
  cl_command_queue other = cl.new_queue();
  cl_mem memory = cl.zeros();
  for (cl_uint round = 1; round <= rounds; ++round) {
    const auto set = [&] {
      if (kOnTwoThreads) pause_for(20);
      cl.start("set_word", memory, round, {.queue = other});
      check(clFinish(other));
    };
    std::jthread setter = kOnTwoThreads ? std::jthread(set) : std::jthread();
    cl.start("await_word", memory, round);
    kOnTwoThreads ? setter.join() : set();
    require(cl.word_of(memory, 1) == round);
  }
  cl.count_once();
}

// The host answers through a transfer.
void written_to(unsigned /*count*/) {
  const Stage cl;
  cl_mem memory = cl.zeros();
  cl.start("await_word", memory, 1);
  const cl_uint one = 1;
  check(clEnqueueWriteBuffer(cl.new_queue(), memory, CL_TRUE, 0, sizeof one, &one, 0, nullptr, nullptr));
  require(cl.word_of(memory, 1) == 1);
  cl.count_once();
}

void in_command_buffer(unsigned /*count*/) {
  const Stage cl;
  cl.need_extension("cl_khr_command_buffer");
  cl_command_queue queue = cl.new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  cl_mem memory = cl.zeros();
  cl_command_buffer_khr buffer =
      cl.extension<clCreateCommandBufferKHR_fn>("clCreateCommandBufferKHR")(1, &queue, nullptr, Checked());
  const size_t one = 1;
  const auto record = [&](const char* name, const std::vector<cl_sync_point_khr>& after) {
    cl_sync_point_khr own = 0;
    check(cl.extension<clCommandNDRangeKernelKHR_fn>("clCommandNDRangeKernelKHR")(
        buffer, nullptr, nullptr, cl.prepared(name, memory, 5), 1, nullptr, &one, &one, after.size(),
        after.empty() ? nullptr : after.data(), &own, nullptr));
    return own;
  };
  const cl_sync_point_khr awaited = record("await_word", {});
  record("set_word", {});
  record("count", {awaited});
  check(cl.extension<clFinalizeCommandBufferKHR_fn>("clFinalizeCommandBufferKHR")(buffer));
  cl_event done = nullptr;
  check(cl.extension<clEnqueueCommandBufferKHR_fn>("clEnqueueCommandBufferKHR")(0, nullptr, buffer, 0,
                                                                                nullptr, &done));
  check(clWaitForEvents(1, &done));
  std::fprintf(stderr, "type %x\n", info<cl_command_type>(clGetEventInfo, done, CL_EVENT_COMMAND_TYPE));
  require(cl.word_of(memory, 0) == 6 && cl.word_of(memory, 1) == 5);
}

// Kernels that wait for nothing, each on the one before's result.
void merely_long(unsigned launches) {
  const Stage cl;
  cl_mem memory = cl.zeros();
  cl_event done = nullptr;
  for (unsigned i = 0; i < launches; ++i) cl.start("count", memory, 30'000'000, {.event = &done});
  require(info<cl_command_type>(clGetEventInfo, done, CL_EVENT_COMMAND_TYPE) == CL_COMMAND_NDRANGE_KERNEL);
  require(cl.word_of(memory, 0) == launches);
}

void killed_while_hung(unsigned launches) {
  const Stage cl;
  cl_mem memory = cl.zeros();
  cl.start("await_word", memory, 1);
  for (unsigned i = 0; i < launches; ++i) cl.start("count", memory, 0);
  _exit(3);
}

// Launches that have ended stand ahead of one that polls, and the application enqueues on, and waits for one
// of the first. It then ends as a failed assertion would have it.
void ended_ahead_of_polling(unsigned launches) {
  const Stage cl;
  HostFlag flag(cl);
  cl_mem memory = cl.zeros();
  cl_event early = nullptr;
  cl_event marker = nullptr;
  cl.start("count", memory, 0, {.event = &early});
  cl.start("count", memory, 0);
  check(clEnqueueMarkerWithWaitList(cl.queue, 0, nullptr, &marker));
  cl.start("await_word", flag.memory, 1);
  pause_for(200);
  for (unsigned i = 0; i < launches; ++i) cl.start("count", memory, 0);
  check(clWaitForEvents(1, &early));
  check(clWaitForEvents(1, &marker));
  check(clFinish(cl.new_queue()));
  flag.words[0] = 1;
  require(cl.word_of(memory, 0) == 2 + launches);
  std::puts("right");
  std::fflush(stdout);
  _exit(0);
}

// A second launch, on another queue, waits for the first.
void release_busy_queue(unsigned /*count*/) {
  const Stage cl;
  cl_mem memory = cl.zeros();
  cl_command_queue other = cl.new_queue();
  cl_event done = nullptr;
  cl.start("count", memory, 30'000'000, {.queue = other, .event = &done});
  check(clReleaseCommandQueue(other));
  std::fputs("released\n", stderr);
  cl.start("count", memory, 0, {.after = {done}});
  require(cl.word_of(memory, 0) == 2);
}

// One batch of COUNT, and then one of a single launch.
void batches(unsigned launches) {
  const Stage cl;
  cl_mem memory = cl.zeros();
  for (const unsigned size : {launches, 1U}) {
    for (unsigned i = 0; i < size; ++i) cl.start("count", memory, 1000);
    check(clFinish(cl.queue));
  }
}

// The application never waits: it only asks.
void ask_only(unsigned /*count*/) {
  Session cl;
  const View data = cl.buffer();
  cl_event gate = cl.user_event();
  cl_event done = nullptr;
  cl.enqueue_stir(data, data, {.after = {gate}, .event = &done});
  require(info<cl_int>(clGetEventInfo, done, CL_EVENT_COMMAND_EXECUTION_STATUS) > CL_COMPLETE);
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  check(clFlush(cl.queue));
  while (info<cl_int>(clGetEventInfo, done, CL_EVENT_COMMAND_EXECUTION_STATUS) > CL_COMPLETE) pause_for(1);
}

// Prints what new memory holds: when a kernel, a read and a write to a part are the first to use it.
void second_device_only(unsigned /*count*/) {
  const std::vector<cl_device_id> devices = devices_of(all_platforms()[0]);
  need(devices.size() > 1, "a second device");
  Stage cl(devices);
  cl.queue = clCreateCommandQueue(cl.context, devices[1], 0, Checked());
  std::array<cl_mem, 4> fresh{};
  for (cl_mem& memory : fresh)
    memory = clCreateBuffer(cl.context, 0, 2 * kBlock * sizeof(cl_uint), nullptr, Checked());
  cl.start("count", fresh[0], 0);
  const cl_buffer_region half{0, kBlock * sizeof(cl_uint)};
  cl_mem part = clCreateSubBuffer(fresh[2], 0, CL_BUFFER_CREATE_TYPE_REGION, &half, Checked());
  const cl_uint seven = 7;
  check(clEnqueueWriteBuffer(cl.queue, part, CL_TRUE, 0, sizeof seven, &seven, 0, nullptr, nullptr));
  std::printf("%x %x %x %x\n", cl.word_of(fresh[0], 0), cl.word_of(fresh[1], 0), cl.word_of(fresh[2], 0),
              cl.word_of(fresh[2], kBlock));
}

}  // namespace

int main(int argc, char** argv) try {
  const std::map<std::string, std::function<void(unsigned)>> scenes{
      {"poll_host", poll_host},
      {"poll_host_with_backlog", poll_host_with_backlog},
      {"fill_device", fill_device},
      {"two_queues", side_by_side<false>},
      {"two_threads", side_by_side<true>},
      {"written_to", written_to},
      {"in_command_buffer", in_command_buffer},
      {"merely_long", merely_long},
      {"killed_while_hung", killed_while_hung},
      {"ended_ahead_of_polling", ended_ahead_of_polling},
      {"release_busy_queue", release_busy_queue},
      {"batches", batches},
      {"ask_only", ask_only},
      {"second_device_only", second_device_only},
  };
  require(argc > 1);
  scenes.at(argv[1])(argc > 2 ? std::stoul(argv[2]) : 1);
  std::puts("right");
} catch (const std::exception&) {
  return 2;
}
