#pragma once

#include "common/base/fmt.hpp"
#include "common/base/text.hpp"
#include "probe/rewriter/program.hpp"

namespace clc::probe {

// Expressions, in the order of their evaluation.
using Steps = std::vector<std::string>;

// One expression that takes the steps, and then gives `result`. Empty ones are left out.
std::string sequence(Steps steps, const std::string& result = "");

// Likewise. A second pair of parentheses keeps a cast in front from making a vector literal of it.
inline std::string enclosed(Steps steps, const std::string& result) {
  return "(" + sequence(std::move(steps), result) + ")";
}

template <typename... Args>
std::string call_of(std::string_view function, const Args&... arguments) {
  return fmt::format("{}({})", function, join(Steps{fmt::format("{}", arguments)...}, ", "));
}

// A function's body, while a probe writes it anew. Plain OpenCL C has no declaration within an expression, so
// what an expression must keep goes into variables that stand at the top.
class Body {
 public:
  explicit Body(const Function& function) : unit(function.unit), function(function.definition) {}

  // Returns its name. `rest` follows that: a length, or an initialiser.
  std::string declare(std::string_view type, std::string_view rest = "");
  void add_declaration(const std::string& text) { declarations_ += text + ";\n"; }
  // That follows all declarations.
  void add_to_prologue(const std::string& statement) { prologue_ += statement + ";\n"; }

  // Adds a step that keeps a scalar, a vector or a pointer. Returns what gives it back, with its type.
  std::string keep(Steps& steps, const std::string& text, clang::QualType type);
  std::string keep(Steps& steps, const std::string& text, std::string_view type);

  Span span_of(const clang::Stmt& node) const;
  std::string text_of(const clang::Stmt& node, std::vector<Splice> splices = {}) const {
    return unit.tokens.text(span_of(node), std::move(splices));
  }
  Splice in_place_of(const clang::Stmt& node, std::string text) const {
    return {span_of(node), std::move(text)};
  }

  // Takes a step first. A statement may be the body of another, so nothing can simply stand before it.
  Splice ahead_of(const clang::Stmt& statement, const std::string& step) const;
  // For a `for` that has none.
  Splice as_missing_condition(const clang::Stmt& loop, std::string text) const;
  // A hint to unroll must stand right before its loop, and would multiply the probes.
  Splice without_hint(const clang::Stmt& attributed) const;

  // The whole, with splices for its statements.
  std::string finish(std::vector<Splice> splices, const std::string& epilogue) const;

  uint64_t size_of(clang::QualType type) const { return context.getTypeSizeInChars(type).getQuantity(); }
  uint64_t alignment_of(clang::QualType type) const {
    return context.getTypeAlignInChars(type).getQuantity();
  }
  std::optional<int64_t> constant_of(const clang::Expr& expression) const;

  Unit& unit;
  const clang::FunctionDecl& function;
  clang::ASTContext& context = *unit.context;

 private:
  std::string declarations_;
  std::string prologue_;
  size_t count_ = 0;
};

}  // namespace clc::probe
