#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "common/base/source_tree.hpp"
#include "common/values/types.hpp"

// What the tools need to know about a program's text. Options are in the common spelling. OpenCL C is parsed
// by libclang in a helper process, because a second LLVM cannot safely share a process with a driver's.
// Failures throw Error.
namespace clc::frontend {

// What a device's compiler predefines, as NAME=VALUE: extensions, features and versions.
using Macros = std::vector<std::string>;

// Where the name stands in a kernel's definition. The files that clang reads may have more lines in front.
struct Definition {
  std::string kernel;
  uint64_t file = 0;  // an index into the tree
  uint64_t lines_below = 0;
};

struct ProgramTypes {
  std::map<std::string, Signature> kernels;
  std::vector<std::string> program_variables;  // writable ones, which carry state from launch to launch
  bool enqueues_kernels = false;               // device-side enqueue
  std::vector<Definition> definitions;         // only of one source, before it is linked

  // Of a program that is linked with it.
  void add(const ProgramTypes& part) {
    kernels.insert(part.kernels.begin(), part.kernels.end());
    program_variables.insert(program_variables.end(), part.program_variables.begin(),
                             part.program_variables.end());
    enqueues_kernels |= part.enqueues_kernels;
  }
};

// Whether the source or its options could include a file. Quick, and errs towards yes.
bool may_include(std::string_view source, std::string_view options);

// Reads the headers that `source` includes, from the current folder, the options' -I and `embedded`.
// Safe inside an application: it sees no child process, signal or descriptor. A header that is needed and not
// found stays an #include, and `problem` names it.
SourceTree resolve_includes(std::string source, const std::string& options, const Macros& macros,
                            std::span<const SourceFile> embedded = {}, std::string* problem = nullptr);

// The tree as one text, for where there can be no other file. #line keeps the names and lines of diagnostics.
// A __has_include whose operand comes from a macro is left as it is.
std::string flatten(const SourceTree& tree);

// For Oclgrind, which quotes the text's own line N whatever #line says. Unchanged if it uses __LINE__ or
// __FILE__.
std::string without_line_markers(const std::string& flattened);

// No file is read, whatever the tree or the options name.
// Throws where a missing header or an #error shows that the text is not being read as the driver read it.
ProgramTypes types_of_tree(const SourceTree& tree, const std::string& options, const Macros& macros);
inline ProgramTypes types_of_source(std::string source, const std::string& options, const Macros& macros) {
  return types_of_tree({{.text = std::move(source)}}, options, macros);
}

// With spaces for its comments, its conditionals and the branches that they skip. No file is read.
std::string active_text(std::string source, const std::string& options, const Macros& macros);

// Whether it has no error, which is quicker to ask here than of a driver. No file is read.
bool compiles(std::string source, const std::string& options, const Macros& macros);

inline bool is_spirv(std::string_view bytes) {
  return bytes.starts_with("\x03\x02\x23\x07") || bytes.starts_with("\x07\x23\x02\x03");
}
ProgramTypes types_of_spirv(std::string_view module);
std::string disassemble_spirv(std::string_view module);
bool is_spirv_assembly(std::string_view text);
std::string assemble_spirv(std::string_view text);

}  // namespace clc::frontend
