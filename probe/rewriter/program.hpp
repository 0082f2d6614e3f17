#pragma once

#include <clang/AST/ASTContext.h>
#include <clang/AST/Decl.h>
#include <clang/AST/Expr.h>

#include <deque>
#include <map>

#include "probe/probe.hpp"
#include "probe/rewriter/tokens.hpp"

namespace clc::probe {

// Where each unit's source is taken to be.
constexpr const char* kSourcePath = "/.clcapture/source.cl";

struct Unit {
  struct Problem {
    std::optional<size_t> token;
    std::string text;
  };

  // With only its file, line and source.
  Site site_at(clang::SourceLocation location) const;

  uint32_t number = 0;
  clang::ASTContext* context = nullptr;
  Tokens tokens;
  std::vector<Problem> errors;
};

// One that the kernel may run.
struct Function {
  Unit& unit;
  const clang::FunctionDecl& definition;
  uint64_t copies = 0;  // of it in the kernel, were all calls inlined; it stops counting at a million
};

// What one kind of probe makes of a function.
struct ProbedFunction {
  std::string attributes;  // to put in front of it
  std::string parameters;  // to add behind its own
  std::string body;
};

// A kernel, and the functions that it reaches in all units.
class Program {
 public:
  Program(std::deque<Unit>& units, const std::string& kernel);

  // Outside the functions that the kernel never runs. If there is one, nothing else may be asked.
  const std::string& first_error() const { return first_error_; }

  // The kernel is the first.
  const std::deque<Function>& functions() const { return functions_; }
  // Null for a built-in function.
  const Function* callee_of(const clang::CallExpr& call) const { return find(call.getDirectCallee()); }
  // The same for all declarations of a variable, in all units.
  const clang::VarDecl* definition_of(const clang::VarDecl& variable) const;
  // Whether a compiler can inline it all, with probes, in little time.
  bool is_small() const { return is_small_; }
  bool calls_sub_group_function() const { return calls_sub_group_function_; }
  bool has_global_variables() const { return has_global_variables_; }

  // The text of each unit, with `prelude` ahead and one of `probed` for each function. Others are left out.
  std::vector<std::string> written(const std::string& prelude,
                                   const std::vector<ProbedFunction>& probed) const;

 private:
  std::string name_for_linker(const Unit& unit, const clang::NamedDecl& declaration) const;
  const Unit& unit_of(const clang::Decl& declaration) const;
  const Function* find(const clang::FunctionDecl* declaration) const;
  void reach(const clang::FunctionDecl& declaration);
  void count_copies();
  void find_first_error();
  std::vector<Splice> head_of(const Unit& unit, const clang::FunctionDecl& declaration,
                              const ProbedFunction& probed) const;

  std::deque<Unit>& units_;
  std::map<std::string, const clang::FunctionDecl*> definitions_;
  std::map<std::string, const clang::VarDecl*> variables_;
  std::deque<Function> functions_;
  std::map<const clang::FunctionDecl*, size_t> reached_;
  std::vector<std::pair<size_t, size_t>> calls_;  // caller and callee. All of a callee's own come earlier.
  bool is_small_ = false;
  bool calls_sub_group_function_ = false;
  bool has_global_variables_ = false;
  std::string first_error_;
};

// Calls `visit` with a statement and all within it, outer ones first.
void for_each_within(const clang::Stmt* statement, const std::function<void(const clang::Stmt&)>& visit);

}  // namespace clc::probe
