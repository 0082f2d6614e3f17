#include "frontend/helper/function_syntax.hpp"

#include <algorithm>
#include <utility>

#include "common/base/one_of.hpp"

namespace clc::frontend {
namespace {

// Generated chains of else-if would exhaust the stack.
constexpr int kDeepestStatement = 100;

std::pair<size_t, std::string> identity_of(CXCursor declaration, const CodeTokens& tokens) {
  return {tokens.index_of(clang_getCursorLocation(declaration)),
          string_of(clang_getCursorSpelling(declaration))};
}

// libclang does not expose a statement with attributes, such as a loop behind #pragma unroll.
CXCursor without_attributes(CXCursor statement) {
  if (statement.kind != CXCursor_UnexposedStmt) return statement;
  const std::vector<CXCursor> parts = children_of(statement);
  return parts.empty() ? statement : parts.back();
}

}  // namespace

void FunctionReader::read(CXCursor function, bool with_parameters) {
  const std::vector<CXCursor> parts = children_of(function);
  if (parts.empty() || parts.back().kind != CXCursor_CompoundStmt) return;
  references_.clear();
  visit_descendants(function, [&](CXCursor part) {
    if (part.kind == CXCursor_DeclRefExpr)
      references_[identity_of(clang_getCursorReferenced(part), tokens_)].push_back(
          place_of(clang_getCursorLocation(part)).offset);
  });
  if (with_parameters) read_parameters(function, tokens_.run_of(parts.back()));
  read_block(parts.back(), 0);
}

void FunctionReader::read_parameters(CXCursor function, TokenRun body) {
  // A function with an error has no arguments, but still these children.
  std::map<size_t, bool> is_referenced_at;
  for (const CXCursor& part : children_of(function)) {
    if (part.kind == CXCursor_ParmDecl)
      is_referenced_at[tokens_.run_of(part).begin] |= !references_to(part, body).empty();
  }
  if (is_referenced_at.empty()) return;
  const size_t first = is_referenced_at.begin()->first;
  size_t opening = tokens_.run_of(function).begin;
  while (opening < first && tokens_.behind(opening) <= first) opening = tokens_.behind(opening);
  if (tokens_.text(opening) != "(") return;
  const size_t closing = tokens_.behind(opening) - 1;
  for (size_t begin = opening + 1, end = 0; begin < closing; begin = end + 1) {
    end = tokens_.find(",", {begin, closing});
    const auto from = is_referenced_at.lower_bound(begin);
    const auto to = is_referenced_at.lower_bound(end);
    if (begin < end)
      syntax_.parameters.push_back(
          {tokens_.range({begin, end}),
           from == to || std::any_of(from, to, [](auto each) { return each.second; })});
  }
}

void FunctionReader::read_block(CXCursor block, int depth) {
  const TokenRun braces = tokens_.run_of(block);
  if (tokens_.text(braces.begin) != "{" || tokens_.text(braces.end - 1) != "}") return;
  const size_t closing = braces.end - 1;
  const size_t outer_end = std::exchange(block_end_, closing);
  std::vector<std::pair<TokenRun, CXCursor>> children;
  for (const CXCursor& child : children_of(block)) {
    const TokenRun run = tokens_.run_of(child);
    if (child.kind == CXCursor_NullStmt || run.begin <= braces.begin || run.end > closing) continue;
    if (children.empty() || children.back().first.end <= run.begin) {
      children.emplace_back(run, child);
    } else {
      // The statements of one macro can only go together.
      TokenRun& shared = children.back().first;
      shared.end = std::max(shared.end, run.end);
      children.back().second = clang_getNullCursor();
    }
  }
  size_t next = braces.begin + 1;
  for (size_t index = 0; index < children.size(); ++index) {
    const auto& [run, child] = children[index];
    const size_t limit = index + 1 < children.size() ? children[index + 1].first.begin : closing;
    read_unparsed({next, run.begin}, depth);
    if (clang_Cursor_isNull(child) == 0) {
      next = read_statement(child, {depth, limit});
    } else {
      next = end_with_semicolon(run.end, limit);
      syntax_.statements.push_back({tokens_.range({run.begin, next}), depth});
    }
  }
  read_unparsed({next, closing}, depth);
  block_end_ = outer_end;
}

// What clang dropped for an error, empty macros, and null statements.
void FunctionReader::read_unparsed(TokenRun run, int depth) {
  for (size_t begin = run.begin, end = 0; begin < run.end; begin = end) {
    end = std::min(tokens_.find(";", {begin, run.end}) + 1, run.end);
    syntax_.statements.push_back({tokens_.range({begin, end}), depth});
  }
}

// The semicolon may be further on after an error, and a macro may have brought its own.
size_t FunctionReader::end_with_semicolon(size_t end, size_t limit) const {
  const std::string_view last = tokens_.text(end - 1);
  if (last == ";" || (last == "}" && tokens_.text(end) != ";")) return end;
  const size_t semicolon = tokens_.find(";", {end, limit});
  return semicolon < limit ? semicolon + 1 : limit;
}

// Returns the token behind it.
size_t FunctionReader::read_statement(CXCursor cursor, Position position) {
  TokenRun run = tokens_.run_of(cursor);
  run.end = end_with_semicolon(run.end, position.limit);
  Statement statement{tokens_.range(run), position.depth, position.is_body};
  // A pragma that is left without its loop is an error.
  if (const Directive* pragma =
          outline_.at(place_of(clang_getRangeStart(clang_getCursorExtent(cursor))).offset))
    statement.range.begin = pragma->offset;
  statement.declares_variable = cursor.kind == CXCursor_DeclStmt && read_variable(cursor, run);
  syntax_.statements.push_back(statement);
  if (position.depth >= kDeepestStatement) return run.end;
  if (cursor.kind == CXCursor_CompoundStmt) {
    read_block(cursor, position.depth + 1);
  } else {
    read_control(without_attributes(cursor), run, syntax_.statements.size() - 1);
  }
  return run.end;
}

// Reads the parts of the statement at `index`, if it has a body.
void FunctionReader::read_control(CXCursor cursor, TokenRun run, size_t index) {
  const bool has_header =
      is_one_of(cursor.kind, {CXCursor_IfStmt, CXCursor_ForStmt, CXCursor_WhileStmt, CXCursor_SwitchStmt});
  if (!has_header &&
      !is_one_of(cursor.kind, {CXCursor_DoStmt, CXCursor_CaseStmt, CXCursor_DefaultStmt, CXCursor_LabelStmt}))
    return;
  const std::vector<CXCursor> parts = children_of(cursor);
  if (parts.empty()) return;
  const int depth = syntax_.statements[index].depth + 1;
  if (cursor.kind == CXCursor_DoStmt) {
    const size_t body_end = std::clamp(tokens_.run_of(parts[0]).end, run.begin, run.end);
    return read_body(parts[0], {run.begin + 1, tokens_.find("while", {body_end, run.end})}, depth);
  }
  const size_t before_last = tokens_.run_of(parts.back()).begin - 1;
  const bool has_else = cursor.kind == CXCursor_IfStmt && parts.size() > 1 && before_last > run.begin &&
                        before_last < run.end && tokens_.text(before_last) == "else";
  const CXCursor body = parts[parts.size() - (has_else ? 2 : 1)];
  const size_t body_begin = tokens_.run_of(body).begin;
  if (has_header && run.begin < body_begin && body_begin < run.end) {
    Statement& statement = syntax_.statements[index];
    statement.header = {statement.range.begin, tokens_.range({run.begin, body_begin}).end};
    const size_t keyword = tokens_.run_of(cursor).begin;
    if (tokens_.text(keyword) == "for" && tokens_.text(keyword + 1) == "(") {
      const size_t semicolon = tokens_.find(";", {keyword + 2, body_begin});
      if (semicolon < body_begin) statement.first_clause = tokens_.range({keyword + 2, semicolon + 1});
    }
  }
  read_body(body, {run.begin + 1, has_else ? before_last : run.end}, depth);
  if (!has_else) return;
  syntax_.statements.push_back({tokens_.range({before_last, run.end}), depth});
  read_body(parts.back(), {before_last + 1, run.end}, depth + 1);
}

void FunctionReader::read_body(CXCursor body, TokenRun within, int depth) {
  const TokenRun run = tokens_.run_of(body);
  // Otherwise a macro holds both it and more.
  if (run.begin < within.begin || run.end > within.end) return;
  if (body.kind == CXCursor_CompoundStmt && tokens_.text(run.begin) == "{") {
    read_block(body, depth);
  } else {
    read_statement(body, {depth, within.end, true});
  }
}

bool FunctionReader::read_variable(CXCursor statement, TokenRun run) {
  const std::vector<CXCursor> declared = children_of(statement);
  if (declared.size() != 1 || declared[0].kind != CXCursor_VarDecl) return false;
  Variable variable{tokens_.range(run), {}, references_to(declared[0], {run.end, block_end_})};
  const size_t equals = identity_of(declared[0], tokens_).first + 1;
  if (tokens_.text(equals) == "=" && equals + 2 < run.end && tokens_.text(run.end - 1) == ";")
    variable.initializer = tokens_.range({equals + 1, run.end - 1});
  syntax_.variables.push_back(std::move(variable));
  return true;
}

std::vector<size_t> FunctionReader::references_to(CXCursor declaration, TokenRun scope) const {
  const auto identity = identity_of(declaration, tokens_);
  const auto found = references_.find(identity);
  std::vector<size_t> offsets = found != references_.end() ? found->second : std::vector<size_t>();
  for (size_t index = scope.begin; has_errors_ && index < scope.end; ++index) {
    if (tokens_.text(index) == identity.second) offsets.push_back(tokens_.offset(index));
  }
  return offsets;
}

}  // namespace clc::frontend
