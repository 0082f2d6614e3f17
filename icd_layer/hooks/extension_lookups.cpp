#include "icd_layer/core/gate.hpp"
#include "icd_layer/core/hazard.hpp"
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
  for (const auto& [pattern, wrapper] : wrappers()) {
    if (pattern.ends_with('*') && name.starts_with(pattern.substr(0, pattern.size() - 1))) return wrapper;
  }
  return nullptr;
}

void* wrap_extension(const Api& api, const char* name, void* function) {
  if (function == nullptr || name == nullptr) return function;
  const std::string text = name;
  if (const ExtensionWrapper wrapper = wrapper_for(text)) {
    if (void* const entry = wrapper(api, name, function)) return entry;
    recorder().notice(fmt::format("{} is not captured: too many drivers have it", name));
  }
  // We will not see these commands, so we assume the worst of them.
  if (text.starts_with("clEnqueue")) gate().expect_unseen_writes_for_ever();
  if (text.starts_with("clEnqueueWait") || text.starts_with("clCreateEventFrom"))
    Hazard::lasting().never_ends();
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
