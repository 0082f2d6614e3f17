#include "format/read/stored_files.hpp"

#include <fcntl.h>

#include <algorithm>

#include "common/base/one_of.hpp"

namespace clc::format {
namespace {

constexpr std::string_view kHexDigits = "0123456789abcdef";

std::vector<fs::path> list_stored(const fs::path& folder, bool (*belongs)(const fs::path&)) {
  const fs::file_status status = stored_status(folder);
  if (!fs::exists(status)) return {};
  if (!fs::is_directory(status)) fail("{} is not a plain folder", folder.string());
  std::vector<fs::path> entries;
  std::copy_if(fs::directory_iterator(folder), {}, std::back_inserter(entries), belongs);
  std::sort(entries.begin(), entries.end());
  return entries;
}

}  // namespace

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

bool is_program_file_name(std::string_view name) {
  const size_t dot = name.find_first_not_of(kHexDigits);
  return dot == 32 && name[dot] == '.' &&
         name.find_first_not_of("abcdefghijklmnopqrstuvwxyz", dot + 1) == std::string_view::npos;
}

std::vector<fs::path> list_programs(const fs::path& capture) {
  return list_stored(capture / kProgramsFolder, [](const fs::path& entry) {
    return is_program_file_name(entry.filename().native()) &&
           is_one_of(entry.extension().native(), {".cl", ".h", ".spv", ".bin", ".log"});
  });
}

std::vector<fs::path> list_processes(const fs::path& capture) {
  return list_stored(capture / kProcessesFolder, [](const fs::path& entry) {
    const std::string name = entry.filename();
    if (name.starts_with('.')) return false;
    // The name tells one that has lost its journal, and the journal one that was renamed.
    const size_t dash = name.find_first_not_of("0123456789");
    const bool has_our_name = dash != std::string::npos && name[dash] == '-' && name.size() == dash + 17 &&
                              name.find_first_not_of(kHexDigits, dash + 1) == std::string::npos;
    std::error_code unreadable;
    return has_our_name || fs::exists(entry / kJournalFile, unreadable);
  });
}

}  // namespace clc::format
