#include "common/base/one_of.hpp"
#include "probe/rewriter/type_names.hpp"
#include "probe/values/noter.hpp"

namespace clc::probe {

using namespace clang;

namespace {

// "0.45" for 0.45f. None for a NaN or an infinity.
std::optional<std::string> constant_text(const APValue& constant) {
  if (constant.isInt()) return std::to_string(constant.getInt().extOrTrunc(64).getSExtValue());
  if (!constant.isFloat() || !constant.getFloat().isFinite()) return std::nullopt;
  const double number = constant.getFloat().convertToDouble();
  return number == static_cast<float>(number) ? fmt::format("{}", static_cast<float>(number))
                                              : fmt::format("{}", number);
}

}  // namespace

void Noter::collect(const Stmt* node, std::vector<Splice>& splices, Inputs& inputs) {
  if (node == nullptr || isa<UnaryExprOrTypeTraitExpr>(node)) return;
  if (const auto* const named = dyn_cast<DeclRefExpr>(node);
      named != nullptr && is_plain_variable(named->getDecl()))
    return inputs.push_back({true, kernel_.slot_of(*named->getDecl())});
  if (const auto* const block = dyn_cast<StmtExpr>(node)) {
    const auto outer = std::tuple(statement_, code_, is_in_range_);
    for (const Stmt* part : block->getSubStmt()->body()) {
      if (part != block->getSubStmt()->body_back() || !isa<Expr>(part)) {
        statement(*part, splices);
      } else {
        collect(part, splices, inputs);
      }
      std::tie(statement_, code_, is_in_range_) = outer;
    }
    return;
  }
  const auto* const expression = dyn_cast<Expr>(node);
  if (const std::optional<Piece> piece = expression != nullptr ? rewritten(*expression) : std::nullopt) {
    inputs.insert(inputs.end(), piece->inputs.begin(), piece->inputs.end());
    last_rewritten_ = expression->IgnoreParenImpCasts();
    return splices.push_back(body_.in_place_of(*node, piece->text));
  }
  for (const Stmt* child : node->children()) collect(child, splices, inputs);
}

Noter::Piece Noter::value(const Expr& expression) {
  std::vector<Splice> splices;
  Inputs inputs;
  collect(&expression, splices, inputs);
  return {body_.text_of(expression, std::move(splices)), std::move(inputs)};
}

std::string Noter::spelling_of(const Expr& expression) const {
  std::string text;
  llvm::raw_string_ostream stream(text);
  expression.printPretty(stream, nullptr, body_.context.getPrintingPolicy());
  return stream.str();
}

std::optional<Noter::Piece> Noter::rewritten(const Expr& expression) {
  const auto* const call = dyn_cast<CallExpr>(&expression);
  if (const Function* const callee = call != nullptr ? kernel_.program.callee_of(*call) : nullptr)
    return own_call(*call, *callee);
  if (!is_in_range_) return std::nullopt;
  if (call != nullptr)
    return call->getDirectCallee() != nullptr ? builtin(*call, call->getDirectCallee()->getNameAsString())
                                              : std::nullopt;
  const auto* const binary = dyn_cast<BinaryOperator>(&expression);
  if (binary != nullptr && binary->isAssignmentOp()) return assignment(expression, *binary->getLHS());
  if (const auto* const unary = dyn_cast<UnaryOperator>(&expression);
      unary != nullptr && unary->isIncrementDecrementOp())
    return assignment(expression, *unary->getSubExpr());

  const auto* const cast = dyn_cast<CastExpr>(&expression);
  const auto* const conditional = dyn_cast<ConditionalOperator>(&expression);
  const bool is_load = cast != nullptr && cast->getCastKind() == CK_LValueToRValue;
  const bool narrows = cast != nullptr && cast->getCastKind() == CK_FloatingCast &&
                       body_.size_of(cast->getType()) < body_.size_of(cast->getSubExpr()->getType());
  const bool computes = binary != nullptr &&
                        is_one_of(binary->getOpcode(), {BO_Add, BO_Sub, BO_Mul, BO_Div}) &&
                        expression.getType()->hasFloatingRepresentation();
  const bool chooses = conditional != nullptr && !conditional->getCond()->getType()->isVectorType();
  // A constant may stand where nothing else can.
  if (!notes_values() || !(is_load || narrows || computes || chooses) ||
      expression.isEvaluatable(body_.context))
    return std::nullopt;
  if (is_load) return load(*cast->getSubExpr());
  if (chooses) return choice(*conditional);
  if (computes) return arithmetic(*binary);
  const std::string conversion = "(" + type_name(body_.unit, cast->getType()) + ")";
  Operands operands{conversion};
  const std::string text = conversion + "(" + operand(*cast->getSubExpr(), operands) + ")";
  return operation(expression, text, operands);
}

Noter::Piece Noter::own_call(const CallExpr& call, const Function& callee) {
  Note note = note_at(NoteKind::kCall, call.getExprLoc());
  note.name = callee.definition.getNameAsString();
  Steps arguments;
  for (const Expr* argument : call.arguments()) {
    Piece piece = value(*argument);
    arguments.push_back(std::move(piece.text));
    note.arguments.push_back(std::move(piece.inputs));
  }
  arguments.push_back(fmt::format("clc, {}", notes_values() ? add(note) : 0));
  const std::string text = call_of(note.name, join(arguments, ", "));
  const Inputs result{{true, kernel_.slot_of(callee.definition)}};
  // The next call of that function must not take the place of this one's result.
  if (!notes_values() || !is_simple(call.getType()) || discarded_.contains(&call)) return {text, result};
  return noted(note_at(NoteKind::kOperand, call.getExprLoc(), result), text, call.getType());
}

Noter::Piece Noter::choice(const ConditionalOperator& expression) {
  const Piece tested = value(*expression.getCond());
  Piece whole = noted(note_at(NoteKind::kBranch, expression.getQuestionLoc(), tested.inputs),
                      "(" + tested.text + ") ? 1 : 0", body_.context.IntTy);
  for (const Expr* given : {expression.getTrueExpr(), expression.getFalseExpr()}) {
    const Expr& arm = *given->IgnoreImpCasts();
    Piece piece = value(*given);
    // Only the one that is taken then counts.
    if (is_simple(arm.getType()) && !given->isEvaluatable(body_.context))
      piece = noted(note_at(NoteKind::kOperand, arm.getExprLoc(), piece.inputs), piece.text, arm.getType());
    whole.text += fmt::format(" {} ({})", given == expression.getTrueExpr() ? '?' : ':', piece.text);
    whole.inputs = joined(whole.inputs, piece.inputs);
  }
  return {"(" + whole.text + ")", whole.inputs};
}

std::string Noter::operand(const Expr& expression, Operands& into) {
  const Expr& bare = *expression.IgnoreParenImpCasts();
  const QualType type = bare.getType();
  Piece piece = value(expression);
  Expr::EvalResult constant;
  const std::optional<std::string> number =
      is_simple(type) && bare.EvaluateAsRValue(constant, body_.context) && !constant.HasSideEffects
          ? constant_text(constant.Val)
          : std::nullopt;
  if (number || !is_simple(type) || type->isPointerType()) {
    into.pattern += number ? *number : spelling_of(bare);
    into.others = joined(into.others, piece.inputs);
    return piece.text;
  }
  // Such a one has just been written down, or is a variable's value.
  const bool is_known =
      piece.inputs.size() == 1 &&
      (piece.inputs[0].is_variable ? isa<DeclRefExpr>(bare)
                                   : last_rewritten_ == &bare && !bare.HasSideEffects(body_.context));
  if (!is_known)
    piece = noted(note_at(NoteKind::kOperand, bare.getExprLoc(), piece.inputs), piece.text, type);
  into.pattern += kOperandMark;
  into.shown.push_back(piece.inputs.front());
  return piece.text;
}

// A product stays in its sum, so that the compiler can still fuse the two.
std::string Noter::term(const Expr& expression, Operands& into) {
  const auto* const product = dyn_cast<BinaryOperator>(expression.IgnoreParens());
  if (product == nullptr || product->getOpcode() != BO_Mul || product->isEvaluatable(body_.context))
    return operand(expression, into);
  const std::string left = operand(*product->getLHS(), into);
  into.pattern += " * ";
  return fmt::format("({}) * ({})", left, operand(*product->getRHS(), into));
}

Noter::Piece Noter::operation(const Expr& expression, const std::string& text, Operands operands,
                              Manner manner) {
  Note note = note_at(NoteKind::kOperation, expression.getExprLoc(), joined(operands.shown, operands.others));
  note.pattern = std::move(operands.pattern);
  note.manner = manner;
  return noted(std::move(note), text, expression.getType());
}

Noter::Piece Noter::arithmetic(const BinaryOperator& expression) {
  const bool is_sum = expression.isAdditiveOp();
  const std::string sign = fmt::format(" {} ", expression.getOpcodeStr().str());
  Operands operands;
  const std::string left =
      is_sum ? term(*expression.getLHS(), operands) : operand(*expression.getLHS(), operands);
  operands.pattern += sign;
  const std::string right =
      is_sum ? term(*expression.getRHS(), operands) : operand(*expression.getRHS(), operands);
  return operation(expression, fmt::format("({}){}({})", left, sign, right), operands, {.is_sum = is_sum});
}

}  // namespace clc::probe
