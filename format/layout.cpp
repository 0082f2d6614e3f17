#include "format/layout.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <random>

#include "common/error.hpp"
#include "common/text.hpp"

namespace clc::format {

std::string unfinished_name() {
  std::random_device random;
  return fmt::format(".new-{:08x}{:08x}", random(), random());
}

void create_private_folder(const fs::path& folder) {
  if (mkdir(folder.c_str(), 0700) != 0 && errno != EEXIST) fail_errno("cannot create {}", folder.string());
}

bool publish_file(const fs::path& path, std::string_view content) {
  const fs::path draft = path.parent_path() / unfinished_name();
  const std::unique_ptr<const char, decltype(&unlink)> remove_draft(draft.c_str(), &unlink);
  const File file(draft, O_WRONLY | O_CREAT | O_EXCL);
  file.check_size_limit(content.size());
  file.write_at(0, bytes_of(content));
  // link refuses to replace a file even on NFS; FAT and some FUSE mounts have only the rename.
  if (link(draft.c_str(), path.c_str()) == 0) return true;
  if (errno != EEXIST && renameat2(AT_FDCWD, draft.c_str(), AT_FDCWD, path.c_str(), RENAME_NOREPLACE) == 0) {
    return true;
  }
  if (errno != EEXIST) fail_errno("cannot create {}", path.string());
  return false;
}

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
