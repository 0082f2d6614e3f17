// A driver for tests that behaves as GPU drivers do, over the CPU driver that GPU_LIKE_OVER names. It is no
// GPU. docs/reference/drivers.md lists its behaviours; each file here adds some to the dispatch table.
#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <string>

#include "tests/wrapped_driver/wrapped_driver.hpp"

namespace gpu_like {

using wrapped_driver::platform;
using wrapped_driver::real;
using wrapped_driver::table;

// Never destroyed, since exit handlers call OpenCL too.
template <typename T>
T& the() {
  static T* const instance = new T;
  return *instance;
}

struct Extensions : std::map<std::string, void*> {
  template <typename Function>
  void add(const char* name, Function function) {
    (*this)[name] = reinterpret_cast<void*>(+function);
  }
};

// Null if the CPU driver lacks it.
template <typename Function>
Function real_extension(const char* name) {
  return reinterpret_cast<Function>(real.clGetExtensionFunctionAddressForPlatform(platform, name));
}

template <typename T, typename Function, typename... Keys>
T ask(Function function, Keys... keys) {
  T value{};
  function(keys..., sizeof value, &value, nullptr);
  return value;
}

template <typename Result>
Result refuse(cl_int error, cl_int* status) {
  if (status != nullptr) *status = error;
  return nullptr;
}

// Bytes that have crossed between the host and the device.
inline std::atomic<uint64_t> to_device = 0;
inline std::atomic<uint64_t> to_host = 0;

// Differs from call to call, and from run to run.
void fill_with_garbage(void* memory, size_t size);
bool is_svm_or_usm(const void* pointer);

// Lasts for one enqueuing call. Unless that blocks, its command waits for a flush.
class Submission {
 public:
  Submission(cl_command_queue queue, bool blocks);
  Submission(const Submission&) = delete;
  Submission& operator=(const Submission&) = delete;
  ~Submission();

 private:
  cl_command_queue queue_;
  bool blocks_;
};
void flush_all();

// In this order, since each builds on the table as the ones before have left it.
void add_own_memory();
void add_maps();
void add_pointers();
void add_transfer_counts();
void add_held_submission();
void add_event_habits();
void add_chosen_habits();
void add_vendor_functions();

}  // namespace gpu_like
