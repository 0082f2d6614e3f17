#include "icd_layer/launcher/variables.hpp"

#include <algorithm>

#include "common/base/error.hpp"
#include "common/base/installation.hpp"
#include "common/base/job.hpp"
#include "common/base/text.hpp"
#include "common/opencl/icd_loader.hpp"

namespace clc::launcher {
namespace {

void put_in_front(Variables& variables, const char* variable, const std::string& entry,
                  std::vector<std::string> others) {
  others.insert(others.begin(), entry);
  variables[variable] = join(others, ":");
}

void open_preload_door(Variables& variables) {
  fs::path library = preload_path();
  if (!fs::exists(library)) fail("{} is missing: the installation is incomplete", library.string());
  // A space ends an entry of LD_PRELOAD, and none of LD_LIBRARY_PATH.
  if (library.native().find(' ') != std::string::npos) {
    const std::string searched = environment("LD_LIBRARY_PATH");
    put_in_front(variables, "LD_LIBRARY_PATH", library.parent_path(),
                 searched.empty() ? std::vector<std::string>() : std::vector{searched});
    library = library.filename();
  }
  put_in_front(variables, "LD_PRELOAD", library, entries_but_our_layer("LD_PRELOAD"));
  // The address sanitizer would refuse to start behind another library. Ours replaces none of its functions.
  put_in_front(variables, "ASAN_OPTIONS", "verify_asan_link_order=0",
               split(environment("ASAN_OPTIONS"), ':'));
}

void open_doors(Options::Door asked, const fs::path& loader, Variables& variables) {
  using enum Options::Door;
  // Ours goes first: ocl-icd cuts this list after its first entry, for child processes.
  if (asked == kAuto || asked == kLayer) {
    for (const char* variable : kLayerVariables) variables[variable] = list_with_our_layer(variable);
  }
  const Options::Door door = chosen_door(asked, loader);
  if (door == kIcd) variables["OCL_ICD_FILENAMES"] = list_with_our_layer("OCL_ICD_FILENAMES");
  if (door == kPreload) open_preload_door(variables);
}

}  // namespace

Variables capture_variables(const Options& options, const fs::path& loader) {
  const fs::path layer = layer_path();
  if (!fs::exists(layer)) fail("{} is missing: the installation is incomplete", layer.string());
  if (layer.native().find(':') != std::string::npos)
    fail("loaders cannot open {}: its path has a colon", layer.string());

  Variables variables;
  for (const auto& [name, text] : options.texts) variables[variable_of(name)] = text;
  variables[variable_of("output")] = fs::absolute(options.output).lexically_normal();

  open_doors(options.door, loader, variables);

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
  if ((!options.may_refuse_binaries() && !options.sanitize) || user_cache_folder().empty()) return nullptr;
  constexpr std::array kCachesOfBinaries{"hashcat", "opencv", "pyopencl", "tinygrad"};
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
