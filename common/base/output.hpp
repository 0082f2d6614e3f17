#pragma once

#include <cstdio>
#include <functional>

#include "common/base/sweeper.hpp"

// What a tool writes for the user is as private as a capture, and appears whole or not at all.
namespace clc {

// Lets `write` fill the file, or stdout if the path is "-". Until that is done, an earlier file stays as it
// was.
void write_output(const fs::path& path, const std::function<void(std::FILE*)>& write);
void write_output(const fs::path& path, std::string_view content);

// A folder that is filled under another name.
class OutputFolder {
 public:
  // Throws Error unless `path` is new or empty, and can be written.
  explicit OutputFolder(fs::path path);

  const fs::path& draft() const { return draft_; }
  // `name` is relative, and does not lead out of the folder.
  void write(const std::string& name, std::string_view content);
  void publish();

 private:
  fs::path path_;
  fs::path draft_;
  Sweeper sweeper_;
};

}  // namespace clc
