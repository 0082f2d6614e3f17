#include <CL/cl_layer.h>

#include "icd_layer/hooks/install.hpp"
#include "icd_layer/hooks/loaders.hpp"

// The door for loaders that read OPENCL_LAYERS.
namespace clc::layer {
namespace {

cl_int open_layer_door(const void* caller, cl_uint slot_count, const Api* target, cl_uint* own_slot_count,
                       const Api** own_table) {
  if (target == nullptr || own_slot_count == nullptr || own_table == nullptr) return CL_INVALID_VALUE;
  *own_slot_count = std::min<cl_uint>(slot_count, kDispatchSlots);
  *own_table = target;
  contain_failure([&] {
    const std::string loader = library_at(caller);
    note_door(loader, "layer");
    *own_table = &hooked_copy_of(*target, *own_slot_count, loader);
  });
  return CL_SUCCESS;
}

}  // namespace
}  // namespace clc::layer

#pragma GCC visibility push(default)
extern "C" {

cl_int clGetLayerInfo(cl_layer_info name, size_t room, void* value, size_t* size) {
  constexpr cl_layer_api_version kVersion = CL_LAYER_API_VERSION_100;
  constexpr std::string_view kName = "clcapture";
  if (name == CL_LAYER_API_VERSION) return clc::layer::answer(&kVersion, sizeof kVersion, room, value, size);
  if (name == CL_LAYER_NAME) return clc::layer::answer(kName.data(), kName.size() + 1, room, value, size);
  return CL_INVALID_VALUE;
}

cl_int clInitLayer(cl_uint slot_count, const cl_icd_dispatch* target, cl_uint* own_slot_count,
                   const cl_icd_dispatch** own_table) {
  return clc::layer::open_layer_door(__builtin_return_address(0), slot_count, target, own_slot_count,
                                     own_table);
}

cl_int clInitLayerWithProperties(cl_uint slot_count, const cl_icd_dispatch* target, cl_uint* own_slot_count,
                                 const cl_icd_dispatch** own_table, const cl_properties* /*properties*/) {
  return clc::layer::open_layer_door(__builtin_return_address(0), slot_count, target, own_slot_count,
                                     own_table);
}

cl_int clDeinitLayer() {
  clc::layer::leave_drivers();
  return CL_SUCCESS;
}
}
#pragma GCC visibility pop
