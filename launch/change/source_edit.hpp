#pragma once

#include "common/base/file.hpp"
#include "frontend/frontend.hpp"

namespace clc {

// An edited program: OpenCL C, SPIR-V or its assembly.
struct SourceEdit {
  fs::path path;  // for messages; headers are looked for beside it
  std::string text;
};

// Throws Error for a text that cannot be one.
SourceEdit source_edit(const fs::path& path, std::string text);
inline SourceEdit read_source_edit(const fs::path& path) { return source_edit(path, read_file(path)); }

// Empty unless the edit is SPIR-V, or its assembly. Throws Error if that is malformed.
std::string module_in(const SourceEdit& edit);

// The line of a build log that says the most; empty if none speaks of an error.
std::string first_error_in(const std::string& log);

// The edited OpenCL C with its headers, each from beside the file, or else from the captured `original`.
SourceTree tree_of_edit(const SourceEdit& edit, const SourceTree& original, const std::string& options,
                        const frontend::Macros& macros);

// Gives a captured program the headers that were missed, as `problem` says, and that the -I of `options` lead
// to, and those of their -include. Returns whether any was to be found, and throws Error if one still is.
bool add_found_headers(SourceTree& tree, std::string problem, const std::string& options,
                       const frontend::Macros& macros);

// Why the captured arguments do not fit `edited`, naming the parameter; empty if they do.
std::string signature_change(const Signature& captured, const Signature& edited);

}  // namespace clc
