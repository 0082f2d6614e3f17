#include "frontend/helper/parsed_syntax.hpp"

#include <algorithm>
#include <optional>
#include <set>

#include "common/base/one_of.hpp"
#include "frontend/helper/file_items.hpp"
#include "frontend/helper/function_syntax.hpp"
#include "frontend/helper/lexed_outline.hpp"

namespace clc::frontend {
namespace {

// A vendor's functions are unknown to clang, which drops a whole loop for a call of one in its condition.
// These are arguments that make each such call a zero.
std::vector<std::string> stand_ins_for_unknown_functions(const TranslationUnit& unit) {
  constexpr std::string_view kUndeclared = "use of undeclared identifier '";
  std::set<std::string> arguments;
  for (const CompileError& error : unit.errors()) {
    if (!error.text.starts_with(kUndeclared)) continue;
    const std::string rest = error.text.substr(kUndeclared.size());
    arguments.insert("-D" + rest.substr(0, rest.find('\'')) + "(...)=0");
  }
  return {arguments.begin(), arguments.end()};
}

// From tokens, since the tree has none of a macro's definition.
std::vector<TextRange> plain_integers(const CodeTokens& tokens, const Outline& outline) {
  std::vector<TextRange> integers;
  const auto add_if_integer = [&](std::string_view text, TextRange range) {
    if (text.find_first_not_of("0123456789") == std::string_view::npos) integers.push_back(range);
  };
  for (size_t index = 0; index < tokens.size(); ++index)
    add_if_integer(tokens.text(index), tokens.range({index, index + 1}));
  for (const Directive& directive : outline.directives) {
    for (const Token& token : directive.tokens) add_if_integer(token.text, {token.offset, token.end});
  }
  std::ranges::sort(integers, {}, &TextRange::begin);
  return integers;
}

void read_functions(CXCursor scope, const std::string& kernel, FunctionReader& reader) {
  for (const CXCursor& cursor : children_of(scope)) {
    if (is_one_of(cursor.kind, {CXCursor_FunctionDecl, CXCursor_FunctionTemplate, CXCursor_CXXMethod,
                                CXCursor_Constructor})) {
      reader.read(cursor, cursor.kind == CXCursor_FunctionDecl &&
                              string_of(clang_getCursorSpelling(cursor)) == kernel);
    } else if (is_one_of(cursor.kind, {CXCursor_Namespace, CXCursor_LinkageSpec, CXCursor_UnexposedDecl})) {
      read_functions(cursor, kernel, reader);
    }
  }
}

}  // namespace

Syntax parsed_syntax(const Request& request) {
  std::vector<std::string> arguments = device_arguments(request);
  const std::map<std::string, std::string> files{{kSourcePath, request.source}};
  std::optional<TranslationUnit> unit(std::in_place, arguments, files,
                                      CXTranslationUnit_DetailedPreprocessingRecord);
  const bool has_errors = !unit->errors().empty();
  if (const std::vector<std::string> stand_ins = stand_ins_for_unknown_functions(*unit); !stand_ins.empty()) {
    arguments.insert(arguments.end(), stand_ins.begin(), stand_ins.end());
    unit.emplace(arguments, files, CXTranslationUnit_DetailedPreprocessingRecord);
  }
  const Outline outline = lexed_outline(request.source);
  const CodeTokens tokens(*unit, outline);
  Syntax syntax{.items = file_items(*unit, tokens, outline), .integers = plain_integers(tokens, outline)};
  FunctionReader reader(tokens, outline, has_errors, syntax);
  read_functions(unit->root(), request.kernel, reader);
  return syntax;
}

}  // namespace clc::frontend
