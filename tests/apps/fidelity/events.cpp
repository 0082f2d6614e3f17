// Orders that events set. Most would deadlock a layer that waits, or mislead one that reads at the wrong
// time.
#include <atomic>
#include <chrono>
#include <mutex>
#include <thread>

#include "tests/apps/fidelity/cases.hpp"

namespace {

// Long enough that reading it loses a race against a command that only has to start.
constexpr size_t kLongWords = 1 << 18;

void open_gate(cl_event gate) { check(clSetUserEventStatus(gate, CL_COMPLETE)); }

void gate_opened_by_same_thread(Session& cl) {
  const View in = cl.buffer();
  const View out = cl.buffer();
  cl_event gate = cl.user_event();
  cl.stir(in, out, {.after = {gate}});
  cl.stir(out, in);  // held only by the queue's order
  open_gate(gate);
  cl.stir(in, out);
  cl.verify(out);
}

void gate_opened_by_other_thread(Session& cl) {
  const View out = cl.buffer();
  cl_event gate = cl.user_event();
  cl.stir(cl.buffer(), out, {.after = {gate}});
  const std::jthread opener([gate] {
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    open_gate(gate);
  });
  cl.verify(out);
}

// The launch's own wait list has no user event in it.
void gate_behind_other_queue(Session& cl) {
  const View in = cl.buffer();
  const View out = cl.buffer();
  const Words words = fresh_words(kBlock);
  cl_command_queue other = cl.new_queue();
  cl_event gate = cl.user_event();
  cl_event written = nullptr;
  check(clEnqueueWriteBuffer(other, in.memory, CL_FALSE, 0, in.size(), words.data(), 1, &gate, &written));
  check(clFlush(other));
  in.assign(words);
  cl.stir(in, out, {.after = {written}});
  open_gate(gate);
  cl.verify(out);
}

void input_written_while_gated(Session& cl) {
  const View in = cl.buffer();
  const View out = cl.buffer();
  cl_event gate = cl.user_event();
  cl.enqueue_stir(in, out, {.after = {gate}});
  check(clFlush(cl.queue));
  cl_command_queue other = cl.new_queue();
  check(clEnqueueWriteBuffer(other, in.memory, CL_TRUE, 0, in.size(), in.assign(fresh_words(kBlock)), 0,
                             nullptr, nullptr));
  check(clFinish(other));  // A blocking write only promises that the host's bytes were taken.
  expect_stir(in, out);
  open_gate(gate);
  cl.verify(out);
}

void gate_set_to_error(Session& cl) {
  const View in = cl.buffer();
  const View out = cl.buffer();
  cl_event gate = cl.user_event();
  cl_event done = nullptr;
  cl.enqueue_stir(in, cl.buffer(), {.queue = cl.new_queue(), .after = {gate}, .event = &done});
  expect({}, {"absent unverified skipped", "."});
  check(clSetUserEventStatus(gate, -1234));
  observe("wait", clWaitForEvents(1, &done));
  observe("status", info<cl_int>(clGetEventInfo, done, CL_EVENT_COMMAND_EXECUTION_STATUS));
  cl.stir(in, out);
  cl.verify(out);
}

void gate_never_opened(Session& cl) {
  const View out = cl.buffer();
  cl.stir(cl.buffer(), out);
  cl.verify(out);
  cl.enqueue_stir(out, out, {.after = {cl.user_event()}});
  expect({}, {"absent unverified skipped", "."});
}

// The launch has no wait list of its own.
void gate_in_barrier(Session& cl) {
  const View out = cl.buffer();
  cl_event gate = cl.user_event();
  check(clEnqueueBarrierWithWaitList(cl.queue, 1, &gate, nullptr));
  cl.stir(cl.buffer(), out);
  open_gate(gate);
  cl.verify(out);
}

// The later launch runs first.
void out_of_order_overtaking(Session& cl) {
  cl_command_queue queue = cl.new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  const View held = cl.buffer();
  const View free = cl.buffer();
  cl_event gate = cl.user_event();
  cl_event overtaken = nullptr;
  cl.stir(held, held, {.queue = queue, .after = {gate}});
  cl.stir(free, free, {.queue = queue, .event = &overtaken});
  check(clWaitForEvents(1, &overtaken));
  open_gate(gate);
  check(clFinish(queue));
  cl.verify(held);
  cl.verify(free);
}

// Each runs twice: with nothing pending, and then behind a user event, where a layer cannot wait.
template <void (*enqueue)(Session&, const View&, const std::vector<cl_event>&)>
void free_and_gated(Session& cl) {
  for (const bool gated : {false, true}) {
    const View data = cl.buffer(kLongWords);
    const std::vector<cl_event> gates(gated, gated ? cl.user_event() : nullptr);
    enqueue(cl, data, gates);
    if (gated) open_gate(gates[0]);
    cl.verify(data);
  }
}

void overwrite_end(cl_command_queue queue, const View& data, const std::vector<cl_event>& after,
                   cl_event* event) {
  const cl_uint word = data.model.back() = fresh_words(1)[0];
  check(clEnqueueFillBuffer(queue, data.memory, &word, sizeof word, data.size() - sizeof word, sizeof word,
                            after.size(), after.empty() ? nullptr : after.data(), event));
  check(clFlush(queue));
}

void session_waits_for(Session& cl, cl_event event) {
  check(clEnqueueBarrierWithWaitList(cl.queue, 1, &event, nullptr));
}

void out_of_order_events(Session& cl, const View& data, const std::vector<cl_event>& gates) {
  cl_command_queue queue = cl.new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  cl_event last = nullptr;
  overwrite_end(queue, data, gates, &last);
  for (int round = 0; round < 2; ++round) {
    cl.stir(data, data, {.queue = queue, .after = {last}, .event = &last});
    overwrite_end(queue, data, {last}, &last);
  }
  session_waits_for(cl, last);
}

void out_of_order_barriers(Session& cl, const View& data, const std::vector<cl_event>& gates) {
  cl_command_queue queue = cl.new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  cl_event last = nullptr;
  overwrite_end(queue, data, gates, nullptr);
  check(clEnqueueBarrierWithWaitList(queue, 0, nullptr, nullptr));
  cl.stir(data, data, {.queue = queue});
  check(clEnqueueBarrierWithWaitList(queue, 0, nullptr, nullptr));
  overwrite_end(queue, data, {}, &last);
  session_waits_for(cl, last);
}

void other_queue_overwrites(Session& cl, const View& data, const std::vector<cl_event>& gates) {
  cl_event last = nullptr;
  cl.stir(data, data, {.after = gates, .event = &last});
  check(clFlush(cl.queue));
  overwrite_end(cl.new_queue(), data, {last}, &last);
  session_waits_for(cl, last);
}

// The application flushes the queue that it depends on only after the launch is enqueued.
void wait_list_not_yet_flushed(Session& cl) {
  const View data = cl.buffer();
  cl_command_queue other = cl.new_queue();
  const Words words = fresh_words(kBlock);
  cl_event written = nullptr;
  check(
      clEnqueueWriteBuffer(other, data.memory, CL_FALSE, 0, data.size(), words.data(), 0, nullptr, &written));
  data.assign(words);
  cl.stir(data, data, {.after = {written}});
  check(clFlush(other));
  cl.verify(data);
}

template <class Function>
void on_complete(cl_event event, Function& function) {
  const auto call = [](cl_event, cl_int, void* data) { (*static_cast<Function*>(data))(); };
  check(clSetEventCallback(event, CL_COMPLETE, call, &function));
}

// A driver thread runs the callback, which cannot end until the second enqueue has returned.
void callback_takes_enqueuers_mutex(Session& cl) {
  const View data = cl.buffer();
  static std::recursive_mutex mutex;  // a driver may also call back on the calling thread
  static std::atomic<bool> called;
  static auto callback = [] {
    const std::lock_guard lock(mutex);
    called = true;
    called.notify_all();
  };
  cl.stir_kernel();
  {
    const std::lock_guard lock(mutex);
    cl_event gate = cl.user_event();
    cl_event first = nullptr;
    cl.stir(data, data, {.after = {gate}, .event = &first});
    on_complete(first, callback);
    open_gate(gate);
    cl.stir(data, data);
  }
  cl.verify(data);
  called.wait(false);
}

// Each launch's callback queries its event and enqueues the next launch.
struct LaunchChain {
  Session& cl;
  View data;
  cl_event latest = nullptr;
  std::atomic<int> left = 4;

  void operator()() {
    if (latest)
      require(info<cl_command_type>(clGetEventInfo, latest, CL_EVENT_COMMAND_TYPE) ==
              CL_COMMAND_NDRANGE_KERNEL);
    if (--left == 0) return left.notify_all();
    cl.stir(data, data, {.event = &latest});
    on_complete(latest, *this);
    check(clFlush(cl.queue));
  }
};

void callbacks_enqueue_kernels(Session& cl) {
  static LaunchChain chain{cl, cl.buffer()};
  chain();
  for (int left = chain.left; left > 0; left = chain.left) chain.left.wait(left);
  cl.verify(chain.data);
}

void callback_opens_gate(Session& cl) {
  const View data = cl.buffer();
  static cl_event gate = cl.user_event();
  static auto callback = [] { open_gate(gate); };
  cl_event first = nullptr;
  cl.stir(data, data, {.queue = cl.new_queue(), .event = &first});
  cl.stir(data, data, {.after = {gate}});
  on_complete(first, callback);
  check(clWaitForEvents(1, &first));
  cl.verify(data);
}

// The application lets go of the event before its callback asks about it.
void callback_outlives_release(Session& cl) {
  const View data = cl.buffer();
  static std::atomic<cl_command_type> type;
  const auto callback = [](cl_event event, cl_int, void*) {
    type = info<cl_command_type>(clGetEventInfo, event, CL_EVENT_COMMAND_TYPE);
    type.notify_all();
  };
  cl_event gate = cl.user_event();
  cl_event done = nullptr;
  cl.stir(data, data, {.after = {gate}, .event = &done});
  check(clSetEventCallback(done, CL_COMPLETE, callback, nullptr));
  check(clReleaseEvent(done));
  open_gate(gate);
  cl.verify(data);
  type.wait(0);
  require(type == CL_COMMAND_NDRANGE_KERNEL);
}

const Topic kEventCases("event", {{"callback_outlives_release", callback_outlives_release},
                                  {"gate_opened_by_same_thread", gate_opened_by_same_thread},
                                  {"gate_opened_by_other_thread", gate_opened_by_other_thread},
                                  {"gate_behind_other_queue", gate_behind_other_queue},
                                  {"gate_in_barrier", gate_in_barrier},
                                  {"gate_set_to_error", gate_set_to_error},
                                  {"gate_never_opened", gate_never_opened},
                                  {"input_written_while_gated", input_written_while_gated},
                                  {"out_of_order_overtaking", out_of_order_overtaking},
                                  {"out_of_order_events", free_and_gated<out_of_order_events>},
                                  {"out_of_order_barriers", free_and_gated<out_of_order_barriers>},
                                  {"other_queue_overwrites", free_and_gated<other_queue_overwrites>},
                                  {"wait_list_not_yet_flushed", wait_list_not_yet_flushed},
                                  {"callback_takes_enqueuers_mutex", callback_takes_enqueuers_mutex},
                                  {"callbacks_enqueue_kernels", callbacks_enqueue_kernels},
                                  {"callback_opens_gate", callback_opens_gate}});

}  // namespace
