// A driver for tests whose optimiser has a planted fault, over the driver that FAULTY_OVER names. Its
// device's name is "faulty". Unless a build has -cl-opt-disable:
//   FAULTY_PATTERN, FAULTY_BECOMES   a regular expression, and what replaces each match in a source
//   FAULTY_CRASHES                   a regular expression that makes the compiler abort
//   FAULTY_OPCODES                   "131 129": each SPIR-V instruction of the first opcode gets the second
// With FAULTY_BINARY, every program's binary is that text and a NUL, as NVIDIA's PTX is.
// FAULTY_DEVICE names one of the failures in device_faults.hpp.

#include <cstdlib>
#include <cstring>
#include <map>
#include <regex>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

#include "tests/faulty/device_faults.hpp"
#include "tests/wrapped_driver/wrapped_driver.hpp"

namespace wrapped_driver {
namespace {

std::string variable(const char* name) { return std::getenv(name) != nullptr ? std::getenv(name) : ""; }

// A program's text is fixed before its options are known, so each has a twin with the fault, which a build
// without -cl-opt-disable puts in its place.
struct Twin {
  cl_program program = nullptr;
  bool crashes = false;
  bool is_chosen = false;
};
std::map<cl_program, Twin> twins;

cl_program chosen(cl_program program) { return twins[program].is_chosen ? twins[program].program : program; }

cl_program with_source(cl_context context, cl_uint count, const char** texts, const size_t* sizes,
                       cl_int* status) {
  std::string source;
  for (cl_uint i = 0; i < count; ++i)
    source += sizes != nullptr && sizes[i] != 0 ? std::string(texts[i], sizes[i]) : std::string(texts[i]);
  cl_program program = real.clCreateProgramWithSource(context, count, texts, sizes, status);
  const std::string crashes = variable("FAULTY_CRASHES");
  twins[program] = {.crashes = !crashes.empty() && std::regex_search(source, std::regex(crashes))};
  if (const std::string pattern = variable("FAULTY_PATTERN"); !pattern.empty()) {
    source = std::regex_replace(source, std::regex(pattern), variable("FAULTY_BECOMES"));
    const char* text = source.c_str();
    twins[program].program = real.clCreateProgramWithSource(context, 1, &text, nullptr, nullptr);
  }
  return program;
}

cl_program with_il(cl_context context, const void* module, size_t size, cl_int* status) {
  constexpr size_t kHeaderWords = 5;
  uint32_t from = 0;
  uint32_t to = 0;
  std::istringstream(variable("FAULTY_OPCODES")) >> from >> to;
  std::vector<uint32_t> words(size / sizeof(uint32_t));
  std::memcpy(words.data(), module, words.size() * sizeof(uint32_t));
  for (size_t at = kHeaderWords; at < words.size() && words[at] >> 16 != 0; at += words[at] >> 16) {
    if ((words[at] & 0xffff) == from) words[at] += to - from;
  }
  cl_program program = real.clCreateProgramWithIL(context, module, size, status);
  twins[program] = {real.clCreateProgramWithIL(context, words.data(), size, nullptr)};
  return program;
}

cl_int build(cl_program program, cl_uint count, const cl_device_id* devices, const char* options,
             void(CL_CALLBACK* done)(cl_program, void*), void* data) {
  Twin& twin = twins[program];
  const bool optimizes = options == nullptr || std::strstr(options, "-cl-opt-disable") == nullptr;
  if (optimizes && twin.crashes) std::abort();
  twin.is_chosen = optimizes && twin.program != nullptr;
  return real.clBuildProgram(chosen(program), count, devices, options, done, data);
}

cl_int device_info(cl_device_id device, cl_device_info name, size_t room, void* value, size_t* size) {
  constexpr char kName[] = "faulty";
  if (name != CL_DEVICE_NAME) return real.clGetDeviceInfo(device, name, room, value, size);
  if (value != nullptr && room < sizeof kName) return CL_INVALID_VALUE;
  if (value != nullptr) std::memcpy(value, kName, sizeof kName);
  if (size != nullptr) *size = sizeof kName;
  return CL_SUCCESS;
}

cl_int program_info(cl_program program, cl_program_info name, size_t room, void* value, size_t* size) {
  const cl_int status =
      real.clGetProgramInfo(program, name, room, name == CL_PROGRAM_BINARIES ? nullptr : value, size);
  if (status != CL_SUCCESS || value == nullptr) return status;
  const std::string binary = variable("FAULTY_BINARY");
  if (name == CL_PROGRAM_BINARY_SIZES) *static_cast<size_t*>(value) = binary.size() + 1;
  if (name == CL_PROGRAM_BINARIES)
    std::memcpy(*static_cast<char**>(value), binary.c_str(), binary.size() + 1);
  return status;
}

}  // namespace

const char* const kVariableOfDriver = "FAULTY_OVER";

void change_table() {
  add_device_fault(variable("FAULTY_DEVICE"));
  table->clGetDeviceInfo = device_info;
  table->clCreateProgramWithSource = with_source;
  table->clCreateProgramWithIL = with_il;
  table->clBuildProgram = build;
  if (!variable("FAULTY_BINARY").empty()) table->clGetProgramInfo = program_info;
  table->clGetProgramBuildInfo = [](cl_program program, auto... rest) {
    return real.clGetProgramBuildInfo(chosen(program), rest...);
  };
  table->clCreateKernel = [](cl_program program, auto... rest) {
    return real.clCreateKernel(chosen(program), rest...);
  };
  table->clSetProgramSpecializationConstant = [](cl_program program, auto... rest) {
    if (twins[program].program != nullptr)
      real.clSetProgramSpecializationConstant(twins[program].program, rest...);
    return real.clSetProgramSpecializationConstant(program, rest...);
  };
  table->clReleaseProgram = [](cl_program program) {
    if (cl_program twin = std::exchange(twins[program], {}).program) real.clReleaseProgram(twin);
    return real.clReleaseProgram(program);
  };
}

}  // namespace wrapped_driver
