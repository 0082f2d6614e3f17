#pragma once

#include <atomic>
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
  // From here on, an interrupt sets the flag in place of ending the work, if the listener can arrange that.
  virtual const std::atomic<bool>& defer_interrupts() {
    static const std::atomic<bool> never = false;
    return never;
  }
};

}  // namespace clc::replay
