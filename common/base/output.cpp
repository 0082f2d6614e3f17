#include "common/base/output.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <memory>
#include <optional>
#include <vector>

#include "common/base/error.hpp"
#include "common/base/text.hpp"

namespace clc {
namespace {

using OutputStream = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

class SignalsPutOff {
 public:
  SignalsPutOff() {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before_);
  }
  SignalsPutOff(const SignalsPutOff&) = delete;
  SignalsPutOff& operator=(const SignalsPutOff&) = delete;
  ~SignalsPutOff() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_{};
};

OutputStream open_for_writing(const fs::path& path, int flags) {
  const int descriptor = open(path.c_str(), flags | O_WRONLY | O_CLOEXEC, kPrivateFile);
  return {descriptor >= 0 ? fdopen(descriptor, "w") : nullptr, std::fclose};
}

void fill_stream(std::FILE* stream, const fs::path& shown, const std::function<void(std::FILE*)>& write) {
  try {
    if (stream != nullptr) write(stream);
  } catch (const std::system_error& error) {
    if (std::ferror(stream) == 0) throw;
    fail("cannot write {}: {}", shown.string(), error.code().message());
  }
  if (stream == nullptr || std::fflush(stream) != 0 || std::ferror(stream) != 0)
    fail_errno("cannot write {}", shown.string());
}

// Such as a pipe, or /dev/stdout, which may lead to a file that another process has open.
bool is_stream(const fs::path& path) {
  std::error_code missing;
  const std::string folder = fs::canonical(fs::absolute(path).parent_path(), missing);
  const fs::file_status status = fs::status(path, missing);
  return fs::exists(status) &&
         (!fs::is_regular_file(status) || folder == "/dev" || folder.starts_with("/proc/"));
}

void require_unused(const fs::path& folder) {
  std::error_code error;
  if (!fs::exists(folder, error)) return;
  if (!fs::is_directory(folder) || !std::all_of(fs::directory_iterator(folder), {}, is_unfinished_name))
    fail("{} is in use; name a new or empty folder", printable(folder.string()));
}

// In the nearest folder that exists, so that it is on the right file system and a failure leaves no other.
fs::path draft_for(const fs::path& folder) {
  require_unused(folder);
  fs::path home = fs::absolute(folder);
  for (std::error_code missing; !fs::exists(home, missing) && home.has_relative_path();)
    home = home.parent_path();
  return home / unfinished_name();
}

}  // namespace

void write_output(const fs::path& path, const std::function<void(std::FILE*)>& write) {
  if (path == "-") return write(stdout);
  if (is_stream(path)) return fill_stream(open_for_writing(path, O_TRUNC).get(), path, write);
  std::error_code unresolved;
  const fs::path target = fs::weakly_canonical(fs::absolute(path), unresolved);
  if (unresolved) fail("cannot write {}: {}", path.string(), unresolved.message());
  const fs::path draft = target.parent_path() / unfinished_name();

  // A file with no name needs no sweeping. Not every file system has those, and /proc gives it a name.
  OutputStream stream = open_for_writing(target.parent_path(), O_TMPFILE);
  const std::string nameless = stream ? fmt::format("/proc/self/fd/{}", fileno(stream.get())) : "";
  std::optional<Sweeper> sweeper;
  if (access(nameless.c_str(), F_OK) != 0) {
    sweeper.emplace(draft);
    stream = open_for_writing(draft, O_CREAT | O_EXCL);
  }
  fill_stream(stream.get(), path, write);

  const SignalsPutOff put_off;
  if (!sweeper && linkat(AT_FDCWD, nameless.c_str(), AT_FDCWD, draft.c_str(), AT_SYMLINK_FOLLOW) != 0)
    fail_errno("cannot write {}", path.string());
  std::error_code error;
  fs::rename(draft, target, error);
  if (!error) return;
  unlink(draft.c_str());
  fail("cannot write {}: {}", path.string(), error.message());
}

void write_output(const fs::path& path, std::string_view content) {
  write_output(path, [&](std::FILE* stream) { fmt::print(stream, "{}", content); });
}

OutputFolder::OutputFolder(fs::path path)
    : path_(std::move(path)), draft_(draft_for(path_)), sweeper_(draft_) {
  if (mkdir(draft_.c_str(), kPrivateFolder) != 0) fail_errno("cannot create {}", printable(path_.string()));
}

void OutputFolder::write(const std::string& name, std::string_view content) {
  create_private_folders((draft_ / name).parent_path());
  const OutputStream stream = open_for_writing(draft_ / name, O_CREAT | O_EXCL);
  fill_stream(stream.get(), path_ / name, [&](std::FILE* file) { fmt::print(file, "{}", content); });
}

void OutputFolder::publish() {
  const SignalsPutOff put_off;
  require_unused(path_);
  if (!fs::exists(path_)) {
    // The slash makes "a/b" and "a/b/" alike.
    const fs::path folder = (fs::weakly_canonical(fs::absolute(path_)) / "").parent_path();
    fs::create_directories(folder.parent_path());
    return fs::rename(draft_, folder);
  }
  // It may be a mount point, or someone's working folder, so it stays. Files go last, since they tell what
  // the folder is.
  std::vector<fs::directory_entry> entries{fs::directory_iterator(draft_), fs::directory_iterator()};
  std::partition(entries.begin(), entries.end(),
                 [](const fs::directory_entry& entry) { return entry.is_directory(); });
  for (const fs::path& entry : entries) fs::rename(entry, path_ / entry.filename());
  fs::remove(draft_);
}

}  // namespace clc
