#include "icd_layer/core/gate.hpp"
#include "icd_layer/hooks/install.hpp"

namespace clc::layer {
namespace {

// Filled before any hook runs, and never destroyed.
std::map<std::string, ExtensionWrapper>& wrappers() {
  static auto* const all = new std::map<std::string, ExtensionWrapper>;
  return *all;
}

ExtensionWrapper wrapper_for(const std::string& name) {
  if (const auto exact = wrappers().find(name); exact != wrappers().end()) return exact->second;
  // Backwards, a longer pattern comes before its beginning.
  const auto closest = std::find_if(wrappers().rbegin(), wrappers().rend(), [&](const auto& entry) {
    const std::string_view pattern = entry.first;
    return pattern.ends_with('*') && name.starts_with(pattern.substr(0, pattern.size() - 1));
  });
  return closest != wrappers().rend() ? closest->second : nullptr;
}

// Some drivers hand out functions of their dispatch table by name too. Null if this is not one.
void* wrap_core_function(const Api& api, std::string_view name, void* function) {
  const size_t index =
      std::ranges::find(core_functions, name, &TracedFunction::name) - core_functions.begin();
  if (index == kDispatchSlots) return nullptr;
  const size_t driver = &api - beneath.data();
  void* const ours = load<void*>(slot_in(hooks[driver], index));
  // For the extensions that are in the table, loaders give their own entry point, which leads through it.
  const bool is_extension = name.ends_with("KHR") || name.find("GL") != std::string_view::npos;
  return ours == nullptr || is_extension || load<void*>(slot_in(beneath[driver], index)) == nullptr ? function
                                                                                                    : ours;
}

void* wrap_extension(const Api& api, const char* name, void* function) {
  if (function == nullptr || name == nullptr) return function;
  if (void* const entry = wrap_core_function(api, name, function)) return entry;
  const ExtensionWrapper wrapper = wrapper_for(name);
  if (wrapper == nullptr) return function;
  if (void* const entry = wrapper(api, name, function)) return entry;
  gate().expect_unseen_writes_for_ever();
  recorder().count_unrecorded(fmt::format("too many drivers have {}, so its calls are not seen", name), 0);
  return function;
}

}  // namespace

void add_extension(const char* name, ExtensionWrapper wrapper) { wrappers()[name] = wrapper; }

size_t claim_slot(std::span<ExtensionSlot> slots, const Api& api, const char* name, void* function) {
  struct Claims {
    std::mutex mutex;
  };
  const std::lock_guard lock(per_process<Claims>().mutex);
  for (size_t index = 0; index < slots.size(); ++index) {
    ExtensionSlot& slot = slots[index];
    if (slot.function == nullptr) {
      slot.api = &api;
      slot.function = function;
      slot.traced.name = (new std::string(name))->c_str();
    }
    if (slot.function == function && std::string_view(slot.traced.name) == name) return index;
  }
  return slots.size();
}

void hook_extension_lookups() {
  hook<&Api::clGetExtensionFunctionAddress>(
      [](auto& next, const char* name) { return wrap_extension(next.api, name, next()); });
  hook<&Api::clGetExtensionFunctionAddressForPlatform>(
      [](auto& next, cl_platform_id, const char* name) { return wrap_extension(next.api, name, next()); });
}

}  // namespace clc::layer
