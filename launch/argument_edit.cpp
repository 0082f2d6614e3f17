#include "launch/argument_edit.hpp"

#include <algorithm>
#include <charconv>

#include "common/base/text.hpp"
#include "common/values/parse_value.hpp"

namespace clc {
namespace {

void apply(const ArgumentEdit& edit, TypedArgument& argument) {
  if (argument.kind == TypedArgument::Kind::kLocal) {
    argument.size = parse_size(edit.value);
    if (argument.size == 0) fail("local memory takes at least one byte");
  } else if (argument.kind != TypedArgument::Kind::kValue) {
    fail("{} is neither passed by value nor in local memory", argument.name);
  } else if (!edit.bytes.empty()) {
    if (edit.bytes.size() != argument.bytes.size())
      fail("{} takes {}", argument.name, count_of(argument.bytes.size(), "byte"));
    argument.bytes = edit.bytes;
  } else if (argument.type_name.empty()) {
    fail("the type of {} is not known; capture with --reject-binaries", argument.name);
  } else {
    parse_value(*argument.type, edit.value, std::as_writable_bytes(std::span(argument.bytes)));
  }
}

}  // namespace

ArgumentEdit ArgumentEdit::parse(std::string_view text) {
  const size_t equals = std::min(text.find('='), text.size());
  ArgumentEdit edit{std::string(trim(text.substr(0, equals))),
                    std::string(trim(text.substr(std::min(equals + 1, text.size()))))};
  if (edit.name.empty() || edit.value.empty())
    fail("--arg takes an argument's name or index and a value, like n=512, not '{}'", text);
  return edit;
}

std::optional<size_t> ArgumentEdit::find_in(std::span<const TypedArgument> arguments) const {
  size_t index = arguments.size();
  if (std::from_chars(name.data(), name.data() + name.size(), index).ptr != name.data() + name.size()) {
    const auto is_alike = [&](const TypedArgument& each) { return lowercase(each.name) == lowercase(name); };
    index = (std::ranges::count_if(arguments, is_alike) == 1
                 ? std::ranges::find_if(arguments, is_alike)
                 : std::ranges::find(arguments, name, &TypedArgument::name)) -
            arguments.begin();
  }
  return index < arguments.size() ? std::optional(index) : std::nullopt;
}

EditedArguments edited_arguments(std::span<const TypedArgument> arguments,
                                 std::span<const ArgumentEdit> edits) {
  EditedArguments edited;
  for (const ArgumentEdit& edit : edits) {
    try {
      const std::optional<size_t> index = edit.find_in(arguments);
      if (!index) fail("there is no such argument");
      const auto [entry, is_new] = edited.emplace(*index, arguments[*index]);
      if (!is_new) fail("{} is given twice", entry->second.name);
      apply(edit, entry->second);
    } catch (const Error& error) {
      fail("--arg {}: {}", edit.text(), error.what());
    }
  }
  return edited;
}

std::vector<ArgumentEdit> shrunk_local_arguments(std::span<const TypedArgument> arguments,
                                                 const WorkSize& own_group, const WorkSize& group) {
  std::vector<ArgumentEdit> edits;
  if (own_group.empty() || group.empty() || items_in(group) >= items_in(own_group)) return edits;
  for (const TypedArgument& argument : arguments) {
    if (argument.kind != TypedArgument::Kind::kLocal) continue;
    const uint64_t for_each_item =
        argument.size / items_in(own_group) / argument.type->size * argument.type->size;
    const uint64_t spared = for_each_item * (items_in(own_group) - items_in(group));
    if (spared > 0) edits.push_back({argument.name, std::to_string(argument.size - spared)});
  }
  return edits;
}

}  // namespace clc
