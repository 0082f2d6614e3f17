#pragma once

#include <vector>

#include "common/base/file.hpp"

namespace clc::reproducer {

// A new or empty folder. Unless it is kept, all that was made in it is removed again.
class OutputFolder {
 public:
  explicit OutputFolder(fs::path path);
  OutputFolder(const OutputFolder&) = delete;
  OutputFolder& operator=(const OutputFolder&) = delete;
  ~OutputFolder();

  // `name` is relative, and does not lead out of the folder.
  void write(const std::string& name, std::string_view content);
  void keep() { made_.clear(); }

 private:
  void make_folder(const fs::path& path);

  fs::path path_;
  std::vector<fs::path> made_;
};

}  // namespace clc::reproducer
