#pragma once

#include "tests/gpu_like/gpu_like.hpp"

namespace gpu_like {

// How a buffer stands to host memory.
struct Mirror {
  bool is_apart = false;           // so that a map is a copy
  char* host = nullptr;            // of CL_MEM_USE_HOST_PTR, which only maps bring up to date
  cl_mem_flags swapped_flags = 0;  // in which the CPU driver's buffer differs from what was asked for
};

class Mirrors {
 public:
  void set(cl_mem buffer, Mirror mirror) {
    const std::lock_guard lock(mutex_);
    if (buffer != nullptr) mirrors_[buffer] = mirror;
  }
  Mirror of(cl_mem buffer) {
    const std::lock_guard lock(mutex_);
    return mirrors_[buffer];
  }

 private:
  std::mutex mutex_;
  std::map<cl_mem, Mirror> mirrors_;
};

}  // namespace gpu_like
