#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

namespace clc {

// An #include directive: the bytes from its '#' to the end of its operand, and the file it resolved to.
// Those of an #import begin at that word. It can also be a __has_include(...) that found the file, or for the
// option -include, no bytes at all.
struct Include {
  uint32_t offset = 0;
  uint32_t length = 0;
  uint32_t file = 0;  // an index into the tree
};

struct SourceFile {
  std::string name;               // as the application's compiler found it: for display only
  std::string text;               // byte for byte
  std::vector<Include> includes;  // in order, and not overlapping
  std::string file_macro;         // a header's __FILE__, where the program uses that
  // Where __has_include gets its operand through a macro: the names that it finds beside a header, or for
  // the source, from anywhere.
  std::vector<std::string> findable;

  const std::string& name_for_compiler() const { return file_macro.empty() ? name : file_macro; }
};

// A program's source first, then every header it reaches.
using SourceTree = std::vector<SourceFile>;

inline bool uses_file_macro(const SourceTree& tree) {
  return std::ranges::any_of(
      tree, [](const SourceFile& file) { return file.text.find("__FILE") != std::string::npos; });
}

}  // namespace clc
