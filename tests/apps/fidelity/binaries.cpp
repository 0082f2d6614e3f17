// Programs that do not come as source: drivers' binaries and SPIR-V.
#include <CL/cl_ext.h>
#include <spirv-tools/libspirv.h>

#include <cstring>
#include <fstream>
#include <sstream>

#include "tests/apps/fidelity/programs.hpp"

namespace {

constexpr const char* kAddNine = "kernel void add(global uint* data) { data[0] += NINE; }";

std::string binary_of(cl_program program) {
  std::string binary(info<size_t>(clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES), '\0');
  char* where = binary.data();
  check(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof where, &where, nullptr));
  return binary;
}

// Null if the binary is refused.
cl_program from_binary(Session& cl, const std::string& binary) {
  const size_t size = binary.size();
  const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
  cl_program program = clCreateProgramWithBinary(cl.context, 1, &cl.device, &size, &bytes, nullptr, nullptr);
  return program && clBuildProgram(program, 0, nullptr, "", nullptr, nullptr) == CL_SUCCESS ? program
                                                                                            : nullptr;
}

void binary_built_here(Session& cl) {
  cl_program original = cl.build(cl.program(kAddNine), "-DNINE=9");
  const std::string binary = binary_of(original);
  check(clReleaseProgram(original));
  cl_program program = from_binary(cl, binary);
  require(program != nullptr);
  run_add(cl, program, 9);
}

// The harness keeps ../cache from the native run, so the captured run never sees the source.
void binary_from_cache(Session& cl) {
  std::ostringstream cached;
  cached << std::ifstream("../cache/add.bin", std::ios::binary).rdbuf();
  cl_program program = cached.str().empty() ? nullptr : from_binary(cl, cached.str());
  if (!program) {
    program = cl.build(cl.program(kAddNine), "-DNINE=9");
    write_file("../cache/add.bin", binary_of(program));
  }
  run_add(cl, program, 9);
}

// data[0] += small + (uint)(large >> 32), where both are specialization constants: 5 and 0 by default.
constexpr const char* kAddAssembly = R"(
           OpCapability Addresses
           OpCapability Kernel
           OpCapability Int64
           OpMemoryModel Physical64 OpenCL
           OpEntryPoint Kernel %add "add"
           OpName %data "data"
           OpDecorate %small SpecId 1
           OpDecorate %large SpecId 70
   %void = OpTypeVoid
   %uint = OpTypeInt 32 0
  %ulong = OpTypeInt 64 0
%pointer = OpTypePointer CrossWorkgroup %uint
   %type = OpTypeFunction %void %pointer
  %small = OpSpecConstant %uint 5
  %large = OpSpecConstant %ulong 0
  %shift = OpConstant %ulong 32
    %add = OpFunction %void None %type
   %data = OpFunctionParameter %pointer
  %entry = OpLabel
    %old = OpLoad %uint %data Aligned 4
   %high = OpShiftRightLogical %ulong %large %shift
 %narrow = OpUConvert %uint %high
 %amount = OpIAdd %uint %small %narrow
    %new = OpIAdd %uint %old %amount
           OpStore %data %new Aligned 4
           OpReturn
           OpFunctionEnd
)";

cl_program from_spirv(Session& cl, clCreateProgramWithILKHR_fn create) {
  cl.need_extension("cl_khr_il_program");
  spv_binary module = nullptr;
  require(spvTextToBinary(spvContextCreate(SPV_ENV_UNIVERSAL_1_0), kAddAssembly, std::strlen(kAddAssembly),
                          &module, nullptr) == SPV_SUCCESS);
  cl_program program = create(cl.context, module->code, module->wordCount * sizeof *module->code, Checked());
  spvBinaryDestroy(module);
  return program;
}

void spirv_through_core(Session& cl) { run_add(cl, cl.build(from_spirv(cl, clCreateProgramWithIL)), 5); }

void spirv_through_extension(Session& cl) {
  run_add(cl, cl.build(from_spirv(cl, cl.extension<clCreateProgramWithILKHR_fn>("clCreateProgramWithILKHR"))),
          5);
}

// A value counts as it stood at the build.
void specialization_constants(Session& cl) {
  cl_program program = from_spirv(cl, clCreateProgramWithIL);
  const auto specialize = [&](cl_uint id, auto value) {
    check(clSetProgramSpecializationConstant(program, id, sizeof value, &value));
  };
  specialize(1, cl_uint(1));
  specialize(1, cl_uint(20));
  specialize(70, cl_ulong(300) << 32);
  cl.build(program);
  specialize(1, cl_uint(4000));
  run_add(cl, program, 320);
}

void specialization_through_extension(Session& cl) {
  const auto specialize =
      cl.extension<decltype(&clSetProgramSpecializationConstant)>("clSetProgramSpecializationConstant");
  cl_program program = from_spirv(cl, clCreateProgramWithIL);
  const cl_uint amount = 42;
  check(specialize(program, 1, sizeof amount, &amount));
  run_add(cl, cl.build(program), amount);
}

const Topic kBinaryCases("binary", {{"built_here", binary_built_here}, {"from_cache", binary_from_cache}});
const Topic kSpirvCases("spirv", {{"core", spirv_through_core},
                                  {"extension", spirv_through_extension},
                                  {"constant_through_extension", specialization_through_extension},
                                  {"specialization_constants", specialization_constants}});

}  // namespace
