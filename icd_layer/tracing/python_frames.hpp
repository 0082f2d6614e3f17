#pragma once

#include <optional>

#include "format/schema/records.hpp"

namespace clc::layer {

// Reads this thread's frames from CPython's memory. Its API would need the interpreter's lock, which could
// deadlock, and may collect garbage, which runs the application's code.
class PythonFrames {
 public:
  // None unless the process has a version whose layout is known.
  static std::optional<PythonFrames> find();

  // The file that holds the interpreter.
  const std::string& module() const { return module_; }
  // Equal for equal stacks; 0 for an empty one.
  uint64_t fingerprint() const;
  // Innermost first.
  std::vector<format::Frame> describe() const;

  struct Layout;

 private:
  // `visit` is given each frame's code, and its offset in that.
  template <typename Visit>
  void walk(Visit visit) const;
  std::string text_of(const void* string) const;

  const Layout* layout_ = nullptr;
  std::string module_;
  const void* code_type_ = nullptr;
  const char* (*this_thread_)() = nullptr;
  int (*line_at_)(const void* code, int offset) = nullptr;
  ssize_t (*length_of_)(const void* string) = nullptr;
  char32_t (*letter_of_)(const void* string, ssize_t index) = nullptr;
};

}  // namespace clc::layer
