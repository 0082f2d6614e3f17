#pragma once

#include "inspect/reproducer/writers.hpp"

// The C and Python reproducers make the same calls, of helpers in templates/. Only the spelling differs.
namespace clc::inspect {

class Language {
 public:
  virtual ~Language() = default;

  // Expressions.
  virtual std::string null() const = 0;
  // `names` as in C, joined by " | "; `group` is PyOpenCL's class for them.
  virtual std::string constants(const std::string& names, std::string_view group, uint64_t value) const = 0;
  virtual std::string list(std::string_view c_type, const std::vector<std::string>& items) const = 0;
  // The length of a list, where the language has to be told it; or else empty.
  virtual std::string length(size_t count) const = 0;
  virtual std::string number(Scalar scalar, const std::string& digits) const = 0;
  virtual std::string bytes(ByteView value) const = 0;

  // Statements.
  virtual std::string statement(std::string_view c_type, const std::string& variable,
                                const std::string& expression) const = 0;
  // Each row is the arguments of one Field.
  virtual std::vector<std::string> field_table(const std::string& variable,
                                               const std::vector<std::string>& rows) const = 0;
  virtual std::string comment(const std::string& text) const = 0;
};

// The lines of the main function after the device is open. Writes the files that they name.
std::vector<std::string> write_script(const LaunchPlan& plan, const Language& language, OutputFolder& folder);

// The lines of the comment at the top of the file.
std::vector<std::string> script_heading(const LaunchPlan& plan, const std::string& command);

}  // namespace clc::inspect
