#pragma once

#include <sys/types.h>

#include "common/base/file.hpp"

namespace clc {

// Removes a file or a folder with this object. If this process is killed first, another one does it.
class Sweeper {
 public:
  explicit Sweeper(const fs::path& path);
  Sweeper(const Sweeper&) = delete;
  Sweeper& operator=(const Sweeper&) = delete;
  ~Sweeper();

  void keep() { path_.clear(); }

 private:
  fs::path path_;
  pid_t process_ = 0;
  int lifeline_ = -1;  // the other process acts when this is closed
};

// For a tool's main. A signal then ends it only once all is swept, and a file-size limit is an error like any
// other. A program that it starts inherits none of this.
void sweep_before_dying();

}  // namespace clc
