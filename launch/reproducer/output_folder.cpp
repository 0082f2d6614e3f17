#include "launch/reproducer/output_folder.hpp"

#include <fcntl.h>

#include "common/base/error.hpp"
#include "common/base/text.hpp"

namespace clc::reproducer {

OutputFolder::OutputFolder(fs::path path) : path_(std::move(path)) {
  std::error_code error;
  if (fs::exists(path_, error) && !(fs::is_directory(path_, error) && fs::is_empty(path_, error))) {
    fail("{} is in use; name a new or empty folder", printable(path_.string()));
  }
}

OutputFolder::~OutputFolder() {
  std::error_code ignored;
  for (; !made_.empty(); made_.pop_back()) fs::remove(made_.back(), ignored);
}

void OutputFolder::make_folder(const fs::path& path) {
  std::error_code error;
  if (path.empty() || fs::exists(path, error)) return;
  if (path.has_relative_path()) make_folder(path.parent_path());
  if (fs::create_directory(path, error)) made_.push_back(path);
  if (error) fail("cannot create {}: {}", printable(path.string()), error.message());
}

void OutputFolder::write(const std::string& name, std::string_view content) {
  const fs::path path = path_ / name;
  make_folder(path.parent_path());
  const File file(path, O_WRONLY | O_CREAT | O_EXCL, 0666);
  made_.push_back(path);
  file.write_at(0, bytes_of(content));
}

}  // namespace clc::reproducer
