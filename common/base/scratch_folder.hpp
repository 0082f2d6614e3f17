#pragma once

#include <cstdlib>

#include "common/base/error.hpp"
#include "common/base/file.hpp"

namespace clc {

// A new private folder for temporary files, removed with this object.
class ScratchFolder {
 public:
  ScratchFolder() {
    if (mkdtemp(path_.data()) == nullptr) fail_errno("cannot create {}", path_);
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    std::error_code left_behind;
    if (!is_kept_) fs::remove_all(path_, left_behind);
  }

  fs::path path() const { return path_; }
  void keep() { is_kept_ = true; }

 private:
  std::string path_ = fs::temp_directory_path() / "clcapture-XXXXXX";
  bool is_kept_ = false;
};

}  // namespace clc
