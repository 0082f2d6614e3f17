#include "icd_layer/launcher/variables.hpp"

#include <dlfcn.h>
#include <link.h>
#include <sys/auxv.h>

#include <algorithm>

#include "common/base/error.hpp"
#include "common/base/installation.hpp"
#include "common/base/job.hpp"
#include "common/base/text.hpp"
#include "common/opencl/icd_loader.hpp"
#include "launch/change/source_edit.hpp"

namespace clc::launcher {
namespace {

// Our own dynamic linker resolves the program's libraries, run paths included, without running it.
fs::path linked_loader(const fs::path& program) {
  Dl_info linker{};
  if (program.empty() || dladdr(reinterpret_cast<void*>(getauxval(AT_BASE)), &linker) == 0) return {};
  const Output listing = run_for_output({linker.dli_fname, "--list", fs::absolute(program)}, {});
  for (const std::string& line : split(listing.text, '\n')) {
    const size_t arrow = line.find(" => /");
    if (!trim(line).starts_with("libOpenCL.so") || arrow == std::string::npos) continue;
    const std::string rest = line.substr(arrow + 4);
    return rest.substr(0, rest.rfind(" ("));
  }
  return {};
}

fs::path default_loader() {
  void* const library = dlopen("libOpenCL.so.1", RTLD_LAZY | RTLD_LOCAL);
  link_map* map = nullptr;
  return library != nullptr && dlinfo(library, RTLD_DI_LINKMAP, &map) == 0 ? map->l_name : "";
}

}  // namespace

fs::path find_loader(const fs::path& program) {
  const fs::path linked = linked_loader(program);
  return linked.empty() ? default_loader() : linked;
}

Variables capture_variables(const Options& options, const fs::path& loader) {
  const fs::path layer = layer_path();
  if (!fs::exists(layer)) fail("{} is missing: the installation is incomplete", layer.string());
  if (layer.native().find(':') != std::string::npos)
    fail("loaders cannot open {}: its path has a colon", layer.string());

  for (const Change& change : options.changes) {
    if (change.kind == Change::Kind::kReplace) read_source_edit(change.text);
  }

  Variables variables;
  for (const auto& [name, text] : options.texts) variables[variable_of(name)] = text;
  variables[variable_of("output")] = fs::absolute(options.output).lexically_normal();

  // Ours goes first: ocl-icd cuts this list after its first entry, for child processes.
  if (options.door != Options::Door::kIcd) variables["OPENCL_LAYERS"] = list_with_our_layer("OPENCL_LAYERS");
  const bool lacks_layers = !loader.empty() && !loader_has_layers(loader);
  if (options.door == Options::Door::kIcd || (options.door == Options::Door::kAuto && lacks_layers)) {
    variables["OCL_ICD_FILENAMES"] = list_with_our_layer("OCL_ICD_FILENAMES");
  }

  // The host's leftovers reach kernels too, as the padding of what it uploads. glibc fills new blocks with
  // the complement of this byte, which is the layer's pattern.
  if (options.poison && environment("MALLOC_PERTURB_").empty()) variables["MALLOC_PERTURB_"] = "64";

  // A collector that is there already, such as VTune's, keeps the tasks unless --task needs them.
  if (environment("INTEL_LIBITTNOTIFY64").empty() || !options.task.empty()) {
    variables["INTEL_LIBITTNOTIFY64"] = layer;
    variables["INTEL_ITTNOTIFY_GROUPS"] = "structure";
  }
  return variables;
}

std::unique_ptr<ScratchFolder> hide_binary_caches(const Options& options, Variables& variables) {
  if (!options.reject_binaries || user_cache_folder().empty()) return nullptr;
  constexpr std::array kCachesOfBinaries{"hashcat", "opencv", "pyopencl"};
  const fs::path real = fs::absolute(user_cache_folder());
  if (std::ranges::none_of(kCachesOfBinaries, [&](const char* name) { return fs::exists(real / name); }))
    return nullptr;

  auto stand_in = std::make_unique<ScratchFolder>();
  for (const fs::directory_entry& entry : fs::directory_iterator(real)) {
    const fs::path name = entry.path().filename();
    if (std::ranges::count(kCachesOfBinaries, name) == 0) fs::create_symlink(entry, stand_in->path() / name);
  }
  variables["XDG_CACHE_HOME"] = stand_in->path();
  return stand_in;
}

}  // namespace clc::launcher
