#pragma once

#include <map>

#include "common/base/source_tree.hpp"

namespace clc::frontend {

// A saved program as files for a compiler. Each #include is pointed at the header that it found, and all else
// is left to that compiler's preprocessor.
struct SourceFiles {
  std::string source;
  std::map<std::string, std::string> headers;  // by a path that stays within the one folder to pass with -I
};

struct SourceLayout {
  std::string macros;       // lines to put ahead of the source
  bool keeps_names = true;  // diagnostics name each file as the tree does, and not as it is laid out
};

// Throws Error if the tree contradicts itself.
SourceFiles lay_out_files(const SourceTree& tree, const SourceLayout& layout = {});

// Which of the tree's files that is: 0 unless `path` leads to one of the headers.
size_t index_of_laid_out(const std::string& path);

// Relative, and leading neither up nor to a folder.
bool is_plain_header_name(std::string_view name);

// What a file holds that __has_include must find, where the header itself was not saved.
constexpr std::string_view kUnsavedHeader =
    "#error this header was only looked for, and is not in the capture\n";

}  // namespace clc::frontend
