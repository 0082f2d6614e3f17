#include "common/values/types.hpp"

#include <CL/cl.h>
#include <gtest/gtest.h>

#include "common/opencl/cl_names.hpp"
#include "common/values/image_format.hpp"
#include "common/values/values.hpp"

namespace clc {
namespace {

template <typename T>
std::string shown_as(const TypeRef& type, const T& value) {
  return format_value(*type, std::as_bytes(std::span(&value, 1)));
}

TEST(Types, BuiltinNames) {
  EXPECT_EQ(builtin_type("float3")->size, sizeof(cl_float3));
  EXPECT_EQ(builtin_type("ulong16")->size, sizeof(cl_ulong16));
  EXPECT_EQ(builtin_type("unsigned char")->name, "uchar");
  for (const char* name : {"real", "float5", "float4x4", "integer", "pointer", ""}) {
    EXPECT_EQ(builtin_type(name), nullptr) << name;
  }
  EXPECT_EQ(array_type(array_type(builtin_type("int"), 3), 2)->name, "int[2][3]");
}

TEST(Values, ShowsEachKindOfType) {
  EXPECT_EQ(shown_as(builtin_type("char"), cl_char{-3}), "-3");
  EXPECT_EQ(shown_as(builtin_type("ulong"), UINT64_MAX), "18446744073709551615");
  EXPECT_EQ(shown_as(builtin_type("float"), 0.1F), "0.1");
  EXPECT_EQ(shown_as(builtin_type("half"), cl_half{0xc100}), "-2.5");
  EXPECT_EQ(shown_as(builtin_type("float3"), cl_float3{{1, 2.5, 3, 9}}), "(1, 2.5, 3)");
  EXPECT_EQ(shown_as(builtin_type("long"), cl_ushort{0x102}), "<02 01>");
  const auto particle = std::make_shared<Type>(
      Type{.kind = Type::Kind::kStruct,
           .size = 8,
           .fields = {{"mass", 0, builtin_type("float")}, {"id", 4, array_type(builtin_type("short"), 2)}}});
  EXPECT_EQ(shown_as(particle, cl_uint2{{0x3fc00000, 0xffff0007}}), "{mass: 1.5, id: [7, -1]}");
}

TEST(ImageFormat, PixelsAreAsStored) {
  EXPECT_EQ(pixel_type(CL_RGBA, CL_HALF_FLOAT)->name, "half4");
  EXPECT_EQ(pixel_type(CL_RG, CL_SNORM_INT16)->name, "short2");
  EXPECT_EQ(pixel_size(CL_RGB, CL_UNORM_SHORT_565), 2);
  EXPECT_EQ(pixel_size(CL_sRGB, CL_UNORM_INT8), 3);
  EXPECT_EQ(pixel_size(CL_RGBA, 1), 0);
  EXPECT_EQ(pixel_type(1, CL_FLOAT)->kind, Type::Kind::kBytes);
}

TEST(ClNames, FallBackOnTheNumber) {
  EXPECT_EQ(error_name(-30), "CL_INVALID_VALUE");
  EXPECT_EQ(error_name(-9999), "-9999");
  EXPECT_EQ(constant_name(0x1141), "CL_FILTER_LINEAR");
  EXPECT_EQ(constant_name(0x4076), "0x4076");
  EXPECT_EQ(memory_flag_names(0x100024), "CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR | 0x100000");
  EXPECT_EQ(memory_flag_names(0), "0");
}

}  // namespace
}  // namespace clc
