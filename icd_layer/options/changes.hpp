#pragma once

#include <string>

#include "launch/change/work_size.hpp"

namespace clc {

// KERNEL, a program's ID, or KERNEL@ID. Empty, it is every kernel.
struct ChangeTarget {
  static ChangeTarget parse(std::string_view text);

  bool names_program(const std::string& key) const;

  std::string kernel;   // a glob
  std::string program;  // the start of its key
};

// One --replace, --options, --local or --global.
struct Change {
  enum class Kind : uint8_t { kReplace, kOptions, kLocal, kGlobal };  // as in kChangeFlags

  // Throws Error. Paths become absolute, since the application may leave the folder.
  static Change parse(Kind kind, std::string_view given);

  Kind kind = Kind::kReplace;
  std::string line;  // that gives this change again
  ChangeTarget target;
  std::string text;  // the file, or the options
  WorkSize size;

  std::string subject() const;
  // A binary takes no options, and one from an earlier run does not tell its source's id.
  bool needs_sources() const;
};

}  // namespace clc
