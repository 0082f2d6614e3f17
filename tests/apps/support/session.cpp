#include "tests/apps/support/session.hpp"

#include <algorithm>
#include <atomic>
#include <cstdio>

const char* const kStirSource = R"(
kernel void stir(global const uint* in, global uint* out, uint count, uint step) {
  for (uint i = 0; i < count; ++i) out[i] = out[i] * 3 + in[i] + step;
}
kernel void stir_too(global const uint* in, global uint* out, uint count, uint step) {
  for (uint i = 0; i < count; ++i) out[i] = out[i] * 3 + in[i] + step;
}
)";

Words fresh_words(size_t count) {
  static std::atomic<cl_uint> used = 1;
  cl_uint next = used.fetch_add(count);
  Words words(count);
  for (cl_uint& word : words) word = next++ * 2654435761U;
  return words;
}

View View::part(size_t first_word, size_t count, cl_mem_flags flags) const {
  const cl_buffer_region region{first_word * sizeof(cl_uint), count * sizeof(cl_uint)};
  return {clCreateSubBuffer(memory, flags, CL_BUFFER_CREATE_TYPE_REGION, &region, Checked()), allocation,
          model.subspan(first_word, count)};
}

const cl_uint* View::assign(const Words& words) const {
  std::copy(words.begin(), words.end(), model.begin());
  return model.data();
}

void stir_on_host(std::span<const cl_uint> in, std::span<cl_uint> out, cl_uint step) {
  const size_t count = std::min(in.size(), out.size());
  for (size_t i = 0; i < count; ++i) out[i] = out[i] * 3 + in[i] + step;
}

void expect_stir(const View& in, const View& out, cl_uint step, Verdict verdict) {
  stir_on_host(in.model, out.model, step);
  expect({{0, in.bytes()}, {1, out.bytes()}}, verdict);
}

void set_stir_arguments(cl_kernel kernel, const View& in, const View& out, cl_uint step) {
  set_arguments(kernel, in, out, cl_uint(std::min(in.model.size(), out.model.size())), step);
}

std::vector<cl_platform_id> all_platforms() {
  cl_uint count = 0;
  check(clGetPlatformIDs(0, nullptr, &count));
  std::vector<cl_platform_id> platforms(count);
  check(clGetPlatformIDs(count, platforms.data(), nullptr));
  return platforms;
}

std::vector<cl_device_id> devices_of(cl_platform_id platform) {
  cl_uint count = 0;
  check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count));
  std::vector<cl_device_id> devices(count);
  check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, count, devices.data(), nullptr));
  return devices;
}

cl_kernel kernel_of(cl_program program, const char* name) { return clCreateKernel(program, name, Checked()); }

Session::Session(const std::vector<cl_device_id>& devices)
    : platform(info<cl_platform_id>(clGetDeviceInfo, devices[0], CL_DEVICE_PLATFORM)), device(devices[0]) {
  context = clCreateContext(nullptr, devices.size(), devices.data(), nullptr, nullptr, Checked());
  queue = new_queue();
}

int Session::version() const {
  const std::string text = info_text(clGetDeviceInfo, device, CL_DEVICE_VERSION);  // "OpenCL 1.2 ..."
  return (text.at(7) - '0') * 10 + text.at(9) - '0';
}

bool Session::has_extension(const std::string& name) const {
  return (info_text(clGetDeviceInfo, device, CL_DEVICE_EXTENSIONS) + " ").find(name + " ") !=
         std::string::npos;
}

bool Session::has_c_feature(const std::string& name) const {
  if (version() < 30) return false;
  const auto features = info_list<cl_name_version>(clGetDeviceInfo, device, CL_DEVICE_OPENCL_C_FEATURES);
  return std::any_of(features.begin(), features.end(),
                     [&](const auto& feature) { return feature.name == name; });
}

cl_command_queue Session::new_queue(cl_command_queue_properties properties) const {
  const auto offered = info<cl_command_queue_properties>(clGetDeviceInfo, device, CL_DEVICE_QUEUE_PROPERTIES);
  need((properties & ~offered) == 0, "out-of-order queues");
  return clCreateCommandQueue(context, device, properties, Checked());
}

cl_program Session::program(const std::string& source) const {
  const char* text = source.c_str();
  return clCreateProgramWithSource(context, 1, &text, nullptr, Checked());
}

cl_program Session::build(cl_program program, const std::string& options) const {
  const cl_int status = clBuildProgram(program, 0, nullptr, options.c_str(), nullptr, nullptr);
  if (status != CL_SUCCESS)
    std::fputs(info_text(clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_LOG).c_str(), stderr);
  check(status);
  return program;
}

cl_kernel Session::kernel(const std::string& source, const char* name, const std::string& options) const {
  return kernel_of(build(program(source), options), name);
}

cl_program Session::stir_program() {
  if (!stir_program_) stir_program_ = build(program(kStirSource));
  return stir_program_;
}

cl_kernel Session::stir_kernel() {
  if (!stir_kernel_) stir_kernel_ = kernel_of(stir_program(), "stir");
  return stir_kernel_;
}

View Session::buffer(size_t count, cl_mem_flags flags) const {
  const auto words = std::make_shared<Words>(fresh_words(count));
  return {clCreateBuffer(context, flags | CL_MEM_COPY_HOST_PTR, count * sizeof(cl_uint), words->data(),
                         Checked()),
          words, *words};
}

void Session::launch(cl_kernel kernel, const std::vector<size_t>& global, const How& how) const {
  check(clEnqueueNDRangeKernel(how.queue ? how.queue : queue, kernel, global.size(), nullptr, global.data(),
                               nullptr, how.after.size(), how.after.empty() ? nullptr : how.after.data(),
                               how.event));
}

void Session::enqueue_stir(const View& in, const View& out, const How& how) {
  cl_kernel chosen = how.kernel ? how.kernel : stir_kernel();
  set_stir_arguments(chosen, in, out, how.step);
  launch(chosen, {1}, how);
}

void Session::stir(const View& in, const View& out, const How& how) {
  enqueue_stir(in, out, how);
  expect_stir(in, out, how.step);
}

void Session::verify(const View& view, Here here) const {
  Words words(view.model.size());
  check(clEnqueueReadBuffer(queue, view.memory, CL_TRUE, 0, view.size(), words.data(), 0, nullptr, nullptr),
        here);
  require(bytes_of(words) == view.bytes(), here);
}
