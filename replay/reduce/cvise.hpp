#pragma once

#include <functional>

#include "common/base/file.hpp"

namespace clc::replay {

// Whether a text still shows the fault. `tester` counts from 0, and each is called from one thread only.
using TextTest = std::function<bool(const std::string& text, size_t tester)>;

// C-Vise, at work on OpenCL C. Its tests come back to this process, where the drivers are loaded already.
struct Cvise {
  enum class Job : uint8_t { kReduce, kFormat };

  // Returns the text that it ends with, or has when `must_stop` says so. Throws Error if it fails.
  std::string run(Job job, const std::string& text, const TextTest& test,
                  const std::function<bool()>& must_stop) const;

  fs::path program;
  size_t testers = 1;
};

}  // namespace clc::replay
