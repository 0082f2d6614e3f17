#include "probe/noise/habits.hpp"

#include <set>

#include "common/base/one_of.hpp"
#include "probe/runtime/records.h"

namespace clc::probe {
namespace {

using namespace clang;

const ValueDecl* variable_in(const Expr* expression) {
  const auto* const named = dyn_cast<DeclRefExpr>(expression->IgnoreParenImpCasts());
  return named != nullptr ? named->getDecl() : nullptr;
}

std::string builtin_name(const Stmt& node) {
  const auto* const call = dyn_cast<CallExpr>(&node);
  const FunctionDecl* const callee = call != nullptr ? call->getDirectCallee() : nullptr;
  return callee != nullptr && !callee->hasBody() ? callee->getNameAsString() : "";
}

bool has_padding(const ASTContext& context, QualType type) {
  type = context.getBaseElementType(type);
  if (const auto* const vector = type->getAs<VectorType>()) return vector->getNumElements() == 3;
  const RecordDecl* const record = type->getAsRecordDecl();
  if (record == nullptr || type->isIncompleteType() || record->isUnion()) return false;
  uint64_t bits = 0;
  for (const FieldDecl* field : record->fields()) {
    if (has_padding(context, field->getType())) return true;
    bits += context.getTypeSize(field->getType());
  }
  return bits != context.getTypeSize(type);
}

bool is_counting(const Stmt& node) {
  const std::string name = builtin_name(node);
  const auto says = [&](const char* part) { return name.find(part) != std::string::npos; };
  return name.starts_with("atom") && std::ranges::any_of(std::array{"_inc", "_dec", "_add", "_sub"}, says);
}

// Whether the value of one that counts is used by this node.
bool takes_a_ticket(const Stmt& node) {
  if (const auto* const branch = dyn_cast<IfStmt>(&node)) return is_counting(*branch->getCond());
  const auto* const cast = dyn_cast<CastExpr>(&node);
  return (isa<Expr, DeclStmt, ReturnStmt>(node)) && (cast == nullptr || cast->getCastKind() != CK_ToVoid) &&
         std::ranges::any_of(node.children(),
                             [](const Stmt* child) { return child != nullptr && is_counting(*child); });
}

}  // namespace

Habits habits_of(const Program& program) {
  Habits habits;
  for (const Function& function : program.functions()) {
    const ASTContext& context = *function.unit.context;
    for_each_within(function.definition.getBody(), [&](const Stmt& node) {
      habits.takes_tickets |= takes_a_ticket(node);
      if (const auto* const cast = dyn_cast<CastExpr>(&node);
          cast != nullptr && cast->getCastKind() == CK_BitCast) {
        const QualType from = cast->getSubExpr()->getType();
        habits.casts_padded |= from->isPointerType() && has_padding(context, from->getPointeeType());
      }
      if (const auto* const store = dyn_cast<BinaryOperator>(&node);
          store != nullptr && store->isAssignmentOp()) {
        const Expr& target = without_lanes(*store->getLHS());
        habits.stores_padded |= variable_in(&target) == nullptr && has_padding(context, target.getType());
      }
    });
  }
  return habits;
}

bool compensates(const FunctionDecl& function) {
  // `t = s + v` gives (t, s) and (t, v); and a later `t - s` or `fma(s, v, -t)` takes one apart again.
  using Pair = std::pair<const ValueDecl*, const ValueDecl*>;
  std::set<Pair> made;
  std::set<Pair> undone;
  const auto note_value = [&](const ValueDecl* variable, const Expr* value) {
    const auto* const operation =
        value != nullptr ? dyn_cast<BinaryOperator>(value->IgnoreParenImpCasts()) : nullptr;
    if (operation == nullptr || !is_one_of(operation->getOpcode(), {BO_Add, BO_Mul})) return;
    for (const Expr* operand : {operation->getLHS(), operation->getRHS()}) {
      const ValueDecl* const part = variable_in(operand);
      if (variable != nullptr && part != nullptr && part != variable)
        made.insert(operation->getOpcode() == BO_Add ? Pair(std::minmax(variable, part))
                                                     : Pair(variable, nullptr));
    }
  };
  for_each_within(function.getBody(), [&](const Stmt& node) {
    if (const auto* const declarations = dyn_cast<DeclStmt>(&node)) {
      for (const Decl* each : declarations->decls()) {
        if (const auto* const variable = dyn_cast<VarDecl>(each)) note_value(variable, variable->getInit());
      }
    } else if (builtin_name(node) == "fma") {
      const auto* const negated =
          dyn_cast<UnaryOperator>(cast<CallExpr>(node).getArg(2)->IgnoreParenImpCasts());
      if (negated != nullptr) undone.emplace(variable_in(negated->getSubExpr()), nullptr);
    } else if (const auto* const operation = dyn_cast<BinaryOperator>(&node);
               operation != nullptr && operation->getType()->hasFloatingRepresentation()) {
      const ValueDecl* const left = variable_in(operation->getLHS());
      const ValueDecl* const right = variable_in(operation->getRHS());
      if (operation->getOpcode() == BO_Assign) note_value(left, operation->getRHS());
      if (operation->getOpcode() == BO_Sub) undone.insert(std::minmax(left, right));
    }
  });
  return std::ranges::any_of(undone, [&](const Pair& pair) { return made.contains(pair); });
}

uint64_t sampler_bits(const Program& program, const Expr& sampler, const std::vector<uint64_t>& arguments) {
  // As clang's own header has them.
  constexpr uint64_t kNormalized = 1;
  constexpr uint64_t kLinear = 0x20;
  const Expr& source = *sampler.IgnoreParenImpCasts();
  const auto* const variable = dyn_cast_or_null<VarDecl>(variable_in(&source));
  const auto* const parameter = dyn_cast_or_null<ParmVarDecl>(variable);
  if (parameter == nullptr) {
    if (variable != nullptr && variable->hasInit())
      return sampler_bits(program, *variable->getInit(), arguments);
    Expr::EvalResult value;
    const auto has_value = [&](const Function& each) {
      return source.EvaluateAsInt(value, *each.unit.context);
    };
    const uint64_t bits = source.getType()->isIntegerType() && has_value(program.functions().front())
                              ? value.Val.getInt().getZExtValue()
                              : 0;
    return ((bits & kNormalized) != 0 ? CLC_NORMALIZED : 0) | ((bits & kLinear) != 0 ? CLC_LINEAR : 0);
  }
  const unsigned index = parameter->getFunctionScopeIndex();
  if (parameter->getDeclContext() == &program.functions().front().definition) return arguments.at(index);
  uint64_t bits = 0;
  for (const Function& caller : program.functions()) {
    for_each_within(caller.definition.getBody(), [&](const Stmt& node) {
      const auto* const call = dyn_cast<CallExpr>(&node);
      const Function* const callee = call != nullptr ? program.callee_of(*call) : nullptr;
      if (callee != nullptr && parameter->getDeclContext() == &callee->definition)
        bits |= sampler_bits(program, *call->getArg(index), arguments);
    });
  }
  return bits;
}

}  // namespace clc::probe
