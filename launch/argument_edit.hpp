#pragma once

#include "launch/change/work_size.hpp"
#include "launch/typed_argument.hpp"

namespace clc {

// Another value for an argument that is passed by value, or another size for one in local memory.
struct ArgumentEdit {
  std::string name;  // or its index
  std::string value;
  std::string bytes;  // in place of the text, for a value of any type

  // From NAME=VALUE. Throws Error.
  static ArgumentEdit parse(std::string_view text);
  std::string text() const { return name + "=" + value; }
  // The index of the argument that it names.
  std::optional<size_t> find_in(std::span<const TypedArgument> arguments) const;

  bool operator==(const ArgumentEdit&) const = default;
};

// The edited ones, by index. Throws Error for an edit that names none, or that does not fit.
using EditedArguments = std::map<size_t, TypedArgument>;
EditedArguments edited_arguments(std::span<const TypedArgument> arguments,
                                 std::span<const ArgumentEdit> edits);

// For a smaller work-group: each local-memory argument keeps its bytes for each work-item, and its rest,
// which may be a halo. That is a guess, to be verified.
std::vector<ArgumentEdit> shrunk_local_arguments(std::span<const TypedArgument> arguments,
                                                 const WorkSize& own_group, const WorkSize& group);

}  // namespace clc
