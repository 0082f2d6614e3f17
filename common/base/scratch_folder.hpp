#pragma once

#include <cstdlib>

#include "common/base/error.hpp"
#include "common/base/sweeper.hpp"

namespace clc {

// A new private folder for temporary files, removed with this object, or else when the process dies.
class ScratchFolder {
 public:
  fs::path path() const { return path_; }
  void keep() { sweeper_.keep(); }

 private:
  static fs::path create() {
    std::string path = fs::temp_directory_path() / "clcapture-XXXXXX";
    if (mkdtemp(path.data()) == nullptr) fail_errno("cannot create {}", path);
    return path;
  }

  fs::path path_ = create();
  Sweeper sweeper_{path_};
};

}  // namespace clc
