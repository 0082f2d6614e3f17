// A context and a queue, and buffers that carry a host model of what they must hold.
#pragma once

#include <memory>

#include "tests/apps/support/check.hpp"

// Words between the sub-buffer offsets that every driver accepts.
constexpr size_t kBlock = 128;

// Words that no earlier call returned.
Words fresh_words(size_t count);

// A buffer or a sub-buffer. Views of one allocation share their model.
struct View {
  cl_mem memory = nullptr;
  std::shared_ptr<Words> allocation;
  std::span<cl_uint> model;

  View part(size_t first_word, size_t count, cl_mem_flags flags = 0) const;
  // Changes the model alone, and returns it.
  const cl_uint* assign(const Words& words) const;
  size_t size() const { return model.size_bytes(); }
  std::string bytes() const { return bytes_of(model); }
};

template <class Value, class Query, class... Keys>
Value info(Query query, Keys... keys) {
  Value value{};
  check(query(keys..., sizeof value, &value, nullptr));
  return value;
}

// Empty if the driver does not know the query.
template <class Element, class Query, class... Keys>
std::vector<Element> info_list(Query query, Keys... keys) {
  size_t size = 0;
  if (query(keys..., 0, nullptr, &size) != CL_SUCCESS || size == 0) return {};
  std::vector<Element> list(size / sizeof(Element));
  check(query(keys..., size, list.data(), nullptr));
  return list;
}

template <class Query, class... Keys>
std::string info_text(Query query, Keys... keys) {
  const std::vector<char> text = info_list<char>(query, keys...);
  return text.empty() ? "" : text.data();
}

template <class Value>
void set_argument(cl_kernel kernel, cl_uint index, const Value& value) {
  check(clSetKernelArg(kernel, index, sizeof value, &value));
}

inline void set_argument(cl_kernel kernel, cl_uint index, const View& view) {
  set_argument(kernel, index, view.memory);
}

template <class... Values>
void set_arguments(cl_kernel kernel, const Values&... values) {
  cl_uint index = 0;
  (set_argument(kernel, index++, values), ...);
}

// How to enqueue a launch. What is left out is the session's own.
struct How {
  cl_command_queue queue = nullptr;
  cl_kernel kernel = nullptr;
  std::vector<cl_event> after;
  cl_event* event = nullptr;
  cl_uint step = 7;
};

// Two kernels, `stir` and `stir_too`, that most cases share so that a driver compiles them once. One
// work-item goes through the words in order, so that overlapping arguments have a defined result.
extern const char* const kStirSource;
void stir_on_host(std::span<const cl_uint> in, std::span<cl_uint> out, cl_uint step = 7);
// Updates the model and declares the launch.
void expect_stir(const View& in, const View& out, cl_uint step = 7, Verdict verdict = {});
void set_stir_arguments(cl_kernel kernel, const View& in, const View& out, cl_uint step = 7);

std::vector<cl_platform_id> all_platforms();
std::vector<cl_device_id> devices_of(cl_platform_id platform);
cl_kernel kernel_of(cl_program program, const char* name);

// Releases nothing: a case that is about releasing does it by hand.
class Session {
 public:
  // The queue is on the first of the devices.
  explicit Session(const std::vector<cl_device_id>& devices = {devices_of(all_platforms()[0])[0]});

  // The device's OpenCL version: 12 for 1.2.
  int version() const;
  bool has_extension(const std::string& name) const;
  bool has_c_feature(const std::string& name) const;
  void need_extension(const std::string& name) const { need(has_extension(name), name); }

  template <class Function>
  Function extension(const char* name) const {
    void* address = clGetExtensionFunctionAddressForPlatform(platform, name);
    need(address != nullptr, name);
    return reinterpret_cast<Function>(address);
  }

  cl_command_queue new_queue(cl_command_queue_properties properties = 0) const;
  cl_event user_event() const { return clCreateUserEvent(context, Checked()); }

  cl_program program(const std::string& source) const;
  // Returns the program. A failure prints the log.
  cl_program build(cl_program program, const std::string& options = "") const;
  cl_kernel kernel(const std::string& source, const char* name, const std::string& options = "") const;
  cl_program stir_program();
  cl_kernel stir_kernel();

  // Holds fresh words.
  View buffer(size_t count = kBlock, cl_mem_flags flags = 0) const;
  void launch(cl_kernel kernel, const std::vector<size_t>& global = {1}, const How& how = {}) const;
  void enqueue_stir(const View& in, const View& out, const How& how = {});
  // Enqueues it and expects it.
  void stir(const View& in, const View& out, const How& how = {});
  // Compares the device's bytes with the model, after all that is on the session's queue.
  void verify(const View& view, Here here = {}) const;

  cl_platform_id platform;
  cl_device_id device;
  cl_context context;
  cl_command_queue queue;

 private:
  cl_program stir_program_ = nullptr;
  cl_kernel stir_kernel_ = nullptr;
};
