// An application that dies, forks or runs short in the way that it is told to. Every launch adds 1 to a word,
// and is logged on stdout once it is enqueued.
//
//   ordeal HOW [LAUNCHES]
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <cstdio>
#include <fstream>
#include <functional>
#include <thread>

#include "tests/apps/support/session.hpp"

namespace {

constexpr const char* kSource = R"(
kernel void count(global uint* word, ulong stray) {
  while (stray == 1 && *(volatile global uint*)word != 0) {}
  if (stray != 0) *(global uint*)((ulong)word + stray) = 1;
  word[0] += 1;
})";

class Counter {
 public:
  explicit Counter(size_t words = kBlock) : buffer_(cl.buffer(words)) {}

  void launch(cl_ulong stray = 0, const How& how = {}) {
    set_arguments(kernel_, buffer_, stray);
    cl.launch(kernel_, {1}, how);
    dprintf(STDOUT_FILENO, "enqueued %u\n", launched_++);
    ++buffer_.model[0];
  }

  // Checks the count against the host's.
  void launch_and_finish(unsigned launches) {
    for (unsigned i = 0; i < launches; ++i) launch();
    cl_uint word = 0;
    check(clEnqueueReadBuffer(cl.queue, buffer_.memory, CL_TRUE, 0, sizeof word, &word, 0, nullptr, nullptr));
    require(word == buffer_.model[0]);
  }

  // Then leaves one more in flight for ever.
  void stall_after(unsigned launches) {
    launch_and_finish(launches);
    launch(0, {.after = {cl.user_event()}});
  }

  Session cl;

 private:
  View buffer_;
  cl_kernel kernel_ = cl.kernel(kSource, "count");
  unsigned launched_ = 0;
};

void in_child(const std::function<void()>& work) {
  const pid_t child = fork();
  if (child == 0) {
    work();
    std::exit(0);
  }
  int status = 0;
  require(waitpid(child, &status, 0) == child && status == 0);
}

void crash_in_kernel(unsigned launches) {
  Counter counter;
  counter.launch_and_finish(launches);
  counter.launch(cl_ulong{1} << 62);
  check(clFinish(counter.cl.queue));
}

// Ten before the end, one launch never returns.
void hang_among_many(unsigned launches) {
  Counter counter;
  for (unsigned i = 0; i < launches; ++i) counter.launch(i + 10 == launches ? 1 : 0);
  check(clFinish(counter.cl.queue));
}

// As libraries do, for functions that they never call.
void look_up_then_crash(unsigned launches) {
  for (const char* name : {"clEnqueueWaitSemaphoresKHR", "clEnqueueKernelTEST", "clCreateAliasTEST"})
    require(clGetExtensionFunctionAddressForPlatform(all_platforms()[0], name) != nullptr);
  crash_in_kernel(launches);
}

void launch_by_unknown_call(unsigned launches) {
  Session cl;
  const View data = cl.buffer();
  cl.enqueue_stir(data, data);
  for (unsigned i = 0; i < launches; ++i)
    check(cl.extension<cl_int (*)(cl_command_queue, cl_kernel)>("clEnqueueKernelTEST")(cl.queue,
                                                                                       cl.stir_kernel()));
  check(clFinish(cl.queue));
}

void read_now_and_then(unsigned reads) {
  Counter counter;
  for (unsigned i = 0; i < reads; ++i, std::this_thread::sleep_for(std::chrono::milliseconds(100)))
    counter.launch_and_finish(1);
}

// The request is pending as each launch begins, so the first cancellation point on its way acts on it.
void cancel_threads(unsigned launches) {
  Session cl;
  const View data = cl.buffer(1 << 18);
  set_stir_arguments(cl.stir_kernel(), data, data);
  const auto launch = [](void* session) -> void* {
    pthread_cancel(pthread_self());
    static_cast<Session*>(session)->launch(static_cast<Session*>(session)->stir_kernel());
    pthread_testcancel();
    return nullptr;
  };
  for (unsigned i = 0; i < launches; ++i) {
    pthread_t thread{};
    void* result = nullptr;
    require(pthread_create(&thread, nullptr, launch, &cl) == 0 && pthread_join(thread, &result) == 0 &&
            result == PTHREAD_CANCELED);
    stir_on_host(data.model, data.model);
  }
  cl.verify(data);
}

void stay_busy(unsigned /*launches*/) {
  for (Counter counter;;) counter.launch_and_finish(20);
}

// The child of a process that has used OpenCL, which ends through its exit handlers.
void fork_midway(unsigned launches) {
  Counter counter;
  counter.launch_and_finish(launches);
  in_child([] {});
  counter.launch_and_finish(launches);
}

// Only a driver with no threads of its own survives this.
void fork_and_go_on(unsigned launches) {
  Counter counter;
  counter.launch_and_finish(launches);
  in_child([&] {
    counter.launch_and_finish(1);
    Counter().launch_and_finish(launches);
  });
}

// As a daemon does, and then its own files get the numbers that ours had.
void close_descriptors(unsigned launches) {
  Counter counter;
  counter.launch_and_finish(1);
  closefrom(STDERR_FILENO + 1);
  std::array<std::ofstream, 8> own;
  for (size_t i = 0; i < own.size(); ++i) own[i].open("own" + std::to_string(i));
  counter.launch_and_finish(launches);
}

// A user event makes the layer copy the buffer, and the limit leaves no room for a copy.
void run_out_of_memory(unsigned launches) {
  constexpr size_t kBytes = 128 << 20;
  Counter counter(kBytes / sizeof(cl_uint));
  counter.launch_and_finish(1);
  size_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  rlimit limit{pages * sysconf(_SC_PAGESIZE) + kBytes / 2, RLIM_INFINITY};
  require(setrlimit(RLIMIT_AS, &limit) == 0);
  cl_event gate = counter.cl.user_event();
  counter.launch(0, {.after = {gate}});
  limit.rlim_cur = RLIM_INFINITY;
  require(setrlimit(RLIMIT_AS, &limit) == 0);
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  counter.launch_and_finish(launches);
}

// Every launch changes all of a buffer, in a way that does not compress.
void churn(unsigned launches) {
  Session cl;
  const View in = cl.buffer(1 << 16);
  const View out = cl.buffer(1 << 16);
  for (cl_uint i = 0; i < launches; ++i) {
    cl.enqueue_stir(in, out, {.step = i});
    stir_on_host(in.model, out.model, i);
  }
  cl.verify(out);
}

// Waits for the context to go, with no further OpenCL call to prompt the layer.
void await_context_destructor(unsigned /*launches*/) {
  Session cl;
  const View data = cl.buffer(1 << 22);
  static std::atomic<bool> is_gone;
  const auto on_gone = [](cl_context, void*) {
    is_gone = true;
    is_gone.notify_all();
  };
  check(clSetContextDestructorCallback(cl.context, on_gone, nullptr));
  cl.enqueue_stir(data, data);
  check(clReleaseKernel(cl.stir_kernel()));
  check(clReleaseProgram(cl.stir_program()));
  check(clReleaseMemObject(data.memory));
  check(clReleaseCommandQueue(cl.queue));
  check(clReleaseContext(cl.context));
  is_gone.wait(false);
}

void launch_from_threads(unsigned launches) {
  std::array<Counter, 4> counters;
  std::vector<std::jthread> threads;
  threads.reserve(counters.size());
  for (Counter& counter : counters) threads.emplace_back([&] { counter.launch_and_finish(launches); });
}

// Three threads take turns, and each launch carries its number. A transfer follows every thousandth.
void relay(unsigned launches) {
  constexpr unsigned kThreads = 3;
  Session cl;
  const View data = cl.buffer();
  std::atomic<unsigned> turn = 0;
  const auto take_turns = [&](unsigned first) {
    for (unsigned own = first; own < launches; own += kThreads) {
      for (unsigned now = turn; now != own; now = turn) turn.wait(now);
      cl.enqueue_stir(data, data, {.step = own});
      stir_on_host(data.model, data.model, own);
      if (own % 1000 == 999) cl.verify(data);
      ++turn;
      turn.notify_all();
    }
  };
  std::array<std::jthread, kThreads> threads;
  for (unsigned i = 0; i < kThreads; ++i) threads.at(i) = std::jthread(take_turns, i);
  threads = {};
  check(clFinish(cl.queue));
}

template <int Signal>
void relay_and_raise(unsigned launches) {
  relay(launches);
  raise(Signal);
}

template <auto End>
void stall_and(unsigned launches) {
  Counter().stall_after(launches);
  End();
}

}  // namespace

int main(int argc, char** argv) try {
  const std::map<std::string, std::function<void(unsigned)>> ordeals{
      {"finish", [](unsigned launches) { Counter().launch_and_finish(launches); }},
      {"churn", churn},
      {"threads", launch_from_threads},
      {"relay", relay},
      {"relay_and_die", relay_and_raise<SIGKILL>},
      {"relay_and_stop", relay_and_raise<SIGSTOP>},
      {"context_destructor", await_context_destructor},
      {"segfault", crash_in_kernel},
      {"abort", stall_and<std::abort>},
      {"_exit", stall_and<[] { _exit(3); }>},
      {"pause", stall_and<pause>},
      {"hang", hang_among_many},
      {"look_up_then_segfault", look_up_then_crash},
      {"unknown_launch", launch_by_unknown_call},
      {"slow", read_now_and_then},
      {"cancel", cancel_threads},
      {"busy", stay_busy},
      {"fork_first",
       [](unsigned launches) {
         in_child([&] { Counter().launch_and_finish(launches); });
         Counter().launch_and_finish(launches + 1);
       }},
      {"fork_midway", fork_midway},
      {"fork_and_go_on", fork_and_go_on},
      {"close_descriptors", close_descriptors},
      {"out_of_memory", run_out_of_memory},
  };
  require(argc > 1);
  ordeals.at(argv[1])(argc > 2 ? std::stoul(argv[2]) : 3);
  dprintf(STDOUT_FILENO, "right\n");
} catch (const std::exception&) {
  return 2;
}
