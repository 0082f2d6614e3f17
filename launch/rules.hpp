#pragma once

#include "common/base/file.hpp"
#include "launch/captured_launch.hpp"
#include "launch/finding_kind.hpp"

namespace clc {

// One [[rule]] of a rules file. What it leaves out stays as it was.
struct Rule {
  std::string kernel;    // a glob; empty for every kernel
  std::string argument;  // a glob; empty for every argument, unless there is an index
  std::optional<uint64_t> index;
  std::string as;  // the name of a type
  Tolerance tolerance;
  std::optional<double> norm;
  std::optional<bool> unordered;
  std::optional<bool> ignore;
  std::set<FindingKind> allow;  // then `argument` is a glob of variables
  std::string place;            // "rules.toml:12"

  bool matches(const std::string& kernel_name, const std::string& name,
               std::optional<size_t> argument_index) const;
  bool names_argument() const { return index || argument.find_first_not_of('*') != std::string::npos; }
  void apply_to(Standard& standard) const;
};

// All that the user has said about what counts as equal.
struct Rules {
  Tolerance tolerance;      // for every argument
  std::vector<Rule> rules;  // on top of that; a later one wins

  // The place of a rule that sets such a finding aside; empty without one.
  std::string allowing(FindingKind kind, const std::string& kernel, const std::string& variable) const;

  // `arguments` are all of the launch's. `type` is the declared one.
  Standard standard_for(const std::string& kernel, std::span<const TypedArgument> arguments,
                        const std::string& name, std::optional<size_t> index, TypeRef type) const;
  Standard standard_for(const std::string& kernel, std::span<const TypedArgument> arguments,
                        const MemoryRange& range) const {
    return standard_for(kernel, arguments, range.name, range.argument, range.type);
  }
};

// Throws Error for a type that does not fit what it is given to. Returns a warning for each rule that matches
// nothing in any of the captures.
std::vector<std::string> check_rules(const Rules& rules, std::span<const format::Capture* const> captures);

}  // namespace clc
