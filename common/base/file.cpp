#include "common/base/file.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <random>

#include "common/base/error.hpp"

namespace clc {

File::File(fs::path path, int flags, mode_t mode)
    : path_(std::move(path)), descriptor_(TEMP_FAILURE_RETRY(open(path_.c_str(), flags | O_CLOEXEC, mode))) {
  if (descriptor_ < 0) fail_errno("cannot open {}", path_.string());
}

File& File::operator=(File&& other) noexcept {
  std::swap(path_, other.path_);
  std::swap(descriptor_, other.descriptor_);
  return *this;
}

File::~File() {
  if (descriptor_ >= 0) close(descriptor_);
}

uint64_t File::size() const {
  struct stat status {};
  if (fstat(descriptor_, &status) != 0) fail_errno("cannot read {}", path_.string());
  return status.st_size;
}

size_t File::read_at(uint64_t offset, std::span<std::byte> into) const {
  size_t done = 0;
  while (done < into.size()) {
    const ssize_t count =
        TEMP_FAILURE_RETRY(pread(descriptor_, &into[done], into.size() - done, offset + done));
    if (count < 0) fail_errno("cannot read {}", path_.string());
    if (count == 0) break;
    done += count;
  }
  return done;
}

void File::write_at(uint64_t offset, ByteView bytes) const {
  for (size_t done = 0; done < bytes.size();) {
    const ssize_t count =
        TEMP_FAILURE_RETRY(pwrite(descriptor_, &bytes[done], bytes.size() - done, offset + done));
    if (count < 0) fail_errno("cannot write {}", path_.string());
    done += count;
  }
}

void File::check_size_limit(uint64_t size) const {
  rlimit limit{};
  if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && size > limit.rlim_cur) {
    fail("cannot write {}: it would pass the file-size limit (ulimit -f)", path_.filename().string());
  }
}

std::string read_file(const fs::path& path) {
  // Read to the end, since pipes and /proc files state no size.
  const File file(path, O_RDONLY);
  std::string content;
  std::array<char, 1 << 16> block;
  while (const ssize_t count = TEMP_FAILURE_RETRY(read(file.descriptor(), block.data(), block.size()))) {
    if (count < 0) fail_errno("cannot read {}", path.string());
    content.append(block.data(), count);
  }
  return content;
}

void write_file(const fs::path& path, std::string_view content) {
  const File file(path, O_WRONLY | O_CREAT | O_TRUNC);
  file.check_size_limit(content.size());
  file.write_at(0, bytes_of(content));
}

void create_private_folders(const fs::path& folder) {
  if (mkdir(folder.c_str(), kPrivateFolder) == 0 || errno == EEXIST) return;
  if (errno == ENOENT && folder.has_parent_path()) create_private_folders(folder.parent_path());
  if (mkdir(folder.c_str(), kPrivateFolder) != 0 && errno != EEXIST)
    fail_errno("cannot create {}", folder.string());
}

std::string unfinished_name() {
  std::random_device random;
  return fmt::format(".new-{:08x}{:08x}", random(), random());
}

}  // namespace clc
