#include "common/base/error.hpp"
#include "probe/counts/counter.hpp"

namespace clc::probe {

using namespace clang;

namespace {

std::set<const Decl*> variables_changed_in(const Stmt& loop) {
  std::set<const Decl*> changed;
  for_each_within(&loop, [&](const Stmt& each) {
    if (const auto* const declared = dyn_cast<DeclStmt>(&each))
      changed.insert(declared->decl_begin(), declared->decl_end());
    const auto* const binary = dyn_cast<BinaryOperator>(&each);
    const auto* const unary = dyn_cast<UnaryOperator>(&each);
    const Expr* const target = binary != nullptr && binary->isAssignmentOp()         ? binary->getLHS()
                               : unary != nullptr && unary->isIncrementDecrementOp() ? unary->getSubExpr()
                                                                                     : nullptr;
    if (const auto* const named =
            target != nullptr ? dyn_cast<DeclRefExpr>(&without_lanes(*target)) : nullptr)
      changed.insert(named->getDecl());
  });
  return changed;
}

bool only_jumps(const Stmt& whole) {
  const auto* const group = dyn_cast<CompoundStmt>(&whole);
  return group != nullptr && group->size() == 1 ? only_jumps(*group->body_front())
                                                : isa<BreakStmt, ContinueStmt>(whole);
}

}  // namespace

bool Counter::block(const Stmt& whole) {
  if (isa<AttributedStmt>(whole)) {
    splices_.push_back(body_.without_hint(whole));
    return block(*cast<AttributedStmt>(whole).getSubStmt());
  }
  // Its counter stands behind it.
  if (isa<SwitchCase, LabelStmt>(whole)) return statement(whole);
  const size_t begin = body_.span_of(whole).begin;
  splices_.push_back(isa<DeclStmt>(whole) ? Splice{{begin, begin}, begin_block() + ";"}
                                          : body_.ahead_of(whole, begin_block()));
  return statement(whole);
}

bool Counter::sequence_of(const CompoundStmt& whole) {
  bool may_leave = false;
  bool needs_counter = false;
  for (const Stmt* part : whole.body()) {
    const bool jumps = needs_counter ? block(*part) : statement(*part);
    may_leave |= jumps;
    needs_counter = jumps;
  }
  return may_leave;
}

bool Counter::branch(const Stmt& whole, const Expr& tested) {
  const auto* const choice = dyn_cast<IfStmt>(&whole);
  std::string text = text_of(tested);
  if (!body_.constant_of(tested)) {
    add(Effort::kBranch, tested);
    // The loop's own sample tells of a jump out of it.
    if (kernel_.takes_samples &&
        (choice == nullptr || choice->getElse() != nullptr || !only_jumps(*choice->getThen()))) {
      Steps steps;
      text = choice != nullptr ? body_.keep(steps, "(" + text + ") ? 1 : 0", "int")
                               : body_.keep(steps, text, tested.getType());
      const bool is_guard = choice != nullptr && choice->getElse() == nullptr;
      steps.push_back(sample(
          {is_guard ? Sample::Kind::kGuard : Sample::Kind::kChoice, line_at(whole.getBeginLoc())}, text));
      text = sequence(steps, text);
    }
  }
  splices_.push_back(body_.in_place_of(tested, text));
  const uint32_t outer = counter_;
  bool may_leave =
      choice != nullptr ? block(*choice->getThen()) : statement(*cast<SwitchStmt>(whole).getBody());
  if (choice != nullptr && choice->getElse() != nullptr) may_leave |= block(*choice->getElse());
  counter_ = outer;
  return may_leave;
}

bool Counter::loop(const Stmt& whole) {
  const Expr* const tested = condition_in(whole);
  const Stmt& inner = body_of_loop(whole);
  const auto* const counted = dyn_cast<ForStmt>(&whole);
  // That is how a macro makes one statement of several.
  if (isa<DoStmt>(whole) && body_.constant_of(*tested) == 0) return statement(inner);

  const uint32_t outer = counter_;
  const uint32_t line = line_at(whole.getBeginLoc());
  const std::string round = kernel_.takes_samples ? body_.declare("uint", " = 0") : "0";
  if (kernel_.takes_samples) splices_.push_back(body_.ahead_of(whole, round + " = 0"));
  if (counted != nullptr && counted->getInit() != nullptr) statement(*counted->getInit());
  const uint32_t index = listing_.loops.size();
  listing_.loops.push_back(
      {line, loops_.empty() ? std::nullopt : std::optional(loops_.back().index), outer, listing_.counters});
  loops_.push_back({index, variables_changed_in(whole), round});

  const std::string counting = begin_block();
  listing_.lines[line].counters.push_back(counter_);
  if (isa<AttributedStmt>(inner)) splices_.push_back(body_.without_hint(inner));
  splices_.push_back(body_.ahead_of(inner, sequence({counting, kernel_.takes_samples ? "++" + round : "",
                                                     sample({Sample::Kind::kLoop, line}, round, 1)})));
  const bool may_leave =
      statement(isa<AttributedStmt>(inner) ? *cast<AttributedStmt>(inner).getSubStmt() : inner);
  if (counted != nullptr && counted->getInc() != nullptr) {
    const std::string step = may_leave ? begin_block() : "";
    splices_.push_back(body_.in_place_of(*counted->getInc(), sequence({step}, text_of(*counted->getInc()))));
  }
  if (tested != nullptr && !body_.constant_of(*tested)) {
    const std::string step = begin_block();
    add(Effort::kBranch, *tested);
    splices_.push_back(body_.in_place_of(*tested, sequence({step}, text_of(*tested))));
  }
  loops_.pop_back();
  counter_ = outer;
  return may_leave;
}

void Counter::returning(const ReturnStmt& exit) {
  const Expr* const given = exit.getRetValue();
  if (function_ != 0) return collect(given, splices_);
  splices_.push_back(body_.in_place_of(exit, fmt::format("do {{ {}; clc_leave(clc); return; }} while (0)",
                                                         given != nullptr ? text_of(*given) : "")));
}

bool Counter::statement(const Stmt& whole) {
  if (const auto* const group = dyn_cast<CompoundStmt>(&whole)) return sequence_of(*group);
  if (isa<AsmStmt>(whole))
    fail("it has inline assembly, at line {}", body_.unit.site_at(whole.getBeginLoc()).line);
  if (isa<AttributedStmt>(whole)) {
    splices_.push_back(body_.without_hint(whole));
    return statement(*cast<AttributedStmt>(whole).getSubStmt());
  }
  // What follows has more ways in, so it is counted anew.
  if (isa<SwitchCase, LabelStmt>(whole)) {
    block(isa<LabelStmt>(whole) ? *cast<LabelStmt>(whole).getSubStmt()
                                : *cast<SwitchCase>(whole).getSubStmt());
    return true;
  }
  if (isa<NullStmt>(whole)) return false;
  listing_.lines[line_at(whole.getBeginLoc())].counters.push_back(counter_);
  if (isa<ForStmt, WhileStmt, DoStmt>(whole)) return loop(whole);
  if (const Expr* const tested = condition_in(whole)) return branch(whole, *tested);
  if (const auto* const exit = dyn_cast<ReturnStmt>(&whole)) {
    returning(*exit);
  } else if (const auto* const declared = dyn_cast<DeclStmt>(&whole)) {
    for (const Decl* declaration : declared->decls()) {
      if (isa<FunctionDecl>(declaration))
        fail("it declares a function inside another, at line {}",
             body_.unit.site_at(whole.getBeginLoc()).line);
      const auto* const variable = dyn_cast<VarDecl>(declaration);
      if (variable != nullptr && variable->hasLocalStorage()) collect(variable->getInit(), splices_);
    }
  } else {
    collect(&whole, splices_);
  }
  return isa<ReturnStmt, BreakStmt, ContinueStmt, GotoStmt>(whole);
}

}  // namespace clc::probe
