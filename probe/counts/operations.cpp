#include "common/base/one_of.hpp"
#include "probe/counts/counter.hpp"
#include "probe/rewriter/type_names.hpp"

namespace clc::probe {

using namespace clang;

namespace {

bool is_number(QualType type) { return type->isExtVectorType() || type->isArithmeticType(); }

uint32_t lane_count(QualType type) {
  return type->isVectorType() ? type->castAs<VectorType>()->getNumElements() : 1;
}

// With no typedef and no bool.
std::string plain_name(Unit& unit, QualType type) {
  return type->isBooleanType() || type->isPointerType()
             ? "int"
             : type_name(unit, type.getCanonicalType().getUnqualifiedType());
}

}  // namespace

std::string Counter::text_of(const Expr& expression) {
  std::vector<Splice> splices;
  collect(&expression, splices);
  return body_.text_of(expression, std::move(splices));
}

void Counter::collect_apart(const Expr& part, std::vector<Splice>& splices) {
  const uint32_t outer = counter_;
  const size_t operations = listing_.operations.size();
  bool does_work = false;
  for_each_within(&part, [&](const Stmt& each) {
    does_work |= isa<BinaryOperator, UnaryOperator, CallExpr, ArraySubscriptExpr, MemberExpr>(each);
  });
  if (!does_work || part.isEvaluatable(body_.context)) return;
  const std::string step = begin_block();
  const std::string text = text_of(part);
  splices.push_back(
      body_.in_place_of(part, listing_.operations.size() > operations ? enclosed({step}, text) : text));
  counter_ = outer;
}

void Counter::collect(const Stmt* node, std::vector<Splice>& splices) {
  const auto* const expression = dyn_cast_or_null<Expr>(node);
  if (expression == nullptr || isa<UnaryExprOrTypeTraitExpr>(node) ||
      (expression->isPRValue() && expression->isEvaluatable(body_.context)))
    return;
  if (const auto* const inner = dyn_cast<StmtExpr>(node)) {
    const uint32_t outer = counter_;
    std::swap(splices, splices_);
    sequence_of(*inner->getSubStmt());
    std::swap(splices, splices_);
    counter_ = outer;
    return;
  }
  if (const auto* const called = dyn_cast<CallExpr>(node)) return call(*called, splices);
  if (const auto* const cast = dyn_cast<CastExpr>(node);
      cast != nullptr && cast->getCastKind() == CK_LValueToRValue)
    return access(*cast->getSubExpr(), {Effort::kLoad}, splices);
  arithmetic(*expression);

  const auto* const binary = dyn_cast<BinaryOperator>(node);
  const auto* const unary = dyn_cast<UnaryOperator>(node);
  const auto* const conditional = dyn_cast<ConditionalOperator>(node);
  if (binary != nullptr && binary->isAssignmentOp()) {
    binary->isCompoundAssignmentOp() ? access(*binary->getLHS(), {Effort::kLoad, Effort::kStore}, splices)
                                     : access(*binary->getLHS(), {Effort::kStore}, splices);
    collect(binary->getRHS(), splices);
  } else if (unary != nullptr && unary->isIncrementDecrementOp()) {
    access(*unary->getSubExpr(), {Effort::kLoad, Effort::kStore}, splices);
  } else if (binary != nullptr && binary->isLogicalOp() && !binary->getType()->isVectorType()) {
    collect(binary->getLHS(), splices);
    collect_apart(*binary->getRHS(), splices);
  } else if (conditional != nullptr && !conditional->getCond()->getType()->isVectorType()) {
    collect(conditional->getCond(), splices);
    collect_apart(*conditional->getTrueExpr(), splices);
    collect_apart(*conditional->getFalseExpr(), splices);
  } else {
    for (const Stmt* child : node->children()) collect(child, splices);
  }
}

void Counter::arithmetic(const Expr& expression) {
  const auto* const binary = dyn_cast<BinaryOperator>(&expression);
  const auto* const unary = dyn_cast<UnaryOperator>(&expression);
  if (binary != nullptr
          ? is_one_of(binary->getOpcode(), {BO_Assign, BO_Comma})
          : unary == nullptr || is_one_of(unary->getOpcode(), {UO_AddrOf, UO_Deref, UO_Plus, UO_Extension}))
    return;
  const auto* const compound = dyn_cast<CompoundAssignOperator>(&expression);
  const BinaryOperatorKind kind = compound != nullptr
                                      ? BinaryOperator::getOpForCompoundAssignment(compound->getOpcode())
                                  : binary != nullptr ? binary->getOpcode()
                                                      : BO_Add;
  const QualType type = compound != nullptr ? compound->getComputationResultType()
                        : binary != nullptr ? binary->getLHS()->getType()
                                            : expression.getType();
  // A compiler multiplies in place of dividing integers by a constant.
  const bool divides = is_one_of(kind, {BO_Div, BO_Rem}) &&
                       (type->hasFloatingRepresentation() || !binary->getRHS()->isEvaluatable(body_.context));
  Operation& operation = add(divides ? Effort::kFunction : Effort::kArithmetic, expression);
  operation.name = BinaryOperator::getOpcodeStr(kind).str();
  operation.types.assign(divides ? 3 : 1, is_number(type) ? plain_name(body_.unit, type) : "int");
  operation.lanes = lane_count(type);
  operation.flops = type->hasFloatingRepresentation() &&
                            (binary != nullptr || unary->isIncrementDecrementOp()) &&
                            is_one_of(kind, {BO_Add, BO_Sub, BO_Mul, BO_Div})
                        ? 1
                        : 0;
}

void Counter::add_function(const Expr& expression, const std::string& name,
                           const std::vector<const Expr*>& arguments) {
  const QualType result = expression.getType();
  const auto is_data = [](const Expr* each) {
    return is_number(each->getType()) ||
           (each->getType()->isPointerType() && is_number(each->getType()->getPointeeType()));
  };
  if (!is_number(result) || arguments.empty() || !std::ranges::all_of(arguments, is_data)) return;
  Operation& operation = add(Effort::kFunction, expression);
  operation.name = name;
  operation.types = {plain_name(body_.unit, result)};
  for (const Expr* argument : arguments) {
    const QualType type = argument->getType();
    operation.types.push_back(type->isPointerType() ? plain_name(body_.unit, type->getPointeeType()) + "*"
                                                    : plain_name(body_.unit, type));
    operation.lanes = std::max({operation.lanes, lane_count(type), lane_count(result)});
  }
  if (result->hasFloatingRepresentation() && !name.starts_with("convert_"))
    operation.flops = is_one_of<std::string_view>(name, {"mad", "fma", "dot"}) ? 2 : 1;
}

void Counter::call(const CallExpr& whole, std::vector<Splice>& splices) {
  const std::string name =
      whole.getDirectCallee() != nullptr ? whole.getDirectCallee()->getNameAsString() : "";
  if (const Function* const callee = kernel_.program.callee_of(whole)) {
    const std::deque<Function>& all = kernel_.program.functions();
    add(Effort::kCall, whole).callee =
        std::ranges::find(all, callee, [](const Function& each) { return &each; }) - all.begin();
    Steps arguments;
    for (const Expr* argument : whole.arguments()) arguments.push_back(text_of(*argument));
    arguments.push_back(fmt::format("clc, {} * 0x9e3779b1 + {}", key(), listing_.operations.size()));
    return splices.push_back(body_.in_place_of(whole, call_of(name, join(arguments, ", "))));
  }
  if (memory_call(whole, name, splices)) return;
  if (name.ends_with("barrier") || name.starts_with("work_group_")) {
    add(Effort::kBarrier, whole).name = name;
  } else if (name.find("sub_group") != std::string::npos) {
    add(Effort::kArithmetic, whole).types = {"int"};
  } else if (!name.starts_with("get_") && !name.starts_with("__") &&
             !is_one_of<std::string_view>(name, {"printf", "prefetch"})) {
    add_function(whole, name, {whole.arg_begin(), whole.arg_end()});
  }
  for (const Expr* argument : whole.arguments()) collect(argument, splices);
}

}  // namespace clc::probe
