// A random but legal OpenCL program, checked against a host model:  random_program SEED [STEPS]
//
// Threads share the queues and one read-only buffer. Each owns its other buffers, and orders the commands on
// each of them with events. No thread waits while it holds a user event, so no seed can deadlock.
//
// With DROP=N there is one thread, which leaves the Nth event out of its wait lists and checks no result. It
// prints each command and each wait as a line of JSON.
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <deque>
#include <random>
#include <thread>

#include "tests/apps/support/session.hpp"

namespace {

const char* const dropped_event = std::getenv("DROP");

// Words of one allocation.
struct Access {
  const View& view;
  bool writes = false;
  size_t first = 0;
  size_t count = view.model.size() - first;

  std::string json() const {
    const size_t begin = view.model.data() - view.allocation->data() + first;
    return "[" + std::to_string(reinterpret_cast<uintptr_t>(view.allocation.get())) + ", " +
           std::to_string(begin) + ", " + std::to_string(begin + count) + ", " + (writes ? "1]" : "0]");
  }
};

// A buffer, some sub-buffers of it, and the latest command on any of them.
struct Family {
  std::vector<View> views;
  cl_event latest = nullptr;
  int latest_number = 0;
};

class Worker {
 public:
  Worker(Session& cl, const std::vector<cl_command_queue>& queues, const View& shared, unsigned seed)
      : cl_(cl), queues_(queues), shared_(shared), random_(seed) {
    for (Family& family : families_) create(family);
  }

  void run(int steps) {
    constexpr void (Worker::*kActions[])() = {&Worker::launch,  &Worker::launch,      &Worker::launch,
                                              &Worker::launch,  &Worker::write,       &Worker::fill,
                                              &Worker::copy,    &Worker::map,         &Worker::read,
                                              &Worker::replace, &Worker::toggle_gate, &Worker::toggle_gate};
    for (int step = 0; step < steps; ++step) (this->*kActions[below(std::size(kActions))])();
    open_gate();
    for (Family& family : families_) verify(family, family.views[0]);
  }

 private:
  // The standard fixes what mt19937 returns, but not what a distribution makes of it.
  size_t below(size_t limit) { return random_() % limit; }
  Family& any_family() { return families_[below(std::size(families_))]; }
  const View& any_view(const Family& family) { return family.views[below(family.views.size())]; }

  void create(Family& family) {
    const size_t blocks = below(8) == 0 ? 200 : 1 + below(6);
    const View whole = cl_.buffer(blocks * kBlock + below(kBlock), below(2) ? CL_MEM_ALLOC_HOST_PTR : 0);
    family = {{whole}};
    if (dropped_event != nullptr) kept_.push_back(whole.allocation);
    for (size_t parts = below(4); parts > 0; --parts) {
      const size_t first = below(blocks) * kBlock;
      family.views.push_back(whole.part(first, 1 + below(whole.model.size() - first)));
    }
  }

  // Enqueues on any queue, after the families' latest commands and perhaps after the user event.
  template <class Command>
  void submit(std::initializer_list<Family*> families, std::initializer_list<Access> accesses,
              Command command) {
    const size_t queue_index = below(queues_.size());
    cl_command_queue queue = queues_[queue_index];
    std::vector<cl_event> after;
    std::string numbers;
    for (const Family* family : families) {
      if (!family->latest || (dropped_event != nullptr && ++events_ == std::stoi(dropped_event))) continue;
      after.push_back(family->latest);
      numbers += (numbers.empty() ? "" : ", ") + std::to_string(family->latest_number);
    }
    const bool is_gated = gate_ && below(2);
    if (is_gated) after.push_back(gate_);
    std::string listed;
    for (const Access& access : accesses) listed += (listed.empty() ? "" : ", ") + access.json();
    const bool is_in_order =
        (info<cl_command_queue_properties>(clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES) &
         CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0;
    print(R"({"command": %d, "queue": %zu, "in_order": %d, "gated": %d, "after": [%s], "words": [%s]})",
          ++commands_, queue_index, is_in_order, is_gated, numbers.c_str(), listed.c_str());
    cl_event done = nullptr;
    command(queue, cl_uint(after.size()), after.empty() ? nullptr : after.data(), &done);
    check(clFlush(queue));
    for (Family* family : families) {
      check(clRetainEvent(done));
      if (family->latest) check(clReleaseEvent(family->latest));
      family->latest = done;
      family->latest_number = commands_;
    }
    check(clReleaseEvent(done));
  }

  template <class... Values>
  static void print(const std::string& format, Values... values) {
    if (dropped_event != nullptr) std::printf((format + "\n").c_str(), values...);
  }

  void await(const Family& family) {
    check(clWaitForEvents(1, &family.latest));
    print(R"({"wait": %d})", family.latest_number);
  }

  void launch() {
    Family& source = any_family();
    Family& target = any_family();
    const View& in = below(5) == 0 ? shared_ : any_view(source);
    const View& out = any_view(target);
    const bool snapshotted = below(5) != 0;
    const cl_uint step = random_();
    const size_t words = std::min(in.model.size(), out.model.size());
    submit({&source, &target}, {{in, false, 0, words}, {out, true, 0, words}},
           [&](cl_command_queue queue, cl_uint count, const cl_event* after, cl_event* done) {
             cl_.enqueue_stir(in, out,
                              {queue, snapshotted ? stir_ : stir_too_, {after, after + count}, done, step});
           });
    expect_stir(in, out, step, {snapshotted ? "exact" : "absent"});
  }

  void write() {
    Family& family = any_family();
    const View& view = any_view(family);
    const Words& words = in_flight_.emplace_back(fresh_words(1 + below(view.model.size())));
    submit({&family}, {{view, true, 0, words.size()}}, [&](cl_command_queue queue, auto... events) {
      check(clEnqueueWriteBuffer(queue, view.memory, CL_FALSE, 0, words.size() * sizeof(cl_uint),
                                 words.data(), events...));
    });
    view.assign(words);
  }

  void fill() {
    Family& family = any_family();
    const View& view = any_view(family);
    const size_t first = below(view.model.size());
    const cl_uint word = random_();
    submit({&family}, {{view, true, first}}, [&](cl_command_queue queue, auto... events) {
      check(clEnqueueFillBuffer(queue, view.memory, &word, sizeof word, first * sizeof word,
                                view.size() - first * sizeof word, events...));
    });
    std::ranges::fill(view.model.subspan(first), word);
  }

  void copy() {
    Family& source = any_family();
    Family& target = any_family();
    if (&source == &target) return;
    const View& from = any_view(source);
    const View& to = any_view(target);
    const size_t count = std::min(from.model.size(), to.model.size());
    submit(
        {&source, &target}, {{from, false, 0, count}, {to, true, 0, count}},
        [&](cl_command_queue queue, auto... events) {
          check(clEnqueueCopyBuffer(queue, from.memory, to.memory, 0, 0, count * sizeof(cl_uint), events...));
        });
    std::copy_n(from.model.begin(), count, to.model.begin());
  }

  void map() {
    open_gate();
    Family& family = any_family();
    const View& view = any_view(family);
    void* mapped = nullptr;
    submit({&family}, {{view, true}}, [&](cl_command_queue queue, auto... events) {
      mapped = clEnqueueMapBuffer(queue, view.memory, CL_FALSE, CL_MAP_READ | CL_MAP_WRITE, 0, view.size(),
                                  events..., Checked());
    });
    await(family);
    const size_t word = below(view.model.size());
    static_cast<cl_uint*>(mapped)[word] = view.model[word] = random_();
    submit({&family}, {{view, true}}, [&](cl_command_queue queue, auto... events) {
      check(clEnqueueUnmapMemObject(queue, view.memory, mapped, events...));
    });
  }

  void read() {
    open_gate();
    Family& family = any_family();
    verify(family, any_view(family));
  }

  void verify(Family& family, const View& view) {
    // Intel's GPU driver ends a read that has no wait list early, if another thread's gate holds the queue.
    if (!family.latest) submit({&family}, {}, clEnqueueMarkerWithWaitList);
    Words words(view.model.size());
    submit({&family}, {{view}}, [&](cl_command_queue queue, auto... events) {
      check(clEnqueueReadBuffer(queue, view.memory, CL_FALSE, 0, view.size(), words.data(), events...));
    });
    await(family);
    require(dropped_event != nullptr || bytes_of(words) == view.bytes());
  }

  // Commands on the old buffers may still be queued.
  void replace() {
    Family& family = any_family();
    if (std::getenv("KEEP_SUB_BUFFERS") != nullptr)
      family.views.erase(family.views.begin() + 1, family.views.end());
    for (const View& view : family.views) check(clReleaseMemObject(view.memory));
    if (family.latest) check(clReleaseEvent(family.latest));
    create(family);
  }

  void toggle_gate() {
    if (gate_) return open_gate();
    gate_ = cl_.user_event();
  }

  void open_gate() {
    if (!gate_) return;
    check(clSetUserEventStatus(gate_, CL_COMPLETE));
    check(clReleaseEvent(gate_));
    gate_ = nullptr;
    print(R"({"gate": %d})", commands_);
  }

  Session& cl_;
  const std::vector<cl_command_queue>& queues_;
  const View& shared_;
  std::mt19937 random_;
  cl_kernel stir_ = kernel_of(cl_.stir_program(), "stir");
  cl_kernel stir_too_ = kernel_of(cl_.stir_program(), "stir_too");
  Family families_[3];
  std::deque<Words> in_flight_;  // what non-blocking writes read from
  cl_event gate_ = nullptr;
  std::vector<std::shared_ptr<Words>> kept_;  // so that no two allocations have one address
  int commands_ = 0;
  int events_ = 0;
};

}  // namespace

int main(int argc, char** argv) {
  if (argc < 2 || argc > 3) {
    std::fputs("usage: random_program SEED [STEPS]\n", stderr);
    return 2;
  }
  alarm(120);  // ends a deadlock
  std::mt19937 random(std::stoul(argv[1]));
  const int steps = argc == 3 ? std::stoi(argv[2]) : 80;
  expect_any_order();
  snapshot_only("stir");

  Session cl;
  std::vector<cl_command_queue> queues(1 + random() % 3);
  for (cl_command_queue& queue : queues)
    queue = cl.new_queue(random() % 3 ? 0 : CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  const View shared = cl.buffer(3 * kBlock, CL_MEM_READ_ONLY);
  std::deque<Worker> workers;
  for (size_t count = 1 + random() % 3; count > 0; --count)
    workers.emplace_back(cl, queues, shared, random());
  while (dropped_event != nullptr && workers.size() > 1) workers.pop_back();
  {
    std::deque<std::jthread> threads;
    for (Worker& worker : workers) threads.emplace_back(&Worker::run, &worker, steps);
  }
  for (cl_command_queue queue : queues) check(clFinish(queue));
}
