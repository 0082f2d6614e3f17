#include "common/base/error.hpp"
#include "probe/rewriter/type_names.hpp"
#include "probe/sanitizer/checker.hpp"

namespace clc::probe {

using namespace clang;

Value Checker::value(const Expr& whole) {
  const Expr& expression = *whole.IgnoreParens();
  if (&expression != &whole) {
    // The parentheses may be those of one of OpenCL's macros.
    const auto* const parentheses = dyn_cast<ParenExpr>(&whole);
    const Expr& part = parentheses != nullptr ? *parentheses->getSubExpr() : expression;
    Value inner = value(part);
    inner.text = parentheses != nullptr ? body_.text_of(whole, {body_.in_place_of(part, inner.text)})
                                        : "(" + inner.text + ")";
    return inner;
  }
  if (is_place(expression)) {
    if (expression.getType()->isRecordType()) {
      const Record loaded = record(expression);
      return {sequence(loaded.steps, loaded.text)};
    }
    const Place own = place(expression);
    return own.type->isArrayType() ? address_of(own, "") : load(own);
  }
  if (const auto* const node = dyn_cast<CastExpr>(&expression)) return cast(*node);
  if (const auto* const node = dyn_cast<UnaryOperator>(&expression)) return unary(*node);
  if (const auto* const node = dyn_cast<BinaryOperator>(&expression)) return binary(*node);
  if (const auto* const node = dyn_cast<ConditionalOperator>(&expression)) return choice(*node);
  if (const auto* const node = dyn_cast<CallExpr>(&expression)) return call(*node);
  if (const auto* const node = dyn_cast<InitListExpr>(&expression)) return list(*node);

  const auto around = [&](const Expr& part, Value inner) {
    inner.text = body_.text_of(expression, {body_.in_place_of(part, inner.text)});
    return inner;
  };
  if (const auto* const node = dyn_cast<StmtExpr>(&expression))
    kept_results_.insert(node->getSubStmt()->body_back());
  if (const auto* const node = dyn_cast<CompoundLiteralExpr>(&expression))
    return around(*node->getInitializer(), value(*node->getInitializer()));
  if (const auto* const node = dyn_cast<DesignatedInitExpr>(&expression)) {
    return around(*node->getInit(), {escaping(value(*node->getInit()), node->getInit()->getType())});
  }
  if (const auto* const node = dyn_cast<ExtVectorElementExpr>(&expression)) {
    llvm::SmallVector<uint32_t> chosen;
    node->getEncodedElementAccess(chosen);
    Value whole_vector = value(*node->getBase());
    whole_vector.mark = selected(whole_vector.mark, {chosen.begin(), chosen.end()});
    return around(*node->getBase(), whole_vector);
  }
  if (const auto* const node = dyn_cast<AsTypeExpr>(&expression)) {
    Value source = value(*node->getSrcExpr());
    const unsigned from = lanes_of(node->getSrcExpr()->getType());
    const unsigned to = lanes_of(node->getType());
    if (from != to) source.mark = regrouped(source.mark, from, to);
    return around(*node->getSrcExpr(), {escaping(source, node->getSrcExpr()->getType()), source.mark});
  }
  return unchecked(expression);
}

// Its parts are checked, and its own value counts as defined.
Value Checker::unchecked(const Expr& expression) {
  if (isa<BlockExpr>(expression))
    fail("it has a block, at line {}", body_.unit.site_at(expression.getBeginLoc()).line);
  std::vector<Splice> parts;
  if (!isa<UnaryExprOrTypeTraitExpr, OffsetOfExpr, PredefinedExpr, ConstantExpr>(expression)) {
    for (const Stmt* part : expression.children()) {
      const auto* const inner = dyn_cast<Expr>(part);
      parts.push_back(body_.in_place_of(*part, inner != nullptr ? value(*inner).text : statement(*part)));
    }
  }
  return {body_.text_of(expression, std::move(parts)), "",
          expression.getType()->isPointerType() ? nowhere(CLC_UNTRACED_REGION) : Origin()};
}

Value Checker::cast(const CastExpr& expression) {
  const Expr& source = *expression.getSubExpr();
  const QualType type = expression.getType();
  if (expression.getCastKind() == CK_FunctionToPointerDecay) return {body_.text_of(expression)};
  Value result = value(source);
  if (expression.getCastKind() == CK_ArrayToPointerDecay)
    return is_place(*source.IgnoreParens()) ? result : literal_address(expression, source, result.text);

  if (expression.getCastKind() == CK_PointerToIntegral) result.text = escaping(result, source.getType());
  if (!type->isPointerType()) {
    result.origin = {};
  } else if (!source.getType()->isPointerType()) {
    result.origin = nowhere(body_.constant_of(source) == 0 ? CLC_NULL_REGION : CLC_UNTRACED_REGION);
  }
  result.mark = is_simple(type) && is_simple(source.getType())
                    ? spread(result.mark, lanes_of(source.getType()), lanes_of(type))
                    : "";
  if (isa<ImplicitCastExpr>(expression)) return result;
  // Behind a vector type, a comma in parentheses would separate lanes.
  const bool may_be_misread = type->isVectorType() && result.text != body_.text_of(source);
  result.text = body_.text_of(
      expression, {body_.in_place_of(source, may_be_misread ? "((" + result.text + "))" : result.text)});
  return result;
}

// Of a string, a compound literal, or part of a function's result.
Value Checker::literal_address(const Expr& whole, const Expr& literal, const std::string& text) {
  const QualType type = literal.getType();
  const Origin origin = declare_region(kernel_.region_for(
      &literal, {"a literal", space_of(type), {}, body_.size_of(type)}, facts_.memory_of(&literal)));
  Steps steps;
  const std::string pointer = body_.keep(steps, text, whole.getType());
  steps.push_back(call_of("clc_at", origin.region, "(size_t)" + pointer));
  return {sequence(steps, pointer), "", origin};
}

Value Checker::unary(const UnaryOperator& expression) {
  const Expr& part = *expression.getSubExpr();
  const QualType type = expression.getType();
  if (expression.getOpcode() == UO_AddrOf) {
    return is_place(*part.IgnoreParens()) ? address_of(place(part), "&")
                                          : literal_address(expression, part, "&" + value(part).text);
  }
  if (expression.isIncrementDecrementOp()) {
    // A char or a short is counted as an int.
    const QualType wide =
        type->isIntegerType() && body_.size_of(type) < 4 ? QualType(body_.context.UnsignedIntTy) : type;
    const auto step = [&](const Value& old) {
      return arithmetic(expression.isIncrementOp() ? BO_Add : BO_Sub, wide, {old, wide},
                        {{type->isPointerType() ? "1" : fmt::format("(({})1)", type_name(body_.unit, wide))},
                         type->isPointerType() ? QualType(body_.context.IntTy) : wide},
                        expression.getOperatorLoc());
    };
    return update(place(part), step, expression.isPostfix() && !discarded_.contains(&expression));
  }
  if (expression.getOpcode() == UO_Minus && type->hasSignedIntegerRepresentation() &&
      !expression.isEvaluatable(body_.context))
    return arithmetic(BO_Sub, type, {{zero_of(body_.unit, type)}, type}, operand(part),
                      expression.getOperatorLoc());
  const Value inner = value(part);
  return {body_.text_of(expression, {body_.in_place_of(part, inner.text)}),
          applied("clc_computed", inner.mark)};
}

Value Checker::binary(const BinaryOperator& expression) {
  const Expr& left = *expression.getLHS();
  const Expr& right = *expression.getRHS();
  const QualType type = expression.getType();
  if (expression.getOpcode() == BO_Assign) {
    if (type->isRecordType()) return assign_record(expression);
    Value assigned = value(right);
    return assign(place(left), std::move(assigned));
  }
  if (const auto* const compound = dyn_cast<CompoundAssignOperator>(&expression)) {
    const QualType wide = compound->getComputationResultType();
    Operand change = operand(right);
    Place target = place(left);
    // Clang reads the target last. A float's expression stays whole, so that it is contracted as it was.
    if (!wide->hasFloatingRepresentation() && right.HasSideEffects(body_.context)) {
      Steps first;
      change.text = body_.keep(first, change.text, right.getType());
      target.setup.insert(target.setup.begin(), first.begin(), first.end());
    }
    const auto apply = [&](const Value& old) {
      return arithmetic(BinaryOperator::getOpForCompoundAssignment(expression.getOpcode()), wide, {old, wide},
                        change, expression.getOperatorLoc());
    };
    return update(target, apply, false);
  }
  if (expression.isCommaOp()) {
    const std::string first = statement(left);
    Value second = value(right);
    second.text = sequence({first}, second.text);
    return second;
  }
  if (expression.isLogicalOp() && !type->isVectorType()) {
    const Splice first = body_.in_place_of(left, condition(left, expression));
    return {body_.text_of(expression,
                          {first, body_.in_place_of(right, used(value(right), right, "a condition"))})};
  }
  // Its tokens may be those of one of OpenCL's macros.
  if (!expression.HasSideEffects(body_.context) && !type->isPointerType() &&
      expression.isEvaluatable(body_.context))
    return {body_.text_of(expression)};
  Operand first = operand(left);
  return arithmetic(expression.getOpcode(), type, std::move(first), operand(right),
                    expression.getOperatorLoc());
}

Value Checker::choice(const ConditionalOperator& expression) {
  const QualType type = expression.getType();
  const Expr& test = *expression.getCond();
  const std::array<const Expr*, 2> arms{expression.getTrueExpr(), expression.getFalseExpr()};
  const bool is_lanewise = test.getType()->isVectorType();
  Value mask = is_lanewise ? value(test) : Value{condition(test, expression)};
  std::array<Value, 2> values{value(*arms[0]), value(*arms[1])};
  const bool has_marks = !values[0].mark.empty() || !values[1].mark.empty();

  Value result;
  Steps steps;
  if (is_lanewise) {
    if (has_marks) mask = kept(steps, mask, test.getType());
    result.mark = joined(applied("clc_computed", mask.mark),
                         lanewise_choice(mask.text, test.getType(), values[0].mark, values[1].mark));
  } else if (has_marks || type->isPointerType()) {
    if (has_marks) result.mark = body_.declare("uint");
    if (type->isPointerType())
      result.origin = {"&" + new_region(), facts_.pointees_of(&expression), values[0].origin.name};
    for (Value& arm : values) {
      Steps own;
      arm = kept(own, arm, type);
      if (has_marks) own.push_back(result.mark + " = " + or_zero(arm.mark));
      if (type->isPointerType())
        own.push_back(fmt::format("*{} = *{}", result.origin.region, arm.origin.region));
      facts_.unite(result.origin.family, arm.origin.family);
      arm.text = sequence(own, arm.text);
    }
  }
  result.text = sequence(steps, body_.text_of(expression, {body_.in_place_of(test, mask.text),
                                                           body_.in_place_of(*arms[0], values[0].text),
                                                           body_.in_place_of(*arms[1], values[1].text)}));
  return result;
}

Value Checker::list(const InitListExpr& expression) {
  const InitListExpr& written =
      expression.getSyntacticForm() != nullptr ? *expression.getSyntacticForm() : expression;
  const QualType type = expression.getType();
  Value result;
  std::vector<Splice> parts;
  unsigned lane = 0;
  for (const Expr* part : written.inits()) {
    // A string that fills an array is no pointer.
    if (part->getType()->isArrayType() && isa<StringLiteral>(part->IgnoreParens())) continue;
    const Value each = value(*part);
    const bool is_own = !type.isNull() && is_simple(type);
    parts.push_back(body_.in_place_of(
        *part, is_own || isa<DesignatedInitExpr>(part) ? each.text : escaping(each, part->getType())));
    if (!is_own) continue;
    if (!type->isVectorType()) result = each;
    if (type->isVectorType() && !each.mark.empty())
      result.mark = joined(result.mark, call_of("clc_move", each.mark, 0, lanes_of(part->getType()), lane));
    lane += lanes_of(part->getType());
  }
  result.text = body_.text_of(written, std::move(parts));
  return result;
}

Value Checker::kept(Steps& steps, Value given, QualType type) {
  given.text = body_.keep(steps, given.text, type);
  if (!given.mark.empty()) given.mark = body_.keep(steps, given.mark, "uint");
  return given;
}

std::string Checker::use_of(const Mark& mark, SourceLocation location, const char* as) {
  return mark.empty() ? "" : call_of("clc_use", "clc", mark, site(location, Action::kUse, "", as));
}

std::string Checker::used(const Value& given, const Expr& expression, const char* as) {
  if (given.mark.empty()) return given.text;
  Steps steps;
  const std::string text = body_.keep(steps, given.text, expression.getType());
  steps.push_back(use_of(given.mark, expression.getExprLoc(), as));
  return sequence(steps, text);
}

// A pointer that goes where its origin cannot follow.
std::string Checker::escaping(const Value& given, QualType type) {
  if (!type->isPointerType() || given.origin.family == kNoFamily) return given.text;
  facts_.note(given.origin.family, {.has_escaped = true});
  if (!facts_.has(Facts::kFollowsUntraced)) return given.text;
  Steps steps;
  const std::string text = body_.keep(steps, given.text, type);
  steps.push_back(call_of("clc_escape", "clc", given.origin.region));
  return sequence(steps, text);
}

}  // namespace clc::probe
