// Several threads, queues, contexts, devices and platforms at once.
#include <thread>

#include "tests/apps/fidelity/cases.hpp"

namespace {

constexpr int kThreads = 4;
constexpr int kRounds = 6;

// Gives each thread a kernel of its own, since setting arguments is not thread-safe.
template <class Work>
void on_threads(Session& cl, Work work) {
  expect_any_order();
  cl_program program = cl.stir_program();
  std::vector<std::jthread> threads;
  threads.reserve(kThreads);
  for (int i = 0; i < kThreads; ++i) threads.emplace_back([&] { work(kernel_of(program, "stir")); });
}

void threads_with_own_queues(Session& cl) {
  const View in = cl.buffer();
  on_threads(cl, [&](cl_kernel kernel) {
    const View out = cl.buffer();
    cl_command_queue queue = cl.new_queue();
    for (int round = 0; round < kRounds; ++round) cl.stir(in, out, {.queue = queue, .kernel = kernel});
    check(clFinish(queue));
    cl.verify(out);
  });
}

// The launches are all alike, so whichever order they take, the same states follow each other.
void threads_share_queue_and_buffer(Session& cl) {
  const View in = cl.buffer();
  const View out = cl.buffer();
  on_threads(cl, [&](cl_kernel kernel) {
    for (int round = 0; round < kRounds; ++round) cl.enqueue_stir(in, out, {.kernel = kernel});
  });
  for (int launch = 0; launch < kThreads * kRounds; ++launch) expect_stir(in, out);
  cl.verify(out);
}

// Another thread's fills land on the queue at any moment, but never between a launch and its snapshot.
void thread_fills_on_shared_queue(Session& cl) {
  const View out = cl.buffer(2 * kBlock);
  const View in = cl.buffer();
  cl.stir_kernel();
  std::jthread filler([&](const std::stop_token& stop) {
    for (cl_uint word = 0; !stop.stop_requested(); ++word) {
      check(clEnqueueFillBuffer(cl.queue, out.memory, &word, sizeof word, in.size(), in.size(), 0, nullptr,
                                nullptr));
      if (word % 8 == 0) check(clFinish(cl.queue));
    }
  });
  for (int launch = 0; launch < kThreads * kRounds; ++launch) {
    cl.enqueue_stir(in, out);
    stir_on_host(in.model, out.model);
    expect({{0, in.bytes()}});
  }
  filler = {};
  cl.verify(out.part(0, kBlock));
}

// Both queues are released at once, and nothing orders one against the other.
template <class Work>
void on_two_queues(Session& cl, Work work) {
  for (const bool gated : {false, true}) {
    const cl_command_queue queues[] = {cl.new_queue(), cl.new_queue()};
    const std::vector<cl_event> gates(gated, gated ? cl.user_event() : nullptr);
    for (int round = 0; round < 4; ++round) work(round % 2, How{.queue = queues[round % 2], .after = gates});
    for (cl_command_queue queue : queues) check(clFlush(queue));
    if (gated) check(clSetUserEventStatus(gates[0], CL_COMPLETE));
    for (cl_command_queue queue : queues) check(clFinish(queue));
  }
}

constexpr size_t kHalfWords = 256 * kBlock;

void queues_on_sub_buffer_halves(Session& cl) {
  const View whole = cl.buffer(2 * kHalfWords);
  const View halves[] = {whole.part(0, kHalfWords), whole.part(kHalfWords, kHalfWords)};
  on_two_queues(cl, [&](int half, const How& how) { cl.stir(halves[half], halves[half], how); });
  cl.verify(whole);
}

// Each launch gets the whole buffer, so the other queue may change what its snapshot holds. That is no
// mismatch.
void queues_on_halves_of_one_buffer(Session& cl) {
  const View whole = cl.buffer(2 * kHalfWords);
  cl_kernel kernel = cl.kernel(
      "kernel void step_range(global uint* data, uint first, uint count) {"
      "  for (uint i = first; i < first + count; ++i) data[i] = data[i] * 4 + 7; }",
      "step_range");
  on_two_queues(cl, [&](int half, const How& how) {
    set_arguments(kernel, whole, cl_uint(half * kHalfWords), cl_uint(kHalfWords));
    cl.launch(kernel, {1}, how);
    const auto words = whole.model.subspan(half * kHalfWords, kHalfWords);
    stir_on_host(words, words);
    expect({}, {"exact unverified", "."});
  });
  cl.verify(whole);
}

void take_turns(std::vector<Session> sessions) {
  std::vector<View> data;
  data.reserve(sessions.size());
  for (const Session& session : sessions) data.push_back(session.buffer());
  for (int round = 0; round < 2; ++round)
    for (size_t i = 0; i < sessions.size(); ++i) sessions[i].stir(data[i], data[i]);
  for (size_t i = 0; i < sessions.size(); ++i) sessions[i].verify(data[i]);
}

void several_contexts(Session& cl) { take_turns({cl, Session(), Session()}); }

void several_platforms(Session&) {
  std::vector<Session> sessions;
  for (cl_platform_id platform : all_platforms()) sessions.emplace_back(std::vector{devices_of(platform)[0]});
  need(sessions.size() > 1, "a second platform beside it");
  take_turns(sessions);
}

void hand_over_between(const std::vector<cl_device_id>& devices) {
  Session both(devices);
  const View data = both.buffer();
  cl_command_queue second = clCreateCommandQueue(both.context, devices[1], 0, Checked());
  cl_event last = nullptr;
  both.stir(data, data, {.event = &last});
  check(clFlush(both.queue));
  both.stir(data, data, {.queue = second, .after = {last}, .event = &last});
  check(clFlush(second));
  both.stir(data, data, {.after = {last}});
  both.verify(data);
}

void several_devices(Session& cl) {
  const std::vector<cl_device_id> devices = devices_of(cl.platform);
  need(devices.size() > 1, "a second device");
  hand_over_between(devices);
}

void sub_devices(Session& cl) {
  const cl_device_partition_property one_unit_each[] = {CL_DEVICE_PARTITION_BY_COUNTS, 1, 1,
                                                        CL_DEVICE_PARTITION_BY_COUNTS_LIST_END, 0};
  std::vector<cl_device_id> devices(2);
  need(info<cl_uint>(clGetDeviceInfo, cl.device, CL_DEVICE_PARTITION_MAX_SUB_DEVICES) > 1 &&
           clCreateSubDevices(cl.device, one_unit_each, 2, devices.data(), nullptr) == CL_SUCCESS,
       "sub-devices");
  hand_over_between(devices);
}

const Topic kParallelCases("parallel", {{"threads_with_own_queues", threads_with_own_queues},
                                        {"threads_share_queue_and_buffer", threads_share_queue_and_buffer},
                                        {"thread_fills_on_shared_queue", thread_fills_on_shared_queue},
                                        {"queues_on_sub_buffer_halves", queues_on_sub_buffer_halves},
                                        {"queues_on_halves_of_one_buffer", queues_on_halves_of_one_buffer},
                                        {"contexts", several_contexts},
                                        {"platforms", several_platforms},
                                        {"devices", several_devices},
                                        {"sub_devices", sub_devices}});

}  // namespace
