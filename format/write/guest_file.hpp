#pragma once

#include "common/base/error.hpp"
#include "common/base/file.hpp"

namespace clc::format {

class DescriptorClosed : public Error {
 public:
  using Error::Error;
};

// A new file, held open inside an application that may close any descriptor and reuse its number.
class GuestFile {
 public:
  explicit GuestFile(const fs::path& path);

  // Throws DescriptorClosed if it is no longer ours, so that we never write into the application's files.
  const File& get() const;
  // For the child of a fork, which must leave its parent's files alone.
  void close();

 private:
  bool is_ours() const;

  File file_;
  dev_t device_ = 0;
  ino_t inode_ = 0;
};

}  // namespace clc::format
