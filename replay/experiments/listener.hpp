#pragma once

#include <string>

namespace clc::replay {

// Hears what happens along the way.
class Listener {
 public:
  virtual ~Listener() = default;

  virtual void note(const std::string& text) = 0;
  // What a kernel or a driver printed.
  virtual void output(std::string_view text) = 0;
  virtual void progress(size_t done, size_t total, std::string_view what) = 0;
};

}  // namespace clc::replay
