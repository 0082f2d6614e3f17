#pragma once

#include "probe/rewriter/body.hpp"
#include "probe/rewriter/syntax.hpp"

namespace clc::probe {

// What the functions of one kernel share, while counters are written into them.
struct CountedKernel {
  const Program& program;
  const bool takes_samples;
  Listing listing;
  std::map<std::tuple<uint32_t, std::string, uint32_t>, uint32_t> lines;  // by unit, file and number
};

// Writes one function with a counter for each run of statements that has no branch.
class Counter {
 public:
  Counter(CountedKernel& kernel, const Function& function);

  ProbedFunction write();

 private:
  struct Loop {
    uint32_t index = 0;
    std::set<const clang::Decl*> changed;  // the variables that it declares or assigns
    std::string round;                     // the variable that counts them, where there are samples
  };

  // In counter.cpp.
  void list_lines();
  uint32_t line_at(clang::SourceLocation location);
  // Makes a new counter the current one, and returns the step that counts it.
  std::string begin_block();
  // Equal in work-items that are in the same calls and rounds, leaving out so many of the innermost loops.
  std::string key(size_t left_out = 0) const;
  std::string sample(Sample sample, const std::string& value, size_t left_out = 0);
  Operation& add(Effort effort, const clang::Expr& expression);
  bool is_invariant(const clang::Expr& expression, const Loop& loop) const;

  // In flow.cpp. They return whether a work-item may leave by a jump.
  bool statement(const clang::Stmt& whole);
  bool block(const clang::Stmt& whole);
  bool sequence_of(const clang::CompoundStmt& whole);
  bool branch(const clang::Stmt& whole, const clang::Expr& tested);
  bool loop(const clang::Stmt& whole);
  void returning(const clang::ReturnStmt& exit);

  // In operations.cpp.
  void collect(const clang::Stmt* node, std::vector<Splice>& splices);
  std::string text_of(const clang::Expr& expression);
  // For a part that is not always evaluated.
  void collect_apart(const clang::Expr& part, std::vector<Splice>& splices);
  void arithmetic(const clang::Expr& expression);
  void add_function(const clang::Expr& expression, const std::string& name,
                    const std::vector<const clang::Expr*>& arguments);
  void call(const clang::CallExpr& whole, std::vector<Splice>& splices);

  // In traffic.cpp.
  void access(const clang::Expr& place, std::initializer_list<Effort> efforts, std::vector<Splice>& splices);
  // Returns the steps that count it, if it is generic, and that sample it.
  std::string accessing(const clang::Expr& at, const std::string& pointer, clang::QualType element,
                        uint64_t lead, uint64_t bytes, std::initializer_list<Effort> efforts);
  // Returns whether it is one that reaches memory.
  bool memory_call(const clang::CallExpr& whole, const std::string& name, std::vector<Splice>& splices);

  CountedKernel& kernel_;
  Listing& listing_ = kernel_.listing;
  Body body_;
  const uint32_t function_ = listing_.functions.size();
  const std::set<const clang::VarDecl*> addressed_;
  std::vector<Splice> splices_;
  std::vector<Loop> loops_;
  uint32_t counter_ = 0;
};

}  // namespace clc::probe
