#include <CL/cl_layer.h>

#include "icd_layer/hooks/install.hpp"

// The door for loaders that read OPENCL_LAYERS.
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
  using namespace clc::layer;
  if (target == nullptr || own_slot_count == nullptr || own_table == nullptr) return CL_INVALID_VALUE;
  *own_slot_count = std::min<cl_uint>(slot_count, kDispatchSlots);
  *own_table = target;
  // With the other door open already, or this one twice, every launch would be recorded twice.
  if (has_hooked_a_table()) return CL_SUCCESS;
  static Api table;
  std::memcpy(&table, target, *own_slot_count * sizeof(void*));
  contain_failure([&] {
    hook_table(table, *own_slot_count, "layer");
    *own_table = &table;
  });
  return CL_SUCCESS;
}

cl_int clInitLayerWithProperties(cl_uint slot_count, const cl_icd_dispatch* target, cl_uint* own_slot_count,
                                 const cl_icd_dispatch** own_table, const cl_properties* /*properties*/) {
  return clInitLayer(slot_count, target, own_slot_count, own_table);
}

cl_int clDeinitLayer() {
  clc::layer::leave_drivers();
  return CL_SUCCESS;
}
}
#pragma GCC visibility pop
