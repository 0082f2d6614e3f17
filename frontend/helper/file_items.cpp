#include "frontend/helper/file_items.hpp"

#include <algorithm>
#include <set>

#include "common/base/one_of.hpp"

namespace clc::frontend {
namespace {

// Declarations that share tokens, as those of "struct s {...} a, b;" or of one macro do.
struct DeclarationGroup {
  TokenRun run;
  std::vector<CXCursor> cursors;
};

std::vector<DeclarationGroup> declaration_groups(const TranslationUnit& unit, const CodeTokens& tokens) {
  std::multimap<size_t, CXCursor> by_begin;
  for (const CXCursor& cursor : children_of(unit.root())) {
    if (clang_isDeclaration(cursor.kind) == 0) continue;
    if (const TokenRun run = tokens.run_of(cursor); run.end > 0) by_begin.emplace(run.begin, cursor);
  }
  std::vector<DeclarationGroup> groups;
  for (const auto& [begin, cursor] : by_begin) {
    if (groups.empty() || groups.back().run.end <= begin) groups.push_back({{begin, begin}});
    groups.back().run.end = std::max(groups.back().run.end, tokens.run_of(cursor).end);
    groups.back().cursors.push_back(cursor);
  }
  return groups;
}

bool is_function_definition(CXCursor cursor) {
  return is_one_of(cursor.kind, {CXCursor_FunctionDecl, CXCursor_FunctionTemplate}) &&
         clang_isCursorDefinition(cursor) != 0;
}

bool is_tag_or_enumerator(CXCursor cursor) {
  return is_one_of(cursor.kind, {CXCursor_StructDecl, CXCursor_UnionDecl, CXCursor_ClassDecl,
                                 CXCursor_EnumDecl, CXCursor_EnumConstantDecl});
}

// Unlike an assertion, an operator or a using-directive.
bool matters_only_by_name(CXCursor cursor) {
  if (is_one_of(cursor.kind, {CXCursor_FunctionDecl, CXCursor_FunctionTemplate}))
    return !string_of(clang_getCursorSpelling(cursor)).starts_with("operator");
  return is_tag_or_enumerator(cursor) ||
         is_one_of(cursor.kind,
                   {CXCursor_VarDecl, CXCursor_TypedefDecl, CXCursor_TypeAliasDecl, CXCursor_ClassTemplate});
}

void add_directive(FileItem& item, const Directive& directive) {
  if (directive.macro() != nullptr) item.defines.push_back(directive.macro()->text);
  for (size_t index = 2; index < directive.tokens.size(); ++index)
    item.names.push_back(directive.tokens[index].text);
  item.pastes |= directive.pastes();
}

class ItemCollector {
 public:
  ItemCollector(const TranslationUnit& unit, const CodeTokens& tokens, const Outline& outline)
      : tokens_(tokens), directives_(outline.directives) {
    for (const CompileError& error : unit.errors()) {
      if (error.place.file == unit.source()) errors_.insert(error.place.offset);
    }
  }

  std::vector<FileItem> collect(const std::vector<DeclarationGroup>& groups) && {
    for (size_t index = 0; index < groups.size(); ++index) {
      const DeclarationGroup& group = groups[index];
      add_unparsed(group.run.begin);
      add(end_of(group, index + 1 < groups.size() ? groups[index + 1].run.begin : tokens_.size()), group);
    }
    add_unparsed(tokens_.size());
    if (next_ < tokens_.size()) add(tokens_.size(), {});
    add_directives_before(SIZE_MAX);
    return std::move(items_);
  }

 private:
  size_t end_of(const DeclarationGroup& group, size_t limit) const {
    const size_t end = group.run.end;
    if (tokens_.text(end - 1) == ";" || std::ranges::any_of(group.cursors, is_function_definition))
      return end;
    return std::min(tokens_.find(";", {end, limit}) + 1, limit);
  }

  // What follows the last semicolon, such as an empty macro, goes with the next declaration.
  void add_unparsed(size_t limit) {
    for (size_t semicolon = 0; (semicolon = tokens_.find(";", {next_, limit})) < limit;)
      add(semicolon + 1, {});
  }

  void add_directives_before(size_t offset) {
    for (; !directives_.empty() && directives_[0].offset < offset; directives_ = directives_.subspan(1))
      add_directive(items_.emplace_back(FileItem{{directives_[0].offset, directives_[0].end}}),
                    directives_[0]);
  }

  bool has_error(size_t begin, size_t end) const {
    return errors_.lower_bound(begin) != errors_.lower_bound(end);
  }

  // After an error clang may have missed a name, unless the error lies within a function that it has found.
  bool knows_all_names(const DeclarationGroup& group, TextRange whole) const {
    if (group.cursors.empty() || !std::ranges::all_of(group.cursors, matters_only_by_name)) return false;
    if (std::ranges::all_of(group.cursors, is_function_definition) && tokens_.text(group.run.end - 1) == "}")
      return !has_error(whole.begin, tokens_.offset(group.run.begin));
    return !has_error(whole.begin, whole.end + 1);
  }

  void add(size_t end, const DeclarationGroup& group) {
    FileItem item{tokens_.range({next_, end})};
    add_directives_before(item.range.begin);
    for (; !directives_.empty() && directives_[0].offset < item.range.end;
         directives_ = directives_.subspan(1))
      add_directive(item, directives_[0]);
    std::set<std::string> names;
    for (; next_ < end; ++next_) names.emplace(tokens_.text(next_));
    for (const CXCursor& declaration : group.cursors) {
      item.defines.push_back(string_of(clang_getCursorSpelling(declaration)));
      const bool is_function = is_function_definition(declaration);
      visit_descendants(declaration, [&](CXCursor part) {
        if (!is_function && is_tag_or_enumerator(part))
          item.defines.push_back(string_of(clang_getCursorSpelling(part)));
        if (is_one_of(part.kind, {CXCursor_DeclRefExpr, CXCursor_TypeRef}))
          names.insert(string_of(clang_getCursorSpelling(clang_getCursorReferenced(part))));
      });
    }
    item.names.insert(item.names.end(), names.begin(), names.end());
    std::erase(item.defines, "");
    if (!knows_all_names(group, item.range)) item.defines.clear();
    items_.push_back(std::move(item));
  }

  const CodeTokens& tokens_;
  std::span<const Directive> directives_;  // that are in no item yet
  size_t next_ = 0;                        // the first such token
  std::set<size_t> errors_;
  std::vector<FileItem> items_;
};

}  // namespace

std::vector<FileItem> file_items(const TranslationUnit& unit, const CodeTokens& tokens,
                                 const Outline& outline) {
  return ItemCollector(unit, tokens, outline).collect(declaration_groups(unit, tokens));
}

}  // namespace clc::frontend
