#include "replay/worker/costs/yardsticks.hpp"

#include "common/base/fmt.hpp"
#include "common/base/one_of.hpp"
#include "common/base/text.hpp"
#include "common/values/types.hpp"
#include "probe/runtime/records.h"

namespace clc::replay {
namespace {

using probe::Effort;

// The store never happens, but no compiler can know. Nor can it know that all work-items take as many rounds,
// unless a barrier needs that: few real loops let a CPU's compiler run work-items side by side.
std::string kernel_text(std::string_view before, std::string_view round, std::string_view result,
                        std::string_view image = "") {
  return fmt::format(R"(
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
#ifdef cl_khr_fp16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#endif
constant sampler_t nearest = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
kernel void measure(global const float* in, global float* out, int rounds{3}) {{
  const int g = get_global_id(0), l = get_local_id(0);
  const float zero = in[{4}];
  {0}
  for (int i = 0; i < rounds + (int)({5}); ++i) {{ {1} }}
  if (zero != 0) out[g] = {2};
}}
)",
                     before, round, result, image, kYardstickFloats - 1,
                     round.find("barrier") == std::string_view::npos ? "zero * l" : "0");
}

// `#` stands for the number of each copy.
std::string repeated(int times, std::string_view text, std::string_view separator = " ") {
  std::vector<std::string> copies;
  for (int number = 0; number < times; ++number)
    std::ranges::replace(copies.emplace_back(text), '#', static_cast<char>('0' + number));
  return join(copies, separator);
}

std::string lanes_in(const std::string& type) {
  return type.substr(std::min(type.find_first_of("123456789"), type.size()));
}

// Another in each lane and work-item. An integer is from 25 to 90.
std::string loaded(const std::string& type, std::string_view place) {
  const std::string lanes = lanes_in(type);
  const std::string value = lanes.empty() ? fmt::format("in[(g & 63) + {}]", place)
                                          : fmt::format("vload{}((g & 63) + {}, in)", lanes, place);
  return fmt::format("convert_{}({}{})", type, value, holds_floats(*builtin_type(type)) ? "" : " * 100.0f");
}

// Of all lanes, so that none can be left out.
std::string sum_of(const std::string& type, const std::string& value) {
  std::vector<std::string> lanes;
  for (uint64_t lane = 0; lane < builtin_type(type)->count; ++lane)
    lanes.push_back(lanes_in(type).empty() ? value : fmt::format("({}).s{:x}", value, lane));
  return join(lanes, " + ");
}

}  // namespace

Yardstick arithmetic_yardstick(const std::string& type) {
  constexpr int kChains = 8;
  const char* const step = holds_floats(*builtin_type(type)) ? "x# = x# * a + b;" : "x# = (x# + a) ^ b;";
  return {type,
          kernel_text(fmt::format("{0} a = {1}, b = {2}, {3};", type, loaded(type, "8"), loaded(type, "9"),
                                  repeated(kChains, "x# = " + loaded(type, "#"), ", ")),
                      repeated(kChains, step), sum_of(type, repeated(kChains, "x#", " + "))),
          2 * kChains};
}

Yardstick function_yardstick(const probe::Operation& operation) {
  const std::string& result = operation.types[0];
  std::string before = fmt::format("{} r = 0;", result);
  std::string steps;
  std::vector<std::string> arguments;
  for (std::string type : std::span(operation.types).subspan(1)) {
    const std::string name = fmt::format("a{}", arguments.size());
    const bool is_pointer = std::erase(type, '*') > 0;
    before += fmt::format(" {} {} = {};", type, name, loaded(type, std::to_string(arguments.size())));
    // A divisor that never changes would let a compiler do part of the work once.
    if (arguments.empty() || operation.name == "/" || operation.name == "%")
      steps += fmt::format(" {} += ({})zero;", name, name_of(builtin_type(type)->scalar));
    arguments.push_back(is_pointer ? "&" + name : name);
  }
  const std::string call = is_one_of<std::string_view>(operation.name, {"/", "%"})
                               ? join(arguments, operation.name)
                               : fmt::format("{}({})", operation.name, join(arguments, ", "));
  return {fmt::format("{}({})", operation.name, join(std::span(operation.types).subspan(1), ", ")),
          kernel_text(before, "r += " + call + ";" + steps, sum_of(result, "r"))};
}

Yardstick memory_yardstick(const probe::Operation& operation, bool is_contended) {
  const std::string tile = fmt::format(
      "local float tile[1024]; for (int at = l; at < 1024; at += {}) tile[at] = in[at]; "
      "barrier(CLK_LOCAL_MEM_FENCE);",
      kYardstickGroup);
  const std::string sums = "float " + repeated(4, "r# = 0", ", ") + ";";
  const std::string total = repeated(4, "r#", " + ");
  const std::string pixel = fmt::format("(int2)(g & {0}, i & {0})", kYardstickImageEdge - 1);
  const bool is_local = operation.space == CLC_LOCAL;
  switch (operation.effort) {
    case Effort::kBarrier:
      return {"barrier",
              kernel_text(tile + "float x = in[l];",
                          "tile[l] = x; barrier(CLK_LOCAL_MEM_FENCE); x += tile[l ^ 1] * zero; "
                          "barrier(CLK_LOCAL_MEM_FENCE);",
                          "x"),
              2};
    case Effort::kAtomic:
      return {
          fmt::format("{} {} atomic", is_contended ? "contended" : "spread", is_local ? "local" : "global"),
          kernel_text(is_local ? tile : "",
                      fmt::format("atomic_inc(({} + {});", is_local ? "local int*)tile" : "global int*)out",
                                  is_contended ? "0"
                                  : is_local   ? "l"
                                               : "g"),
                      is_local ? "tile[l]" : "0")};
    case Effort::kImageRead:
      return {"image read at " + operation.types[0],
              kernel_text("float4 r = 0;",
                          fmt::format("r += read_imagef(image, nearest, convert_{}2({}));",
                                      operation.types[0], pixel),
                          "dot(r, r)", ", read_only image2d_t image"),
              1, Yardstick::Memory::kImageToRead};
    case Effort::kImageWrite:
      return {"image write",
              kernel_text("",
                          fmt::format("write_imagef(image, (int2)(g % {0}, g / {0} % {0}), (float4)(i));",
                                      kYardstickImageEdge),
                          "0", ", write_only image2d_t image"),
              1, Yardstick::Memory::kImageToWrite};
    default:
      return {is_local ? "local access" : "cached access",
              kernel_text((is_local ? tile : "") + sums,
                          "const int at = l + (i & 7) * 32; " +
                              repeated(4, fmt::format("r# += {}[at + 128 * #];", is_local ? "tile" : "in")),
                          total),
              4};
  }
}

// Cores that wrote to a little memory in turn would take its lines from each other, so that is only read.
Yardstick bandwidth_yardstick(uint64_t bytes) {
  const bool copies = bytes == kLargestYardstick;
  return {"stream of " + format_bytes(bytes),
          fmt::format("kernel void measure(global const float* in, global float16* out, int rounds) {{ const "
                      "int g = get_global_id(0); {} }}",
                      copies ? fmt::format("out[g + {}] = out[g];", bytes / 64)
                             : fmt::format("const float16 x = out[g & {}]; if (dot(x.lo.lo + x.hi.lo, "
                                           "x.lo.hi + x.hi.hi) == rounds) out[g] = 0;",
                                           bytes / 64 - 1)),
          copies ? 128.0 : 64.0, Yardstick::Memory::kLarge, copies ? 2 * bytes : bytes};
}

Yardstick empty_yardstick() {
  return {"launch", "kernel void measure(global const float* in, global float* out, int rounds) {}"};
}

}  // namespace clc::replay
