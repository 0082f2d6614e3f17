#pragma once

#include <sys/types.h>

#include <cstdint>
#include <filesystem>
#include <string>
#include <utility>

#include "common/base/bytes.hpp"

namespace clc {

namespace fs = std::filesystem;

// An open file. Failures throw Error, naming the path.
class File {
 public:
  File() = default;
  // `flags` and `mode` are those of open(2); O_CLOEXEC is always added.
  File(fs::path path, int flags, mode_t mode = 0600);
  File(File&& other) noexcept { *this = std::move(other); }
  File& operator=(File&& other) noexcept;
  ~File();

  int descriptor() const { return descriptor_; }
  const fs::path& path() const { return path_; }
  uint64_t size() const;

  // Returns the bytes read, which fall short only at the end of the file.
  size_t read_at(uint64_t offset, std::span<std::byte> into) const;
  void write_at(uint64_t offset, ByteView bytes) const;

  // Throws where growing the file to `size` would raise SIGXFSZ.
  void check_size_limit(uint64_t size) const;

 private:
  fs::path path_;
  int descriptor_ = -1;
};

std::string read_file(const fs::path& path);

// Creates or replaces a file that the user asked for.
void write_file(const fs::path& path, std::string_view content);

}  // namespace clc
