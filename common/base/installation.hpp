#pragma once

#include "common/base/file.hpp"

namespace clc {

const char* version();

// The folder above the running tool, helper, layer or Python module: it holds bin/, lib/ and libexec/, in a
// build tree as in an installed one.
fs::path installation_root();

inline fs::path layer_path() { return installation_root() / "lib/libclcapture.so"; }
inline fs::path preload_path() { return installation_root() / "lib/clcapture/libclcapture-preload.so"; }

// XDG_CACHE_HOME, or else .cache in HOME. Empty if neither is set.
fs::path user_cache_folder();

}  // namespace clc
