#include "icd_layer/launcher/find_loader.hpp"

#include <dlfcn.h>
#include <link.h>
#include <sys/auxv.h>
#include <unistd.h>

#include <algorithm>

#include "common/base/installation.hpp"
#include "common/base/text.hpp"
#include "common/opencl/core_functions.hpp"
#include "common/opencl/icd_loader.hpp"
#include "icd_layer/launcher/child.hpp"
#include "icd_layer/launcher/elf_file.hpp"

namespace clc::launcher {
namespace {

// Our own dynamic linker resolves the program's libraries, run paths included, without running it.
std::vector<fs::path> linked_libraries(const fs::path& program) {
  Dl_info linker{};
  if (program.empty() || dladdr(reinterpret_cast<void*>(getauxval(AT_BASE)), &linker) == 0) return {};
  std::vector<fs::path> libraries;
  for (const std::string& line :
       split(run_for_output({linker.dli_fname, "--list", fs::absolute(program)}, {}).text, '\n')) {
    if (!line.starts_with('\t')) continue;  // a warning
    const size_t arrow = line.find(" => ");
    const std::string rest(trim(line.substr(arrow == std::string::npos ? 0 : arrow + 4)));
    const fs::path library = rest.substr(0, rest.rfind(" ("));
    if (library.has_parent_path() && library.filename() != preload_path().filename())
      libraries.push_back(library);
  }
  return libraries;
}

std::vector<fs::path> openable_libraries(const fs::path& program) {
  std::vector<fs::path> libraries;
  const std::vector<fs::path> folders = ElfFile(program).run_path();
  for (const char* name : kOpenClLibraries) {
    for (const fs::path& folder : folders) {
      if (access((folder / name).c_str(), R_OK) == 0) libraries.push_back(folder / name);
    }
    void* const library = dlopen(name, RTLD_LAZY | RTLD_LOCAL);
    link_map* map = nullptr;
    if (library != nullptr && dlinfo(library, RTLD_DI_LINKMAP, &map) == 0)
      libraries.emplace_back(map->l_name);
  }
  return libraries;
}

}  // namespace

fs::path find_loader(const fs::path& program) {
  for (const fs::path& library : linked_libraries(program)) {
    const ElfFile file(library);
    if (std::ranges::all_of(kSignsOfWholeLibrary, [&](const char* name) { return file.defines(name); }) ||
        library.filename().native().starts_with("libOpenCL.so"))
      return library;
  }
  const std::vector<fs::path> openable = openable_libraries(program);
  return openable.empty() ? fs::path() : *std::ranges::max_element(openable, {}, door_of);
}

Options::Door door_of(const fs::path& loader) {
  if (loader.empty()) return Options::Door::kPreload;
  if (loader_has_layers(loader)) return Options::Door::kLayer;
  return loader_takes_filenames(loader) ? Options::Door::kIcd : Options::Door::kPreload;
}

}  // namespace clc::launcher
