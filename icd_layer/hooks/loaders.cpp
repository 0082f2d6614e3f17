#include "icd_layer/hooks/loaders.hpp"

#include <dlfcn.h>
#include <link.h>
#include <unistd.h>

#include "common/base/installation.hpp"
#include "common/base/job.hpp"
#include "common/base/text.hpp"
#include "common/opencl/icd_loader.hpp"
#include "icd_layer/core/callbacks.hpp"
#include "icd_layer/hooks/install.hpp"

namespace clc::layer {
namespace {

// A loader's table, by its index in `beneath`.
struct LayerTable {
  Api hooked;
  std::string loader;
  const void* function = nullptr;  // one of those beneath
  std::string library;             // that held it

  bool is_abandoned() const { return function != nullptr && library_at(function) != library; }
};

// Kept across fork, as the hooked tables are.
struct Loaders {
  std::array<LayerTable, kMostDrivers> tables;
  std::set<std::string> looked_at;
  std::string last_door;
};

Loaders& loaders() {
  static auto* const all = new Loaders;
  return *all;
}

std::unique_lock<std::mutex> lock_loaders() {
  struct Lock {
    std::mutex mutex;
  };
  return std::unique_lock(per_process<Lock>().mutex);
}

std::vector<std::string> loaded_loaders() {
  std::vector<std::string> found;
  const auto visit = [](dl_phdr_info* library, size_t, void* into) {
    // A Python wheel's copy has a hash behind this name.
    const std::string name = fs::path(library->dlpi_name).filename();
    if (name.starts_with("libOpenCL.") || name.starts_with("libOpenCL-"))
      static_cast<decltype(found)*>(into)->emplace_back(library->dlpi_name);
    return 0;
  };
  dl_iterate_phdr(visit, &found);
  return found;
}

bool names_our_layer(const char* variable) {
  return split(environment(variable), ':').size() > entries_but_our_layer(variable).size();
}

// Empty for one that will open a door when it is first used.
std::string why_no_door(const fs::path& loader) {
  if (environment("LD_PRELOAD").find(preload_path().filename()) != std::string::npos) return "";
  const bool is_readable = access(loader.c_str(), R_OK) == 0;
  const char* variable = is_readable ? layer_variable_of(loader) : nullptr;
  if (variable != nullptr && names_our_layer(variable)) return "";
  if (is_readable && loader_takes_filenames(loader)) {
    if (names_our_layer("OCL_ICD_FILENAMES")) return "";
    if (variable == nullptr) variable = "OCL_ICD_FILENAMES";
  }
  return fmt::format(
      "the process holds another OpenCL loader, {}, which does not open the layer{}", loader.string(),
      variable != nullptr ? fmt::format("; set {}={} too", variable, shell_quote(layer_path().string()))
                          : "; capture with --via preload");
}

}  // namespace

std::string library_at(const void* address) {
  Dl_info library{};
  return dladdr(address, &library) != 0 && library.dli_fname != nullptr ? library.dli_fname : "";
}

void note_door(const std::string& loader, const char* door) {
  const auto lock = lock_loaders();
  loaders().looked_at.insert(loader);
  const std::string last = std::exchange(loaders().last_door, door);
  if (last.empty()) Recorder::set_door(door);
  if (!last.empty() && (last == "layer" || last != door)) doors_may_be_stacked = true;
}

const Api& hooked_copy_of(const Api& target, size_t slot_count, const std::string& loader) {
  Api hooked{};
  std::memcpy(&hooked, &target, slot_count * sizeof(void*));
  LayerTable table{.loader = loader, .function = reinterpret_cast<const void*>(hooked.clCreateContext)};
  table.library = library_at(table.function);

  // The dynamic linker has a lock of its own, so it is not asked under ours.
  auto lock = lock_loaders();
  const auto earlier = loaders().tables;
  lock.unlock();
  std::optional<size_t> reused;
  for (size_t index = 0; index < kMostDrivers; ++index) {
    const bool is_same = earlier[index].function == table.function && earlier[index].loader == loader;
    if (is_same || (!reused && earlier[index].is_abandoned())) reused = index;
  }
  lock.lock();
  if (reused && loaders().tables[*reused].function != earlier[*reused].function) reused.reset();
  const size_t index = hook_table(hooked, slot_count, reused);
  table.hooked = hooked;
  return (loaders().tables[index] = std::move(table)).hooked;
}

bool is_behind_layer_door(const Api& api) {
  const auto lock = lock_loaders();
  return loaders().tables.at(&api - beneath.data()).function != nullptr;
}

std::function<void()> pin_loader(const Api& api) {
  auto lock = lock_loaders();
  const std::string loader = loaders().tables.at(&api - beneath.data()).loader;
  lock.unlock();
  if (loader.empty()) return [] {};
  // The dynamic linker's lock may be held by a library's constructor that is waiting for this thread.
  const auto handle = std::make_shared<void*>();
  hand_on([=] { *handle = dlopen(loader.c_str(), RTLD_LAZY | RTLD_NOLOAD); });
  return [handle] {
    hand_on([handle] {
      if (*handle != nullptr) dlclose(*handle);
    });
  };
}

void trust_present_loaders() {
  const std::vector<std::string> present = loaded_loaders();
  const auto lock = lock_loaders();
  loaders().looked_at.insert(present.begin(), present.end());
}

void look_for_loaders_without_door() {
  const NoCancellation no_cancellation;
  for (const std::string& loader : loaded_loaders()) {
    if (const auto lock = lock_loaders(); !loaders().looked_at.insert(loader).second) continue;
    if (const std::string cause = why_no_door(loader); !cause.empty()) recorder().count_unrecorded(cause, 0);
  }
}

}  // namespace clc::layer
