#include "format/write/guest_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <vector>

#include "common/base/error.hpp"

namespace clc::format {

GuestFile::GuestFile(const fs::path& path) : file_(path, O_RDWR | O_CREAT | O_EXCL) {
  // With a standard stream closed, its number would bring the application's output into our file.
  std::vector<File> standard_numbers;
  while (file_.descriptor() <= STDERR_FILENO) {
    standard_numbers.push_back(std::move(file_));
    file_ = File(path, O_RDWR);
  }
  struct stat status {};
  fstat(file_.descriptor(), &status);
  device_ = status.st_dev;
  inode_ = status.st_ino;
}

bool GuestFile::is_ours() const {
  struct stat status {};
  return fstat(file_.descriptor(), &status) == 0 && status.st_dev == device_ && status.st_ino == inode_;
}

const File& GuestFile::get() const {
  if (!is_ours()) throw DescriptorClosed("the application closed the capture's files");
  return file_;
}

void GuestFile::close() {
  if (is_ours()) file_ = File();
}

}  // namespace clc::format
