#include <algorithm>
#include <cmath>

#include "common/base/error.hpp"
#include "common/values/values.hpp"
#include "launch/reproducer/script.hpp"

namespace clc::reproducer {
namespace {

// A scalar in decimal, if that gives the same bits back in both languages.
std::optional<std::string> exact_digits(const Type& type, ByteView value) {
  if (type.kind != Type::Kind::kScalar || type.scalar == Scalar::kF16) return std::nullopt;
  const std::string digits = format_scalar(type.scalar, value.data());
  if (!is_floating(type.scalar)) {
    return scalar_bits(type.scalar, value.data()) == uint64_t{1} << 63 ? std::nullopt : std::optional(digits);
  }
  const double number = scalar_as_double(type.scalar, value.data());
  const double parsed = std::strtod(digits.c_str(), nullptr);
  const double stored = type.scalar == Scalar::kF32 ? static_cast<float>(parsed) : parsed;
  if (!std::isfinite(number) || stored != number) return std::nullopt;
  return digits.find_first_of(".e") == std::string::npos ? digits + ".0" : digits;
}

void add_argument_step(Script& script, size_t index) {
  using Kind = TypedArgument::Kind;
  const TypedArgument& argument = script.plan->arguments[index];
  const std::string position = script.kernel + ", " + std::to_string(index);
  std::string note = script.plan->declaration(index);
  if (argument.kind == Kind::kValue) {
    const ByteView value = bytes_of(argument.bytes);
    const auto digits = exact_digits(*argument.type, value);
    script.call("set_value", {position, digits ? script.language.number(argument.type->scalar, *digits)
                                               : script.language.bytes(value)});
    if (!digits) note += " = " + comment_text(format_value(*argument.type, value));
  } else if (argument.kind == Kind::kLocal) {
    script.call("set_local", {position, std::to_string(argument.size)});
  } else if (argument.memory != nullptr &&
             format::is_pointer_memory(script.plan->process.memory.at(argument.memory->allocation).kind)) {
    script.call("set_pointer", {position, script.variables.at(argument.memory),
                                std::to_string(argument.memory->offset + argument.offset)});
  } else if (argument.kind == Kind::kSampler) {
    const format::Sampler& sampler = *argument.sampler;
    script.call("set_sampler", {position, sampler.normalized ? "1" : "0",
                                script.constant(sampler.addressing, "addressing_mode"),
                                script.constant(sampler.filter, "filter_mode")});
  } else {
    script.call("set_memory", {position, argument.memory != nullptr ? script.variables.at(argument.memory)
                                                                    : script.language.null()});
  }
  script.remark(note);
}

std::string work_size(const Script& script, const std::vector<uint64_t>& size) {
  std::vector<std::string> extents(size.size());
  std::ranges::transform(size, extents.begin(), [](uint64_t extent) { return std::to_string(extent); });
  return size.empty() ? script.language.null() : script.language.list("size_t", extents);
}

}  // namespace

void add_launch_steps(Script& script) {
  const format::Launch& launch = script.plan->launch;
  for (size_t index = 0; index < script.plan->arguments.size(); ++index) add_argument_step(script, index);
  if (!launch.snapshot->inputs.indirect.empty()) script.call("reach_all_svm", {script.kernel});
  const format::Site& site = *launch.site;
  script.call("launch",
              {script.kernel, script.language.length(site.global.size()), work_size(script, site.offset),
               work_size(script, site.global), work_size(script, site.local)});
  script.remark("offset, global, local");
}

}  // namespace clc::reproducer
