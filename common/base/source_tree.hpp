#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace clc {

// An #include directive: the bytes from its '#' to the end of its operand, and the file it resolved to.
// It can also be a __has_include(...) that found the file, or for the option -include, no bytes at all.
struct Include {
  uint32_t offset = 0;
  uint32_t length = 0;
  uint32_t file = 0;  // an index into the tree
};

struct SourceFile {
  std::string name;               // as the application's compiler found it: for display only
  std::string text;               // byte for byte
  std::vector<Include> includes;  // in order, and not overlapping
};

// A program's source first, then every header it reaches.
using SourceTree = std::vector<SourceFile>;

}  // namespace clc
