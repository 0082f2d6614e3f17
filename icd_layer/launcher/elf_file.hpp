#pragma once

#include <elf.h>

#include <vector>

#include "common/base/file.hpp"

namespace clc::launcher {

// What a program or a library tells the dynamic linker. A script, or a file that cannot be read, tells
// nothing.
class ElfFile {
 public:
  explicit ElfFile(const fs::path& path);

  bool defines(std::string_view symbol) const;
  // The folders where its own dlopen looks, beside the system's.
  std::vector<fs::path> run_path() const;

 private:
  fs::path path_;
  std::vector<Elf64_Sym> symbols_;
  std::vector<Elf64_Dyn> entries_;
  std::string names_;
};

}  // namespace clc::launcher
