#pragma once

#include "probe/rewriter/body.hpp"
#include "probe/rewriter/syntax.hpp"
#include "probe/runtime/trail.h"
#include "probe/values/lanes.hpp"

namespace clc::probe {

// What the functions of one kernel share, while notes are written into them.
struct NotedKernel {
  // Of a variable, or of a function's result.
  uint32_t slot_of(const clang::Decl& declaration) {
    return slots.try_emplace(&declaration, slots.size()).first->second;
  }

  const Program& program;
  const Request& request;
  const bool has_generic;
  std::vector<Note> notes;
  std::map<const clang::Decl*, uint32_t> slots;
  std::set<std::string> instances;  // of the macros of runtime/trail.cl
  uint32_t statements = 0;
};

// Writes one function with notes.
class Noter {
 public:
  Noter(NotedKernel& kernel, const Function& function);

  ProbedFunction write();

 private:
  // An expression with its notes, and what its value comes from.
  struct Piece {
    std::string text;
    Inputs inputs;
  };
  // An operation, while its operands are gathered.
  struct Operands {
    std::string pattern;
    Inputs shown;  // one for each mark in the pattern
    Inputs others;
  };
  // Memory that an expression names, once the steps are taken.
  struct Target {
    Steps steps;
    std::string text;
    std::string pointer;  // to its element
    Note note;
  };

  // In noter.cpp: the calls of the runtime.
  bool notes_values() const { return is_in_range_ && kernel_.request.scope == Scope::kValues; }
  bool is_plain_variable(const clang::Decl* declaration) const;
  uint32_t space_for(clang::QualType object) const;
  std::string address_of(const std::string& pointer, uint32_t space, uint64_t lead = 0) const;
  Note note_at(NoteKind kind, clang::SourceLocation location, Inputs inputs = {}) const;
  // Returns what the runtime knows it by.
  uint32_t add(Note note);
  Input last_note() const { return {false, static_cast<uint32_t>(kernel_.notes.size() - 1)}; }
  // Gives the value of `text` on. A struct or an array must stand at `address`, and gives none.
  Piece noted(Note note, const std::string& text, clang::QualType type, const std::string& address = "0");
  std::string marked(Note note, const std::string& address = "0");

  // In statements.cpp.
  void begin_statement(Span span);
  void take_parameters();
  void statement(const clang::Stmt& whole, std::vector<Splice>& splices);
  void declarations(const clang::DeclStmt& whole, std::vector<Splice>& splices);
  Steps definition(const clang::VarDecl& variable, std::optional<Inputs> first_value);
  void loop(const clang::Stmt& whole, std::vector<Splice>& splices);
  std::string condition(const clang::Expr& tested, bool is_a_number = false);
  void returning(const clang::ReturnStmt& exit, std::vector<Splice>& splices);

  // In expressions.cpp.
  Piece value(const clang::Expr& expression);
  std::string spelling_of(const clang::Expr& expression) const;
  void collect(const clang::Stmt* node, std::vector<Splice>& splices, Inputs& inputs);
  // None for one that stays as it is.
  std::optional<Piece> rewritten(const clang::Expr& expression);
  Piece own_call(const clang::CallExpr& call, const Function& callee);
  Piece choice(const clang::ConditionalOperator& expression);
  std::string operand(const clang::Expr& expression, Operands& into);
  std::string term(const clang::Expr& expression, Operands& into);
  Piece operation(const clang::Expr& expression, const std::string& text, Operands operands,
                  Manner manner = {});
  Piece arithmetic(const clang::BinaryOperator& expression);

  // In accesses.cpp.
  std::optional<Target> target_of(const clang::Expr& place);
  Piece accessed(const Target& target, NoteKind kind, const Piece& given, clang::QualType type);
  std::optional<Piece> load(const clang::Expr& place);
  Piece change(const clang::Expr& whole, const Piece& place, const std::function<Input(Steps&)>& old,
               Steps& steps);
  std::optional<Piece> assignment(const clang::Expr& whole, const clang::Expr& place);

  // In builtins.cpp.
  std::optional<Piece> builtin(const clang::CallExpr& call, const std::string& name);
  std::vector<Piece> kept_arguments(const clang::CallExpr& call, Steps& steps);
  Target pointee(const clang::Expr& spelled, const Piece& pointer, clang::QualType element);
  Piece vector_transfer(const clang::CallExpr& call, const std::string& name);
  Piece image_write(const clang::CallExpr& call);
  Piece atomic(const clang::CallExpr& call, const std::string& name);
  Piece function_of_numbers(const clang::CallExpr& call, const std::string& name);

  NotedKernel& kernel_;
  Body body_;
  const bool is_kernel_;
  const std::set<const clang::VarDecl*> addressed_;
  std::set<const clang::Expr*> discarded_;
  const clang::Expr* last_rewritten_ = nullptr;
  std::optional<uint32_t> loop_;
  uint32_t statement_ = 0;
  uint64_t code_ = 0;
  bool follows_group_ = false;
  bool is_in_range_ = true;  // of the statements that the request names
};

inline Inputs joined(Inputs first, const Inputs& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

}  // namespace clc::probe
