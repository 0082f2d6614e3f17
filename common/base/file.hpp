#pragma once

#include <sys/types.h>

#include <cstdint>
#include <filesystem>
#include <string>
#include <utility>

#include "common/base/bytes.hpp"

namespace clc {

namespace fs = std::filesystem;

// The modes of a capture, and of all that holds any of its memory or source.
constexpr mode_t kPrivateFile = 0600;
constexpr mode_t kPrivateFolder = 0700;

// An open file. Failures throw Error, naming the path.
class File {
 public:
  File() = default;
  // `flags` and `mode` are those of open(2); O_CLOEXEC is always added.
  File(fs::path path, int flags, mode_t mode = kPrivateFile);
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

// Creates or overwrites a file of our own. For the user's, see write_output.
void write_file(const fs::path& path, std::string_view content);

// With those above it that are missing. It may exist already.
void create_private_folders(const fs::path& folder);

// Files and folders are made under such a name and then renamed. Readers pass over them.
std::string unfinished_name();
inline bool is_unfinished_name(const fs::path& path) { return path.filename().native().starts_with(".new-"); }

}  // namespace clc
