#pragma once

#include <map>

#include "launch/reproducer/writers.hpp"

// The C and Python reproducers make the same calls, of helpers in templates/. Only the spelling differs.
namespace clc::reproducer {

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

// A main function in the making.
struct Script {
  const LaunchPlan* plan;  // in a sequence, the launch at hand
  const MeasuredRounding& rounding;
  const Language& language;
  OutputFolder& folder;
  std::vector<std::string> lines;
  std::map<const format::Memory*, std::string> variables;
  size_t memory_count = 0;
  std::map<std::string, std::string> side_files;  // by hash
  std::map<const format::Program*, std::string> programs;
  std::map<std::vector<std::string>, std::string> field_tables;  // by their rows
  std::string kernel = "kernel";                                 // its variable
  // By allocation, offset, size and moment, so that aliases share one.
  std::map<std::tuple<const format::Memory*, uint64_t, uint64_t, Moment>, std::string> data_files;

  // Empty arguments are left out.
  void declare(std::string_view c_type, const std::string& variable, std::string_view function,
               std::vector<std::string> arguments);
  void call(std::string_view function, std::vector<std::string> arguments);
  // A comment on the last line.
  void remark(const std::string& text);
  std::string constant(uint32_t value, std::string_view group) const;
  // Writes the file, and returns its name as a literal.
  std::string data_file(const Stretch& stretch, Moment moment);
  // Likewise, for marks and allowances. Equal ones share a file.
  std::string side_file(std::string_view stem, std::string_view bytes);
  // The last statement. `doubt` is why a difference proves nothing, or empty.
  void return_verdict(std::string doubt);
};

// These add the steps that make the thing, unless that is done, and return its variable. The only program of
// a script has a plainer name.
std::string program_variable(Script& script, bool is_only);
std::string memory_variable(Script& script, const format::Memory& memory);
std::string fields_variable(Script& script, const Standard& standard);

struct Expectation {
  std::string name;
  const format::Memory* allocation = nullptr;
  uint64_t offset = 0;
  std::string file;  // as a literal; none if it is ignored
  Standard standard;
  const MemoryRange& range;
};
void add_check(Script& script, const Expectation& expected);

void add_kernel_steps(Script& script);
void add_memory_steps(Script& script);
void add_launch_steps(Script& script);
void add_check_steps(Script& script);

// The body of the main function, after the device is open. Writes the files that it names.
std::string write_script(const LaunchPlan& plan, const MeasuredRounding& rounding, const Language& language,
                         OutputFolder& folder, std::string_view indent);

// The comment at the top of the file.
std::string script_heading(std::vector<std::string> lines, const Language& language,
                           const std::string& command);

}  // namespace clc::reproducer
