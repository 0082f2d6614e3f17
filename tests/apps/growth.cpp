// Work whose cost under capture could grow faster than the work. Each shape checks its own results.
//
//   growth SHAPE COUNT [SIZE]
#include <CL/cl_ext.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <functional>

#include "tests/apps/support/session.hpp"

namespace {

constexpr size_t kItems = 64;
constexpr size_t kMiBWords = (1 << 20) / sizeof(cl_uint);
constexpr const char* kCountSource =
    "kernel void count(global uint* a, uint at) { a[at + get_global_id(0)] += 1; }";

struct Work : Session {
  size_t count = 0;
  size_t size = 0;
  cl_kernel counter = kernel(kCountSource, "count");
  View counts = buffer(kItems);

  Work() { set_arguments(counter, counts, cl_uint{0}); }

  void count_once(const How& how = {}) const {
    launch(counter, {kItems}, how);
    for (cl_uint& word : counts.model) ++word;
  }
};

void wait_and_release(cl_event event) {
  check(clWaitForEvents(1, &event));
  check(clReleaseEvent(event));
}

// COUNT commands wait on one queue, and are let go one by one.
void pending(Work& work) {
  cl_command_queue queue = work.new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  std::vector<std::pair<cl_event, cl_event>> commands(work.count);
  for (auto& [start, end] : commands)
    work.count_once({.queue = queue, .after = {start = work.user_event()}, .event = &end});
  for (const auto& [start, end] : commands) {
    check(clSetUserEventStatus(start, CL_COMPLETE));
    wait_and_release(end);
    check(clReleaseEvent(start));
  }
}

// COUNT commands wait, and end together. The process then ends as a failed assertion would have it.
void abrupt(Work& work) {
  cl_command_queue queue = work.new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  cl_event start = work.user_event();
  std::vector<cl_event> ends(work.count);
  for (cl_event& end : ends) {
    set_argument(work.counter, 0, work.buffer(kItems));
    work.launch(work.counter, {kItems}, {.queue = queue, .after = {start}, .event = &end});
  }
  cl_event unrelated = nullptr;
  check(clEnqueueMarkerWithWaitList(work.queue, 0, nullptr, &unrelated));
  wait_and_release(unrelated);
  check(clSetUserEventStatus(start, CL_COMPLETE));
  check(clWaitForEvents(ends.size(), ends.data()));
  std::_Exit(0);
}

// A released queue, reached through its event, is as it was made.
void released(Work& work) {
  const std::vector<cl_queue_properties> asked{CL_QUEUE_PROPERTIES, 0, 0};
  std::vector<cl_command_queue> queues(work.count);
  std::vector<cl_event> ends;
  for (auto& queue : queues)
    queue = clCreateCommandQueueWithProperties(work.context, work.device, asked.data(), Checked());
  for (cl_command_queue queue : queues) {
    work.count_once({.queue = queue, .event = &ends.emplace_back()});
    check(clReleaseCommandQueue(queue));
    check(clWaitForEvents(1, &ends.back()));
  }
  for (cl_event end : ends) {
    auto* const queue = info<cl_command_queue>(clGetEventInfo, end, CL_EVENT_COMMAND_QUEUE);
    require(info_list<cl_queue_properties>(clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES_ARRAY) == asked);
  }
}

// Each of COUNT queues gets one launch.
void use_queues(Work& work, bool drops) {
  for (size_t index = 0; index < work.count; ++index) {
    cl_event end = nullptr;
    cl_command_queue queue = work.new_queue();
    work.count_once({.queue = queue, .event = &end});
    if (drops) check(clReleaseCommandQueue(queue));
    wait_and_release(end);
  }
}

// COUNT launches each change 4 KiB of a pool of SIZE MiB. The host changes a word too, now and then.
void pool(Work& work) {
  constexpr cl_mem_flags kUnrestrictedSize = 1 << 23;
  constexpr size_t kTouched = 1024;
  Words model(work.size * kMiBWords);
  const size_t bytes = model.size() * sizeof(cl_uint);
  cl_mem memory = clCreateBuffer(work.context, CL_MEM_COPY_HOST_PTR, bytes, model.data(), nullptr);
  if (memory == nullptr)
    memory = clCreateBuffer(work.context, CL_MEM_COPY_HOST_PTR | kUnrestrictedSize, bytes, model.data(),
                            Checked());
  for (size_t index = 0; index < work.count; ++index) {
    const size_t at = index * 5 * kTouched % model.size();
    if (index % 16 == 7) {
      cl_uint& word = model[model.size() - 1 - at] = index;
      check(clEnqueueWriteBuffer(work.queue, memory, CL_TRUE, bytes - (at + 1) * sizeof word, sizeof word,
                                 &word, 0, nullptr, nullptr));
    }
    set_arguments(work.counter, memory, static_cast<cl_uint>(at));
    work.launch(work.counter, {kTouched});
    for (cl_uint& word : std::span(model).subspan(at, kTouched)) ++word;
  }
  Words first(kTouched);
  check(clEnqueueReadBuffer(work.queue, memory, CL_TRUE, 0, kTouched * sizeof(cl_uint), first.data(), 0,
                            nullptr, nullptr));
  require(std::ranges::equal(first, std::span(model).first(kTouched)));
}

// `launches` kernels, each of which may reach all of the allocations, as those of SYCL may.
void reach_usm(Work& work, size_t allocations, size_t words, size_t launches) {
  const auto allocate = work.extension<clSharedMemAllocINTEL_fn>("clSharedMemAllocINTEL");
  const auto set_pointer = work.extension<clSetKernelArgMemPointerINTEL_fn>("clSetKernelArgMemPointerINTEL");
  const auto shared = [&](size_t bytes) {
    return allocate(work.context, work.device, nullptr, bytes, 0, Checked());
  };
  auto* const table = static_cast<cl_uint**>(shared(allocations * sizeof(void*)));
  for (size_t index = 0; index < allocations; ++index) {
    table[index] = static_cast<cl_uint*>(shared(words * sizeof(cl_uint)));
    std::fill_n(table[index], words, index);
  }
  cl_kernel kernel = work.kernel(
      "kernel void follow(global ulong* table, uint at) { ((global uint*)table[at])[get_global_id(0)] += 1; "
      "}",
      "follow");
  const cl_bool yes = CL_TRUE;
  check(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL, sizeof yes, &yes));
  check(set_pointer(kernel, 0, static_cast<void*>(table)));
  for (size_t index = 0; index < launches; ++index) {
    set_argument(kernel, 1, static_cast<cl_uint>(index % allocations));
    work.launch(kernel, {kItems});
  }
  check(clFinish(work.queue));
  require(table[0][0] == (launches + allocations - 1) / allocations);
}

// COUNT programs, which differ in their parameter's name.
void programs(Work& work) {
  for (size_t index = 0; index < work.count; ++index) {
    work.counter = work.kernel("kernel void count(global uint* P) { P[get_global_id(0)] += 1; }", "count",
                               "-DP=p" + std::to_string(index));
    set_arguments(work.counter, work.counts);
    work.count_once();
  }
}

// One source with a header is built COUNT times.
void rebuilds(Work& work) {
  write_file("./counter.h", kCountSource);
  for (size_t index = 0; index < work.count; ++index)
    check(clReleaseProgram(work.build(work.program("#include \"counter.h\"\n"), "-I .")));
}

// SIZE launches of `rare`, spread among COUNT others.
void among(Work& work) {
  cl_kernel rare = work.kernel("kernel void rare(global uint* a) { a[get_global_id(0)] += 1; }", "rare");
  set_arguments(rare, work.counts);
  for (size_t index = 0; index < work.size; ++index) {
    work.launch(rare, {kItems});
    for (cl_uint& word : work.counts.model) ++word;
    for (size_t other = 0; other < work.count / work.size; ++other) work.count_once();
  }
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string, std::function<void(Work&)>> shapes{
      {"pending", pending},
      {"live_queues", [](Work& work) { use_queues(work, false); }},
      {"dropped_queues", [](Work& work) { use_queues(work, true); }},
      {"abrupt", abrupt},
      {"released", released},
      {"pool", pool},
      {"usm", [](Work& work) { reach_usm(work, work.count, kItems, work.size); }},
      {"unrelated", [](Work& work) { reach_usm(work, 1, work.size * kMiBWords, work.count); }},
      {"programs", programs},
      {"rebuilds", rebuilds},
      {"among", among}};
  require(argc > 2 && shapes.contains(argv[1]));
  Work work;
  work.count = std::stoul(argv[2]);
  work.size = argc > 3 ? std::stoul(argv[3]) : 1;
  const auto start = std::chrono::steady_clock::now();
  shapes.at(argv[1])(work);
  work.verify(work.counts);
  std::printf("loop_s=%.4f\n",
              std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
}
