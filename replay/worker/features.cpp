#include "replay/worker/features.hpp"

#include <algorithm>
#include <array>

#include "common/base/text.hpp"
#include "common/opencl/version.hpp"
#include "frontend/text/options.hpp"

namespace clc::replay {
namespace {

// Words by which a compiler complains of a feature without naming it.
constexpr auto kSymptoms = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"cl_khr_fp64", "double"},
    {"cl_khr_fp16", "half"},
    {"cl_khr_subgroups", "sub_group"},
    {"cl_intel_subgroups", "sub_group"},
    {"__opencl_c_subgroups", "sub_group"},
    {"cl_khr_int64_base_atomics", "atom_"},
    {"cl_khr_depth_images", "_depth_t"},
    {"cl_khr_3d_image_writes", "image3d_t"},
    {"__opencl_c_images", "image"},
    {"__opencl_c_read_write_images", "read_write"},
    {"__opencl_c_generic_address_space", "address space"},
    {"__opencl_c_program_scope_global_variables", "program scope variable"},
    {"__opencl_c_work_group_collective_functions", "work_group_"},
    {"__opencl_c_atomic_order_seq_cst", "atomic_"},
    {"__opencl_c_atomic_scope_device", "atomic_"},
    {"__opencl_c_atomic_scope_all_devices", "memory_scope_all"},
});

std::vector<std::string> features_of(const format::Device& captured) {
  std::vector<std::string> features = split(captured.extensions, ' ');
  for (const std::string& macro : captured.macros) {
    if (macro.starts_with("__opencl_c_")) features.push_back(macro.substr(0, macro.find('=')));
  }
  return features;
}

}  // namespace

void require_argument_features(const Device& device, const format::Device& captured,
                               std::span<const TypedArgument> arguments) {
  using Kind = TypedArgument::Kind;
  if ((device.get<cl_bool>(CL_DEVICE_ENDIAN_LITTLE) != 0) != captured.little_endian) {
    cannot_run_here("the device's byte order is not the captured device's");
  }
  for (const TypedArgument& argument : arguments) {
    if ((argument.kind == Kind::kImage || argument.kind == Kind::kSampler) &&
        device.get<cl_bool>(CL_DEVICE_IMAGE_SUPPORT) == 0) {
      cannot_run_here("the device lacks image support, which argument '{}' needs", argument.name);
    }
    if (holds(*argument.type, Scalar::kF64) && !device.has("cl_khr_fp64")) {
      cannot_run_here("the device lacks cl_khr_fp64, which argument '{}' needs", argument.name);
    }
  }
}

std::string feature_behind_failure(const Device& device, const format::Device& captured,
                                   const std::string& options, const std::string& log) {
  const auto logged = [&](std::string_view word) { return log.find(word) != std::string::npos; };
  std::vector<std::string> lacking = features_of(captured);
  std::erase_if(lacking, [&](const std::string& feature) { return device.has(feature); });
  if (const auto named = std::ranges::find_if(lacking, logged); named != lacking.end()) return *named;

  const int wanted = opencl_version(frontend::language_in(options));
  // An OpenCL 3.0 device need not accept OpenCL C 2.0.
  if (wanted > device.language_version || (wanted == 200 && logged("-cl-std"))) {
    return fmt::format("OpenCL C {}.{}", wanted / 100, wanted / 10 % 10);
  }
  if (frontend::has_option(options, "-cl-fp32-correctly-rounded-divide-sqrt") &&
      (device.get<cl_bitfield>(CL_DEVICE_SINGLE_FP_CONFIG) & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) == 0) {
    return "CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT";
  }
  for (const auto& [feature, symptom] : kSymptoms) {
    if (std::ranges::count(lacking, feature) > 0 && logged(symptom)) return std::string(feature);
  }
  return "";
}

}  // namespace clc::replay
