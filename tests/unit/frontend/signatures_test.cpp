#include <gmock/gmock.h>
#include <spirv-tools/libspirv.hpp>

#include "common/base/bytes.hpp"
#include "common/base/error.hpp"
#include "frontend/frontend.hpp"

namespace clc::frontend {
namespace {

using testing::ElementsAre;
using ParameterKind = Parameter::Kind;

std::string layout_text(const Type& type) {
  if (type.kind == Type::Kind::kBytes) return fmt::format("bytes({})", type.size);
  if (type.kind != Type::Kind::kStruct) return type.name;
  std::string text = "{";
  for (const Field& field : type.fields) {
    text += fmt::format("{}@{}:{} ", field.name, field.offset, layout_text(*field.type));
  }
  return fmt::format("{}size {}}}", text, type.size);
}

std::vector<std::string> layouts(const ProgramTypes& types) {
  std::vector<std::string> texts;
  for (const Parameter& parameter : types.kernels.at("k").parameters) {
    texts.push_back(layout_text(*parameter.type));
  }
  return texts;
}

template <typename T>
std::vector<T> each(const ProgramTypes& types, T Parameter::*member) {
  std::vector<T> values;
  for (const Parameter& parameter : types.kernels.at("k").parameters) values.push_back(parameter.*member);
  return values;
}

TEST(SourceTypes, ResolvesTypedefsMacrosAndKinds) {
  const ProgramTypes types = types_of_source(R"(
      #if PRECISION == 32
      typedef float real;
      #endif
      #define ENTRY(name) __kernel __attribute__((reqd_work_group_size(1, 1, 1))) void name
      typedef sampler_t lookup;
      __attribute__((noinline)) void helper(int kernel_size) {}
      ENTRY(k)(const __global real* restrict x, constant uint4 table[], local half* tile, ulong n,
               read_only image2d_t image, lookup how, global void* any, read_only pipe int in, queue_t q) {
        this is not OpenCL;
      }
      kernel void k(const global real*, constant uint4*, local half*, ulong, image2d_t, lookup, global void*,
                    pipe int, queue_t);)",
                                             "-D PRECISION=32 -cl-std=CL2.0 -cl-intel-no-such-option", {});
  EXPECT_EQ(types.kernels.size(), 1);
  EXPECT_THAT(layouts(types), ElementsAre("float", "uint4", "half", "ulong", "bytes(1)", "bytes(1)",
                                          "bytes(1)", "bytes(1)", "bytes(1)"));
  EXPECT_THAT(each(types, &Parameter::kind),
              ElementsAre(ParameterKind::kGlobal, ParameterKind::kConstant, ParameterKind::kLocal,
                          ParameterKind::kValue, ParameterKind::kImage, ParameterKind::kSampler,
                          ParameterKind::kGlobal, ParameterKind::kPipe, ParameterKind::kQueue));
  EXPECT_EQ(each(types, &Parameter::name)[0], "x");
  EXPECT_EQ(each(types, &Parameter::type_name)[0], "real*");
  EXPECT_EQ(each(types, &Parameter::type_name)[4], "image2d_t");
}

TEST(SourceTypes, LaysOutStructs) {
  const ProgramTypes types = types_of_source(R"(
      typedef struct Node { char tag; float3 at; global struct Node* next; int ids[2][3]; } Node;
      struct __attribute__((packed)) Packed { char a; enum { ONE } b; struct { short c; }; };
      union Either { float f; int i; };
      struct Open { int count; float values[]; };
      kernel void k(global Node* a, struct Packed b, global union Either* c, global struct Open* d,
                    global atomic_uint* e) {})",
                                             "-cl-std=CL2.0", {});
  EXPECT_THAT(layouts(types),
              ElementsAre("{tag@0:char at@16:float3 next@32:pointer ids@40:int[2][3] size 64}",
                          "{a@0:char b@1:uint c@5:short size 7}", "bytes(4)", "bytes(1)", "uint"));
}

TEST(SourceTypes, OnlyTheDevicesMacrosAreDefined) {
  const std::string source = R"(
      #if defined(cl_khr_fp64) && __OPENCL_VERSION__ >= CL_VERSION_1_2
      kernel void k(global double2* x, global size_t* n) {}
      #else
      kernel void k(global float* x, global size_t* n) {}
      #endif)";
  EXPECT_THAT(layouts(types_of_source(source, "", {"cl_khr_fp64=1", "__OPENCL_VERSION__=300"})),
              ElementsAre("double2", "ulong"));
  EXPECT_THAT(
      layouts(types_of_source(source, "-cl-std=CL3.1", {"__OPENCL_VERSION__=300", "__SIZEOF_POINTER__=4"})),
      ElementsAre("float", "uint"));
}

TEST(SourceTypes, AnErrorGivesUntypedBytesAndNeverAGuess) {
  const ProgramTypes types = types_of_source(R"(
      typedef vendor_float real;
      typedef real alias;
      struct Holder { float a; alias b; };
      typedef struct { char a; float b; } VENDOR_PACKED Pair;
      kernel void k(global alias* a, global struct Holder* b, global flaot* c, global Pair* d, global float* e) {})",
                                             "", {});
  EXPECT_THAT(layouts(types), ElementsAre("bytes(1)", "bytes(1)", "bytes(1)", "bytes(1)", "float"));
  EXPECT_THROW(types_of_source("#ifndef VENDOR\n#error unsupported\n#endif\nkernel void k() {}", "", {}),
               Error);
}

TEST(SourceTypes, FindsStateThatOutlivesALaunch) {
  const auto has_state = [](const char* source, const char* options) {
    return !types_of_source(source, options, {}).program_variables.empty();
  };
  EXPECT_TRUE(has_state("global int count; kernel void k() {}", "-cl-std=CL2.0"));
  EXPECT_TRUE(has_state("int count; kernel void k() {}", ""));
  EXPECT_TRUE(has_state("kernel void k() { static global int count; }", "-cl-std=CL2.0"));
  EXPECT_TRUE(has_state("kernel void k() { static int count; }", ""));
  const char* stateless = R"(
      constant int table[2] = {1, 2};
      const sampler_t how = CLK_FILTER_NEAREST;
      static int twice(int x) { return 2 * x; }
      kernel void k() { local int shared; int own; static constant int one = 1; })";
  EXPECT_FALSE(has_state(stateless, ""));
  EXPECT_FALSE(has_state(stateless, "-cl-std=CL2.0"));
}

TEST(SourceTypes, FindsDeviceSideEnqueue) {
  const std::string source = R"(
      kernel void k() {
      #ifdef NESTED
        enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_1D(1), ^{});
      #endif
      })";
  EXPECT_TRUE(types_of_source(source, "-cl-std=CL2.0 -DNESTED", {}).enqueues_kernels);
  EXPECT_FALSE(types_of_source(source, "-cl-std=CL2.0", {}).enqueues_kernels);
}

std::string assembled(const std::string& text) {
  std::vector<uint32_t> words;
  EXPECT_TRUE(spvtools::SpirvTools(SPV_ENV_UNIVERSAL_1_2).Assemble(text, &words));
  return std::string(text_of(std::as_bytes(std::span(words))));
}

TEST(SpirvTypes, ReadsParametersAndLayouts) {
  const std::string module = assembled(R"(
      OpMemoryModel Physical64 OpenCL
      OpEntryPoint Kernel %k "k"
      OpName %a "items"
      OpName %either "union.Either"
      OpDecorate %packed CPacked
      %void = OpTypeVoid
      %char = OpTypeInt 8 0
      %int = OpTypeInt 32 0
      %float = OpTypeFloat 32
      %float3 = OpTypeVector %float 3
      %two = OpConstant %int 2
      %pair = OpTypeArray %int %two
      %either = OpTypeStruct %float
      %item = OpTypeStruct %char %float3 %pair %either
      %packed = OpTypeStruct %char %float
      %endless = OpTypeStruct %endless
      %to_item = OpTypePointer CrossWorkgroup %item
      %by_value = OpTypePointer Function %packed
      %to_endless = OpTypePointer Workgroup %endless
      %sampler = OpTypeSampler
      %state = OpVariable %to_item CrossWorkgroup
      %type = OpTypeFunction %void %to_item %by_value %to_endless %sampler
      %k = OpFunction %void None %type
      %a = OpFunctionParameter %to_item
      %b = OpFunctionParameter %by_value
      %c = OpFunctionParameter %to_endless
      %d = OpFunctionParameter %sampler
      OpFunctionEnd)");
  const ProgramTypes types = types_of_spirv(module);
  EXPECT_THAT(layouts(types),
              ElementsAre("{field0@0:uchar field1@16:float3 field2@32:int[2] field3@40:bytes(4) size 48}",
                          "{field0@0:uchar field1@1:float size 5}", "bytes(1)", "bytes(1)"));
  EXPECT_THAT(each(types, &Parameter::kind), ElementsAre(ParameterKind::kGlobal, ParameterKind::kValue,
                                                         ParameterKind::kLocal, ParameterKind::kSampler));
  EXPECT_EQ(each(types, &Parameter::name)[0], "items");
  EXPECT_EQ(types.program_variables.size(), 1);
  EXPECT_THAT(disassemble_spirv(module), testing::HasSubstr("%items = OpFunctionParameter"));
  EXPECT_THROW(types_of_spirv(module.substr(0, module.size() - 8)), Error);
  EXPECT_THROW(disassemble_spirv("text"), Error);
}

}  // namespace
}  // namespace clc::frontend
