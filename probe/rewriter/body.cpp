#include "probe/rewriter/body.hpp"

#include "common/base/text.hpp"
#include "probe/rewriter/type_names.hpp"

namespace clc::probe {

std::string sequence(Steps steps, const std::string& result) {
  std::erase(steps, "");
  if (steps.empty()) return result;
  if (!result.empty()) steps.push_back(result);
  return "(" + join(steps, ", ") + ")";
}

std::string Body::declare(std::string_view type, std::string_view rest) {
  std::string name = fmt::format("clc_{}", count_++);
  declarations_ += fmt::format("{} {}{};\n", type, name, rest);
  return name;
}

std::string Body::keep(Steps& steps, const std::string& text, std::string_view type) {
  std::string name = declare(type);
  steps.push_back(fmt::format("{} = ({})", name, text));
  return name;
}

std::string Body::keep(Steps& steps, const std::string& text, clang::QualType type) {
  if (!type->isPointerType()) return keep(steps, text, type_name(unit, type));
  // What it points to may be declared further down.
  const std::string untyped = space_name(type->getPointeeType().getAddressSpace()) + " void*";
  return fmt::format("(({}){})", type_name(unit, type),
                     keep(steps, fmt::format("({})({})", untyped, text), untyped));
}

Span Body::span_of(const clang::Stmt& node) const {
  // That of a loop begins at its pragma, which has no tokens.
  const auto* const attributed = llvm::dyn_cast<clang::AttributedStmt>(&node);
  return attributed != nullptr ? span_of(*attributed->getSubStmt())
                               : unit.tokens.span_of(node.getSourceRange());
}

Splice Body::ahead_of(const clang::Stmt& statement, const std::string& step) const {
  const size_t begin = span_of(statement).begin;
  return {{begin, begin}, "if " + sequence({step}, "0") + " {} else"};
}

Splice Body::as_missing_condition(const clang::Stmt& loop, std::string text) const {
  size_t at = span_of(loop).begin;
  while (unit.tokens[at].kind != clang::tok::semi) ++at;
  return {{at + 1, at + 1}, std::move(text)};
}

Splice Body::without_hint(const clang::Stmt& attributed) const {
  const size_t loop = span_of(attributed).begin;
  return {{unit.tokens.find(attributed.getBeginLoc()).value_or(loop), loop}};
}

std::string Body::finish(std::vector<Splice> splices, const std::string& epilogue) const {
  const Span span = span_of(*function.getBody());
  // A pragma must stay first in its block.
  size_t start = span.begin + 1;
  while (unit.tokens[start].kind == clang::tok::hash) ++start;
  splices.insert(splices.begin(), {{start, start}, declarations_ + prologue_});
  splices.push_back({{span.end - 1, span.end - 1}, epilogue});
  return unit.tokens.text(span, std::move(splices));
}

std::optional<int64_t> Body::constant_of(const clang::Expr& expression) const {
  clang::Expr::EvalResult result;
  if (expression.isValueDependent() || !expression.EvaluateAsInt(result, context)) return std::nullopt;
  return result.Val.getInt().extOrTrunc(64).getSExtValue();
}

}  // namespace clc::probe
