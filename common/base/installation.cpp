#include "common/base/installation.hpp"

#include <dlfcn.h>
#include <link.h>

#include "common/base/job.hpp"

namespace clc {

const char* version() { return CLCAPTURE_VERSION; }

fs::path installation_root() {
  static const fs::path* const root = [] {
    Dl_info info{};
    link_map* module = nullptr;
    dladdr1(reinterpret_cast<void*>(&installation_root), &info, reinterpret_cast<void**>(&module),
            RTLD_DL_LINKMAP);
    const bool is_library = module != nullptr && *module->l_name != '\0';
    fs::path folder = fs::weakly_canonical(is_library ? module->l_name : "/proc/self/exe").parent_path();
    if (folder.native().ends_with("/libexec/clcapture")) folder = folder.parent_path();
    // The Python package lies as deep as its Python wants it.
    for (fs::path above = folder; is_library && folder.filename() == "clcapture" && above.has_relative_path();
         above = above.parent_path()) {
      if (fs::exists(above / "libexec/clcapture")) return new fs::path(above);
    }
    return new fs::path(folder.parent_path());
  }();
  return *root;
}

fs::path user_cache_folder() {
  if (const std::string named = environment("XDG_CACHE_HOME"); !named.empty()) return named;
  const fs::path home = environment("HOME");
  return home.empty() ? home : home / ".cache";
}

}  // namespace clc
