#include "format/read/stored_files.hpp"

#include <fcntl.h>

#include <algorithm>

namespace clc::format {

fs::file_status stored_status(const fs::path& path) {
  std::error_code error;
  const fs::file_status status = fs::symlink_status(path, error);
  if (!fs::status_known(status)) fail("cannot read {}: {}", path.string(), error.message());
  return status;
}

File open_stored(const fs::path& path) {
  const fs::file_status status = stored_status(path);
  if (!fs::exists(status)) fail("{} is missing", path.string());
  if (!fs::is_regular_file(status)) fail("{} is not a plain file", path.string());
  return {path, O_RDONLY | O_NOFOLLOW};
}

std::string read_stored(const fs::path& path, uint64_t max_size) {
  const File file = open_stored(path);
  const uint64_t size = file.size();
  if (size > max_size) fail("{} is larger than the limit of {}", path.string(), format_bytes(max_size));
  std::string content;
  reserve_or_fail(content, size, path.string());
  content.resize(size);
  content.resize(file.read_at(0, std::as_writable_bytes(std::span(content))));
  return content;
}

std::vector<fs::path> list_stored(const fs::path& folder) {
  const fs::file_status status = stored_status(folder);
  if (!fs::exists(status)) return {};
  if (!fs::is_directory(status)) fail("{} is not a plain folder", folder.string());
  std::vector<fs::path> entries;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    // Dot files are drafts, or left by a file manager.
    if (!entry.path().filename().native().starts_with('.')) entries.push_back(entry.path());
  }
  std::sort(entries.begin(), entries.end());
  return entries;
}

}  // namespace clc::format
