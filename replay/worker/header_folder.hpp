#pragma once

#include "common/base/scratch_folder.hpp"
#include "frontend/text/source_files.hpp"

namespace clc::replay {

// A program's headers on disk for one build, and the working folder for as long as this lives. Drivers search
// that folder first, and some take no path with a space in it.
class HeaderFolder {
 public:
  explicit HeaderFolder(const frontend::SourceFiles& files);
  HeaderFolder(const HeaderFolder&) = delete;
  HeaderFolder& operator=(const HeaderFolder&) = delete;
  ~HeaderFolder();

  // `options` with an -I for the headers, and with their own paths still leading where they did.
  std::string options_with_headers(std::string_view options) const;

 private:
  const ScratchFolder scratch_;
  const fs::path before_ = fs::current_path();
  std::string name_;
};

}  // namespace clc::replay
