#include <cstdio>
#include <cstdlib>

#include "tests/gpu_like/gpu_like.hpp"

namespace gpu_like {
namespace {

// One line for each process, to the file that GPU_LIKE_BUS names.
[[gnu::destructor]] void report_bus() {
  const char* const path = std::getenv("GPU_LIKE_BUS");
  std::FILE* const file = path != nullptr && to_device + to_host > 0 ? std::fopen(path, "a") : nullptr;
  if (file == nullptr) return;
  std::fprintf(file, "{\"to_device\": %lu, \"to_host\": %lu}\n", to_device.load(), to_host.load());
  std::fclose(file);
}

}  // namespace
}  // namespace gpu_like

const char* const wrapped_driver::kVariableOfDriver = "GPU_LIKE_OVER";

void wrapped_driver::change_table() {
  using namespace gpu_like;
  add_own_memory();
  add_maps();
  add_pointers();
  add_transfer_counts();
  add_held_submission();
  add_event_habits();
  add_chosen_habits();
  add_vendor_functions();
  table->clGetExtensionFunctionAddressForPlatform = [](cl_platform_id, const char* name) {
    const auto own = the<Extensions>().find(name);
    return own != the<Extensions>().end() ? own->second : real_extension<void*>(name);
  };
}
