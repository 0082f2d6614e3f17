#pragma once

#include "icd_layer/options/options.hpp"

namespace clc::launcher {

// A pipe can be read once, and each process needs the file of a --replace whenever it builds.
struct PipedSources {
  // Reads every such file, and throws Error for one that is no source.
  PipedSources(const Options& given, const fs::path& folder);

  void store() const;

  Options options;                         // with a file of `folder` in place of each pipe
  std::map<fs::path, std::string> copies;  // what those files are to hold
};

}  // namespace clc::launcher
