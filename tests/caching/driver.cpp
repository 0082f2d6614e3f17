// A driver for tests whose compiler cache goes by a program's source and options alone, and so overlooks an
// edited header. It is laid over the driver that CACHING_OVER names, and keeps binaries in CACHING_FOLDER.

#include <cstdlib>
#include <fstream>
#include <iterator>
#include <map>
#include <string>

#include "tests/wrapped_driver/wrapped_driver.hpp"

namespace wrapped_driver {
namespace {

// For each program that was found in the cache, the one made from that binary.
std::map<cl_program, cl_program> cached;

cl_program in_use(cl_program program) { return cached.contains(program) ? cached[program] : program; }

template <typename Value>
Value program_info(cl_program program, cl_program_info name) {
  Value value{};
  real.clGetProgramInfo(program, name, sizeof value, &value, nullptr);
  return value;
}

std::string path_for(cl_program program, const char* options) {
  size_t size = 0;
  real.clGetProgramInfo(program, CL_PROGRAM_SOURCE, 0, nullptr, &size);
  std::string key(size, '\0');
  real.clGetProgramInfo(program, CL_PROGRAM_SOURCE, size, key.data(), nullptr);
  key += options != nullptr ? options : "";
  return std::getenv("CACHING_FOLDER") + ("/" + std::to_string(std::hash<std::string>()(key)));
}

cl_int build(cl_program program, cl_uint count, const cl_device_id* devices, const char* options,
             void(CL_CALLBACK* done)(cl_program, void*), void* data) {
  const std::string path = path_for(program, options);
  if (std::ifstream file(path, std::ios::binary); file) {
    const std::string binary(std::istreambuf_iterator<char>(file), {});
    const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
    const size_t size = binary.size();
    auto* const device = program_info<cl_device_id>(program, CL_PROGRAM_DEVICES);
    cached[program] = real.clCreateProgramWithBinary(program_info<cl_context>(program, CL_PROGRAM_CONTEXT), 1,
                                                     &device, &size, &bytes, nullptr, nullptr);
    return real.clBuildProgram(cached[program], count, devices, "", done, data);
  }
  const cl_int status = real.clBuildProgram(program, count, devices, options, done, data);
  if (status != CL_SUCCESS) return status;
  std::string binary(program_info<size_t>(program, CL_PROGRAM_BINARY_SIZES), '\0');
  char* place = binary.data();
  real.clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof place, &place, nullptr);
  std::ofstream(path, std::ios::binary) << binary;
  return status;
}

}  // namespace

const char* const kVariableOfDriver = "CACHING_OVER";

void change_table() {
  table->clBuildProgram = build;
  table->clCreateKernel = [](cl_program program, auto... rest) {
    return real.clCreateKernel(in_use(program), rest...);
  };
  table->clGetProgramBuildInfo = [](cl_program program, auto... rest) {
    return real.clGetProgramBuildInfo(in_use(program), rest...);
  };
}

}  // namespace wrapped_driver
