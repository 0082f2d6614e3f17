// Shared virtual memory and Intel's unified shared memory.
#include <CL/cl_ext.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <thread>

#include "tests/apps/fidelity/cases.hpp"

namespace {

enum class Kind { kCoarse, kFine, kUsmHost, kUsmDevice, kUsmShared };

void need_svm(Session& cl, cl_device_svm_capabilities wanted, const char* name) {
  need(
      cl.version() >= 20 &&
          (info<cl_device_svm_capabilities>(clGetDeviceInfo, cl.device, CL_DEVICE_SVM_CAPABILITIES) & wanted),
      name);
}

// An allocation of any kind, and what it must hold.
class Allocation {
 public:
  Allocation(Session& cl, Kind kind, size_t count) : model(fresh_words(count)), cl_(cl), kind_(kind) {
    words = static_cast<cl_uint*>(usm() ? allocate_usm() : allocate_svm());
    require(words != nullptr);
    upload();
  }

  bool usm() const { return kind_ >= Kind::kUsmHost; }
  size_t size() const { return model.size() * sizeof(cl_uint); }
  std::span<cl_uint> from(size_t word) { return std::span(model).subspan(word); }
  void upload() { copy(words, model.data()); }

  void pass(cl_kernel kernel, cl_uint index, size_t word = 0) const {
    check((usm() ? cl_.extension<clSetKernelArgMemPointerINTEL_fn>("clSetKernelArgMemPointerINTEL")
                 : clSetKernelArgSVMPointer)(kernel, index, words + word));
  }

  void fill(cl_uint pattern) {
    model.assign(model.size(), pattern);
    check((usm() ? cl_.extension<clEnqueueMemFillINTEL_fn>("clEnqueueMemFillINTEL") : clEnqueueSVMMemFill)(
        cl_.queue, words, &pattern, sizeof pattern, size(), 0, nullptr, nullptr));
  }

  void verify(Here here = {}) const {
    Words actual(model.size());
    copy(actual.data(), words);
    require(actual == model, here);
  }

  void free() const {
    if (!usm()) return clSVMFree(cl_.context, words);
    check(cl_.extension<clMemBlockingFreeINTEL_fn>("clMemBlockingFreeINTEL")(cl_.context, words));
  }

  cl_uint* words;
  Words model;

 private:
  void* allocate_svm() const {
    const bool fine = kind_ == Kind::kFine;
    need_svm(cl_, fine ? CL_DEVICE_SVM_FINE_GRAIN_BUFFER : CL_DEVICE_SVM_COARSE_GRAIN_BUFFER, "SVM");
    return clSVMAlloc(cl_.context, CL_MEM_READ_WRITE | (fine ? CL_MEM_SVM_FINE_GRAIN_BUFFER : 0), size(), 0);
  }

  void* allocate_usm() const {
    cl_.need_extension("cl_intel_unified_shared_memory");
    if (kind_ == Kind::kUsmHost)
      return cl_.extension<clHostMemAllocINTEL_fn>("clHostMemAllocINTEL")(cl_.context, nullptr, size(), 0,
                                                                          Checked());
    const char* name = kind_ == Kind::kUsmDevice ? "clDeviceMemAllocINTEL" : "clSharedMemAllocINTEL";
    return cl_.extension<clDeviceMemAllocINTEL_fn>(name)(cl_.context, cl_.device, nullptr, size(), 0,
                                                         Checked());
  }

  void copy(void* to, const void* source) const {
    check((usm() ? cl_.extension<clEnqueueMemcpyINTEL_fn>("clEnqueueMemcpyINTEL") : clEnqueueSVMMemcpy)(
        cl_.queue, CL_TRUE, to, source, size(), 0, nullptr, nullptr));
  }

  Session& cl_;
  Kind kind_;
};

void stir_pointers(Session& cl, Allocation& in, size_t in_word, Allocation& out, size_t out_word) {
  cl_kernel kernel = cl.stir_kernel();
  in.pass(kernel, 0, in_word);
  out.pass(kernel, 1, out_word);
  set_argument(kernel, 2, cl_uint(std::min(in.from(in_word).size(), out.from(out_word).size())));
  set_argument(kernel, 3, cl_uint(7));
  cl.launch(kernel);
  stir_on_host(in.from(in_word), out.from(out_word));
  expect({{0, bytes_of(in.from(in_word))}, {1, bytes_of(out.from(out_word))}});
}

template <Kind kind>
void interior_pointers(Session& cl) {
  Allocation first(cl, kind, 100);
  Allocation second(cl, kind, 70);
  stir_pointers(cl, first, 0, second, 0);
  stir_pointers(cl, second, 3, first, 17);
  stir_pointers(cl, first, 5, first, 9);
  first.verify();
}

template <Kind kind>
void pointers_changed_between_launches(Session& cl) {
  Allocation data(cl, kind, 64);
  stir_pointers(cl, data, 0, data, 1);
  data.model = fresh_words(64);
  data.upload();
  stir_pointers(cl, data, 0, data, 1);
  data.fill(5);
  stir_pointers(cl, data, 0, data, 1);

  check(clFinish(cl.queue));
  if (kind == Kind::kCoarse)
    check(clEnqueueSVMMap(cl.queue, CL_TRUE, CL_MAP_WRITE, data.words, data.size(), 0, nullptr, nullptr));
  data.words[0] = data.model[0] = 99;  // with the other kinds, no call gives this store away
  if (kind == Kind::kCoarse) check(clEnqueueSVMUnmap(cl.queue, data.words, 0, nullptr, nullptr));
  stir_pointers(cl, data, 0, data, 1);
  data.verify();
}

template <Kind kind>
void addresses_reused(Session& cl) {
  for (const size_t count : {64, 60, 64, 200, 30}) {
    Allocation data(cl, kind, count);
    stir_pointers(cl, data, 0, data, 2);
    data.verify();
    data.free();
  }
}

void buffer_over_svm(Session& cl) {
  Allocation data(cl, Kind::kCoarse, kBlock);
  const View whole{clCreateBuffer(cl.context, CL_MEM_USE_HOST_PTR, data.size(), data.words, Checked()),
                   nullptr, data.model};
  cl_kernel kernel = cl.stir_kernel();
  set_stir_arguments(kernel, whole, whole);
  data.pass(kernel, 1, 4);
  set_argument(kernel, 2, cl_uint(kBlock - 4));
  cl.launch(kernel);
  stir_on_host(data.model, data.from(4));
  expect({{0, whole.bytes()}, {1, bytes_of(data.from(4))}});
  data.verify();
}

// Sums a list into every node's value, and reverses it, so that pointers come out as well as go in.
constexpr const char* kPointerSource = R"(
typedef struct Node { global struct Node* next; ulong value; } Node;
kernel void reverse(global Node* head) {
  global Node* previous = 0;
  global Node* node = head->next;
  while (node) {
    global Node* next = node->next;
    node->value = head->value += node->value;
    node->next = previous;
    previous = node;
    node = next;
  }
  head->next = previous;
}
kernel void wait_for_host(volatile global uint* flag) {
  for (ulong tries = 0; tries < 4000000000 && !atomic_or(flag, 0); ++tries) {}
  flag[1] = flag[0];
}
)";

struct Node {
  cl_ulong next;
  cl_ulong value;
};

struct NodePlace {
  Allocation* allocation;
  size_t word;
  cl_ulong address() const { return reinterpret_cast<cl_ulong>(allocation->words + word); }
  void store(Node node) const {
    std::copy_n(bytes_of(std::span(&node, 1)).data(), sizeof node,
                reinterpret_cast<char*>(&allocation->model[word]));
  }
};

// The list is head, then nodes of 10, 20 and 30. The second launch depends on what the first left in them.
void reverse_twice(Session& cl, cl_kernel kernel, NodePlace head, NodePlace a, NodePlace b, NodePlace c) {
  const auto store = [&](Node in_head, Node in_a, Node in_b, Node in_c) {
    head.store(in_head);
    a.store(in_a);
    b.store(in_b);
    c.store(in_c);
  };
  store({a.address(), 1}, {b.address(), 10}, {c.address(), 20}, {0, 30});
  for (const NodePlace& place : {head, a, b, c}) place.allocation->upload();
  head.allocation->pass(kernel, 0, head.word);

  cl.launch(kernel);
  store({c.address(), 61}, {0, 11}, {a.address(), 31}, {b.address(), 61});
  expect({{0, bytes_of(head.allocation->from(head.word))}});
  cl.launch(kernel);
  store({a.address(), 164}, {b.address(), 164}, {c.address(), 153}, {0, 122});
  expect({{0, bytes_of(head.allocation->from(head.word))}});
  for (const NodePlace& place : {head, a, b, c}) place.allocation->verify();
}

// The argument points into the middle, and the list goes on before it.
template <Kind kind>
void list_in_one_allocation(Session& cl) {
  Allocation pool(cl, kind, 64);
  reverse_twice(cl, cl.kernel(kPointerSource, "reverse"), {&pool, 16}, {&pool, 40}, {&pool, 0}, {&pool, 60});
}

template <Kind kind>
void list_named_by_exec_info(Session& cl) {
  Allocation head(cl, kind, 4);
  Allocation first(cl, kind, 64);
  Allocation second(cl, kind, 32);
  cl_kernel kernel = cl.kernel(kPointerSource, "reverse");
  const void* others[] = {first.words, second.words + (head.usm() ? 0 : 8)};
  check(clSetKernelExecInfo(kernel,
                            head.usm() ? CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL : CL_KERNEL_EXEC_INFO_SVM_PTRS,
                            sizeof others, others));
  reverse_twice(cl, kernel, {&head, 0}, {&first, 12}, {&second, 8}, {&first, 0});
}

// The kernel is given a buffer, and the list in it has the addresses of the SVM beneath.
void list_in_buffer_over_svm(Session& cl) {
  Allocation pool(cl, Kind::kCoarse, 64);
  const NodePlace head{&pool, 0};
  const NodePlace node{&pool, 28};
  head.store({node.address(), 1});
  node.store({0, 10});
  pool.upload();
  cl_kernel kernel = cl.kernel(kPointerSource, "reverse");
  set_arguments(kernel,
                clCreateBuffer(cl.context, CL_MEM_USE_HOST_PTR, pool.size() / 2, pool.words, Checked()));
  cl.launch(kernel);
  head.store({node.address(), 11});
  node.store({0, 11});
  expect({{0, bytes_of(pool.from(0).first(32))}});
  pool.verify();
}

// A thread of the host's works on another part of the allocation meanwhile.
void buffer_over_part_of_busy_svm(Session& cl) {
  Allocation pool(cl, Kind::kFine, 1 << 16);
  const View part{clCreateBuffer(cl.context, CL_MEM_USE_HOST_PTR, 4 * kBlock, pool.words, Checked()), nullptr,
                  pool.from(0).first(kBlock)};
  const std::jthread writer([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) ++std::atomic_ref(pool.words[60'000]);
  });
  for (int round = 0; round < 3; ++round) cl.stir(part, part);
  cl.verify(part);
}

void list_by_indirect_access(Session& cl) {
  Allocation head(cl, Kind::kUsmDevice, 4);
  Allocation host(cl, Kind::kUsmHost, 16);
  Allocation device(cl, Kind::kUsmDevice, 16);
  Allocation shared(cl, Kind::kUsmShared, 16);
  cl_kernel kernel = cl.kernel(kPointerSource, "reverse");
  const cl_bool yes = CL_TRUE;
  for (const cl_kernel_exec_info access :
       {CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL, CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL,
        CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL})
    check(clSetKernelExecInfo(kernel, access, sizeof yes, &yes));
  reverse_twice(cl, kernel, {&head, 0}, {&host, 4}, {&device, 8}, {&shared, 12});
}

// The kernel ends only when the host, back from the enqueue, raises a flag.
void kernel_waits_for_host(Session& cl) {
  need_svm(cl, CL_DEVICE_SVM_ATOMICS, "SVM atomics");
  auto* flag = static_cast<cl_uint*>(
      clSVMAlloc(cl.context, CL_MEM_READ_WRITE | CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS, 8, 0));
  flag[0] = flag[1] = 0;
  cl_kernel kernel = cl.kernel(kPointerSource, "wait_for_host");
  check(clSetKernelArgSVMPointer(kernel, 0, flag));
  cl.launch(kernel);
  check(clFlush(cl.queue));
  std::this_thread::sleep_for(std::chrono::milliseconds(100));  // a snapshot finds the flag still down
  std::atomic_ref(flag[0]).store(1);
  check(clFinish(cl.queue));
  require(flag[1] == 1);
  expect({}, {"exact unverified skipped", "atomics"});
}

// The free is queued behind that kernel, and another launch comes before the flag goes up.
void free_queued_behind_waiting_kernel(Session& cl) {
  need_svm(cl, CL_DEVICE_SVM_ATOMICS, "SVM atomics");
  const View data = cl.buffer();
  cl.stir_kernel();
  void* flag =
      clSVMAlloc(cl.context, CL_MEM_READ_WRITE | CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS, 8, 0);
  *static_cast<cl_uint*>(flag) = 0;
  cl_kernel kernel = cl.kernel(kPointerSource, "wait_for_host");
  check(clSetKernelArgSVMPointer(kernel, 0, flag));
  cl.launch(kernel);
  expect({}, unsound("atomics"));
  check(clEnqueueSVMFree(cl.queue, 1, &flag, nullptr, nullptr, 0, nullptr, nullptr));
  cl.stir(data, data);
  std::atomic_ref(*static_cast<cl_uint*>(flag)).store(1);
  cl.verify(data);
}

void system_pointer(Session& cl) {
  need_svm(cl, CL_DEVICE_SVM_FINE_GRAIN_SYSTEM, "system SVM");
  Words host = fresh_words(kBlock);
  const View out = cl.buffer();
  cl_kernel kernel = cl.stir_kernel();
  set_stir_arguments(kernel, out, out);
  check(clSetKernelArgSVMPointer(kernel, 0, host.data()));
  cl.launch(kernel);
  stir_on_host(host, out.model);
  expect({}, unsound("SVM"));
  cl.verify(out);
}

const Topic kSvmCases("svm", {{"coarse_interior", interior_pointers<Kind::kCoarse>},
                              {"fine_interior", interior_pointers<Kind::kFine>},
                              {"coarse_changed_between", pointers_changed_between_launches<Kind::kCoarse>},
                              {"fine_changed_between", pointers_changed_between_launches<Kind::kFine>},
                              {"addresses_reused", addresses_reused<Kind::kCoarse>},
                              {"buffer_over_svm", buffer_over_svm},
                              {"list_in_one_allocation", list_in_one_allocation<Kind::kCoarse>},
                              {"buffer_over_part_of_busy_svm", buffer_over_part_of_busy_svm},
                              {"list_in_buffer_over_svm", list_in_buffer_over_svm},
                              {"list_named_by_exec_info", list_named_by_exec_info<Kind::kCoarse>},
                              {"kernel_waits_for_host", kernel_waits_for_host},
                              {"free_queued_behind_waiting_kernel", free_queued_behind_waiting_kernel},
                              {"system_pointer", system_pointer}});

const Topic kUsmCases("usm", {{"host_interior", interior_pointers<Kind::kUsmHost>},
                              {"device_interior", interior_pointers<Kind::kUsmDevice>},
                              {"shared_interior", interior_pointers<Kind::kUsmShared>},
                              {"changed_between", pointers_changed_between_launches<Kind::kUsmShared>},
                              {"addresses_reused", addresses_reused<Kind::kUsmDevice>},
                              {"list_in_one_allocation", list_in_one_allocation<Kind::kUsmDevice>},
                              {"list_named_by_exec_info", list_named_by_exec_info<Kind::kUsmShared>},
                              {"list_by_indirect_access", list_by_indirect_access}});

}  // namespace
