#include "common/base/error.hpp"
#include "probe/rewriter/type_names.hpp"
#include "probe/sanitizer/checker.hpp"

namespace clc::probe {

using namespace clang;

std::vector<Splice> Checker::parts_of(const Stmt& whole) {
  std::vector<Splice> parts;
  const auto* const label = dyn_cast<CaseStmt>(&whole);
  for (const Stmt* part : whole.children()) {
    if (part == nullptr || (label != nullptr && part != label->getSubStmt())) continue;
    if (isa<AttributedStmt>(part)) parts.push_back(body_.without_hint(*part));
    parts.push_back(body_.in_place_of(
        *part, part == condition_in(whole) ? condition(*condition_in(whole), whole) : statement(*part)));
  }
  return parts;
}

std::string Checker::statement(const Stmt& whole) {
  if (const auto* const expression = dyn_cast<Expr>(&whole)) {
    if (!kept_results_.contains(expression)) discarded_.insert(expression->IgnoreParenCasts());
    return value(*expression).text;
  }
  if (isa<AsmStmt>(whole))
    fail("it has inline assembly, at line {}", body_.unit.site_at(whole.getBeginLoc()).line);
  if (const auto* const attributed = dyn_cast<AttributedStmt>(&whole))
    return statement(*attributed->getSubStmt());
  if (const auto* const exit = dyn_cast<ReturnStmt>(&whole)) return returning(*exit);

  if (isa<ForStmt, WhileStmt, DoStmt>(whole)) return loop(whole);

  Steps before;
  if (const auto* const declared = dyn_cast<DeclStmt>(&whole)) {
    const std::string text = declarations(*declared, before);
    return before.empty() ? text : sequence(before) + ";\n" + text;
  }
  return body_.text_of(whole, parts_of(whole));
}

std::string Checker::loop(const Stmt& whole) {
  Steps before;
  const bool counts_rounds = kernel_.counts_arrivals && kernel_.branches.contains(&whole);
  if (counts_rounds) before.push_back(rounds_.emplace_back(body_.declare("uint", " = 0")) + " = 0");
  std::vector<Splice> parts;
  for (const Stmt* part : whole.children()) {
    if (part == nullptr) continue;
    std::string text = isa<DeclStmt>(part)           ? declarations(*llvm::cast<DeclStmt>(part), before)
                       : part == condition_in(whole) ? condition(*condition_in(whole), whole)
                                                     : statement(*part);
    if (isa<AttributedStmt>(part)) parts.push_back(body_.without_hint(*part));
    if (counts_rounds && part == condition_in(whole)) text = sequence({"++" + rounds_.back()}, text);
    parts.push_back(body_.in_place_of(*part, text));
  }
  if (counts_rounds) rounds_.pop_back();
  // A loop may be the body of another statement, so nothing can simply stand before it.
  return (before.empty() ? "" : "if " + sequence(before, "0") + " {} else ") +
         body_.text_of(whole, std::move(parts));
}

std::string Checker::declarations(const DeclStmt& whole, Steps& before) {
  std::vector<Splice> parts;
  std::string after;
  for (const Decl* declaration : whole.decls()) {
    if (const auto* const function = dyn_cast<FunctionDecl>(declaration)) {
      if (function->getPreviousDecl() == nullptr || !whole.isSingleDecl())
        fail("it declares the function {} inside another", function->getNameAsString());
      return ";";
    }
    const auto* const variable = dyn_cast<VarDecl>(declaration);
    if (variable == nullptr) continue;
    if (space_of(variable->getType()) == CLC_LOCAL && facts_.has(Facts::kFollowsUntraced)) {
      const std::string address = variable_place(*variable, variable->getLocation()).address;
      after += fmt::format("clc->known[{}] = *{};\n", kernel_.region_numbers.at({variable, false}), address);
    }
    if (!variable->hasLocalStorage() || space_of(variable->getType()) != CLC_PRIVATE) continue;
    const std::string text = initializer(*variable, before);
    if (text.empty()) continue;
    if (variable->hasInit()) {
      parts.push_back(body_.in_place_of(*variable->getInit(), text));
    } else {
      const size_t end =
          body_.unit.tokens.separator(body_.unit.tokens.span_of(variable->getSourceRange()).end);
      parts.push_back({{end, end}, "= " + text});
    }
  }
  return body_.text_of(whole, std::move(parts)) + after;
}

// One that has none gets zeros, so that no optimiser makes anything of the fault that is to be reported.
std::string Checker::initializer(const VarDecl& variable, Steps& before) {
  const QualType type = variable.getType();
  const Expr* const given = variable.getInit();
  if (type->isOpenCLSpecificType() || type->isSamplerT()) return given != nullptr ? value(*given).text : "";
  const Place own = variable_place(variable, variable.getLocation());
  if (own.variable == nullptr) {
    facts_.note(own.origin.family, {.has_marks = given == nullptr});
    if (kernel_.checks_all && facts_.usage(own.origin.family).has_marks && own.size > 0)
      before.push_back(call_of("clc_set_marks", own.origin.region, 0, own.size,
                               given != nullptr ? "0" : "CLC_NEVER_WRITTEN"));
    if (given == nullptr) return zero_initializer(body_.unit, type);
    if (type->isRecordType() && !isa<InitListExpr>(given)) {
      Record source = record(*given);
      source.steps.push_back(copy_marks(own.origin, "0", source, own.size, 0));
      return sequence(source.steps, source.text);
    }
    if (!is_simple(type)) return value(*given).text;
  }

  Value first = given != nullptr ? value(*given) : Value{zero_of(body_.unit, type)};
  if (given == nullptr && kernel_.checks_all)
    first.mark = fmt::format("CLC_NEVER_WRITTEN << 16 | {}", all_lanes(lanes_of(type)));
  if (given == nullptr && type->isPointerType()) first.origin = nowhere(CLC_NULL_REGION);
  if (own.variable != nullptr && first.mark.empty() && mark_variable(variable).empty() &&
      !type->isPointerType())
    return first.text;
  if (given != nullptr && isa<InitListExpr>(given))
    first.text = fmt::format("({}){}", type_name(body_.unit, type), first.text);

  // The variable may be const, so the assignment goes to a stand-in.
  Steps steps;
  first = kept(steps, first, type);
  Place stand_in = own;
  stand_in.text =
      body_.declare(type->isPointerType()
                        ? "const volatile " + space_name(type->getPointeeType().getAddressSpace()) + " void*"
                        : type_name(body_.unit, type));
  steps.push_back(assign(stand_in, first).text);
  return sequence(steps, first.text);
}

std::string Checker::returning(const ReturnStmt& exit) {
  const Expr* const given = exit.getRetValue();
  Value result = given != nullptr ? value(*given) : Value();
  if (is_kernel_) return fmt::format("do {{ {}; clc_leave(clc); return; }} while (0)", result.text);
  const FunctionDecl* const own = &body_.function;
  const QualType type = own->getReturnType();
  if (!result.mark.empty()) facts_.note_undefined(own);
  if (given == nullptr || (!type->isPointerType() && !facts_.may_be_undefined(own)))
    return "return " + result.text;

  Steps steps;
  result = kept(steps, result, type);
  if (facts_.may_be_undefined(own)) steps.push_back("clc->returned_mark = " + or_zero(result.mark));
  if (type->isPointerType()) {
    facts_.unite(facts_.pointees_of(own), result.origin.family);
    steps.push_back("clc->returned_region = *" + result.origin.region);
  }
  return "return " + sequence(steps, result.text);
}

std::string Checker::condition(const Expr& expression, const Stmt& owner) {
  const Value tested = value(expression);
  std::string text = used(tested, expression, "a condition");
  const auto* const counted = dyn_cast<ForStmt>(&owner);
  const bool may_be_endless = counted != nullptr ? counted->getInc() == nullptr || !tested.mark.empty()
                                                 : isa<WhileStmt, DoStmt>(owner);
  if (may_be_endless && body_.constant_of(expression) != 0)
    text = fmt::format("(({}) && clc_may_go_on(clc))", text);
  if (!(kernel_.checks_all || kernel_.counts_arrivals) || !kernel_.branches.contains(&owner) ||
      body_.constant_of(expression))
    return text;
  facts_.note(Facts::kRecordsBranches);
  if (isa<SwitchStmt>(owner))
    return fmt::format("({})clc_branch(clc, {})", type_name(body_.unit, expression.getType()),
                       "(" + text + ")");
  return fmt::format("(clc_branch(clc, ({}) ? 1 : 0) != 0)", text);
}

}  // namespace clc::probe
