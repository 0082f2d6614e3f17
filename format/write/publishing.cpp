#include "format/write/publishing.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/error.hpp"

namespace clc::format {

void create_private_folder(const fs::path& folder) {
  if (mkdir(folder.c_str(), kPrivateFolder) != 0 && errno != EEXIST)
    fail_errno("cannot create {}", folder.string());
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

}  // namespace clc::format
