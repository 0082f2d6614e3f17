// An application that does what its arguments say, to 64 floats that start as 1, 2, 3 and so on.
//
//   NAME         launches that kernel of the latest program on them
//   build=FILE   builds a program from source, with the options of $OPTIONS
//   save=FILE    writes the latest program's binary
//   load=FILE    makes a program of a binary, and gives up if that is refused
//   rank=N       what follows is for that rank of Open MPI alone; "rank=" is for all again
//   set=VALUE    writes it to the second float
//   fresh=       takes new memory that nothing has written
//   print=       prints the second float
//   say=TEXT     prints the text
//   exit=STATUS
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <numeric>

#include "tests/apps/support/session.hpp"

namespace {

constexpr size_t kFloats = 64;

std::string variable(const char* name) { return std::getenv(name) != nullptr ? std::getenv(name) : ""; }

std::string content_of(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  require(file.is_open());
  return {std::istreambuf_iterator<char>(file), {}};
}

class Script {
 public:
  Script() {
    std::vector<float> numbers(kFloats);
    std::iota(numbers.begin(), numbers.end(), 1.0F);
    memory_ =
        clCreateBuffer(cl_.context, CL_MEM_COPY_HOST_PTR, kFloats * sizeof(float), numbers.data(), Checked());
  }

  void launch(const std::string& name) {
    cl_kernel kernel = kernel_of(program_, name.c_str());
    set_arguments(kernel, memory_);
    cl_.launch(kernel, {kFloats});
  }

  void obey(const std::string& verb, const std::string& value) {
    if (verb == "build") program_ = cl_.build(cl_.program(content_of(value)), variable("OPTIONS"));
    if (verb == "save") save(value);
    if (verb == "load") load(content_of(value));
    if (verb == "fresh") memory_ = clCreateBuffer(cl_.context, 0, 1 << 16, nullptr, Checked());
    if (verb == "say") std::printf("[%s]\n", value.c_str());
    if (verb == "exit") std::exit(std::stoi(value));
    float number = verb == "set" ? std::stof(value) : 0;
    constexpr size_t kSize = sizeof number;
    if (verb == "set")
      check(clEnqueueWriteBuffer(cl_.queue, memory_, CL_TRUE, kSize, kSize, &number, 0, nullptr, nullptr));
    if (verb != "print") return;
    check(clEnqueueReadBuffer(cl_.queue, memory_, CL_TRUE, kSize, kSize, &number, 0, nullptr, nullptr));
    std::printf("%g\n", number);
  }

  void finish() const { check(clFinish(cl_.queue)); }

 private:
  void save(const std::string& path) const {
    std::string binary(info<size_t>(clGetProgramInfo, program_, CL_PROGRAM_BINARY_SIZES), '\0');
    char* place = binary.data();
    check(clGetProgramInfo(program_, CL_PROGRAM_BINARIES, sizeof place, &place, nullptr));
    std::ofstream(path, std::ios::binary) << binary;
  }

  void load(const std::string& binary) {
    const size_t size = binary.size();
    const auto* start = reinterpret_cast<const unsigned char*>(binary.data());
    program_ = clCreateProgramWithBinary(cl_.context, 1, &cl_.device, &size, &start, nullptr, Checked());
    cl_.build(program_);
  }

  Session cl_;
  cl_mem memory_ = nullptr;
  cl_program program_ = nullptr;
};

}  // namespace

int main(int argc, char** argv) try {
  Script script;
  bool is_ours = true;
  for (const std::string word : std::span(argv + 1, argc - 1)) {
    const size_t equals = word.find('=');
    const std::string verb = word.substr(0, equals);
    const std::string value = word.substr(equals + 1);
    if (verb == "rank") is_ours = value.empty() || value == variable("OMPI_COMM_WORLD_RANK");
    if (is_ours) equals == std::string::npos ? script.launch(word) : script.obey(verb, value);
  }
  script.finish();
} catch (const std::exception&) {
  return 2;
}
