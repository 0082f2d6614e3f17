#include "inspect/model/output.hpp"

#include <unistd.h>

#include "common/base/error.hpp"

namespace clc::inspect {
namespace {

void write_stream(const fs::path& path, const char* mode, const fs::path& shown,
                  const std::function<void(std::FILE*)>& write) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> stream(std::fopen(path.c_str(), mode), std::fclose);
  if (!stream) fail_errno("cannot write {}", shown.string());
  write(stream.get());
  if (std::fflush(stream.get()) != 0 || std::ferror(stream.get()) != 0)
    fail_errno("cannot write {}", shown.string());
}

}  // namespace

void write_output(const fs::path& path, const std::function<void(std::FILE*)>& write) {
  if (path == "-") return write(stdout);
  const fs::file_status status = fs::symlink_status(path);
  if (fs::exists(status) && !fs::is_regular_file(status)) return write_stream(path, "w", path, write);
  const fs::path draft = path.parent_path() / fmt::format(".clinspect-{}", getpid());
  try {
    write_stream(draft, "wx", path, write);
    fs::rename(draft, path);
  } catch (...) {
    unlink(draft.c_str());
    throw;
  }
}

}  // namespace clc::inspect
