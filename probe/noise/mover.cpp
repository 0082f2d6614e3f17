#include "probe/noise/mover.hpp"

#include "common/base/one_of.hpp"
#include "frontend/text/options.hpp"
#include "probe/noise/habits.hpp"
#include "probe/rewriter/type_names.hpp"
#include "probe/runtime/noise.h"

namespace clc::probe {
namespace {

using namespace clang;

bool is_arithmetic(BinaryOperatorKind operation) {
  return is_one_of(operation, {BO_Add, BO_Sub, BO_Mul, BO_Div});
}

bool is_scalar_of(const Expr& expression, BuiltinType::Kind kind) {
  return expression.getType()->isSpecificBuiltinType(kind);
}

// Adds its operations, unless it takes a double that is no literal.
bool is_double_by_accident(const Expr& given, std::vector<const Expr*>& operations) {
  const Expr& expression = *given.IgnoreParens();
  if (!is_scalar_of(expression, BuiltinType::Double) || isa<FloatingLiteral, ImplicitCastExpr>(expression)) {
    const auto* const cast = dyn_cast<ImplicitCastExpr>(&expression);
    return cast == nullptr || cast->getCastKind() != CK_LValueToRValue ||
           !is_scalar_of(expression, BuiltinType::Double);
  }
  operations.push_back(&expression);
  return isa<BinaryOperator, UnaryOperator, CallExpr, ConditionalOperator>(expression) &&
         std::ranges::all_of(expression.children(), [&](const Stmt* child) {
           return is_double_by_accident(*cast<Expr>(child), operations);
         });
}

}  // namespace

std::string ulps_text(double bound) { return fmt::format("{:a}f", static_cast<float>(bound + 0.5)); }

uint32_t NoisyKernel::add_site(const NoiseSource& source) {
  const size_t index = std::ranges::find(sources, source.name, &NoiseSource::name) - sources.begin();
  if (index == sources.size()) sources.push_back(source);
  ++sources[index].sites;
  return ++sites * (CLC_LAST_SOURCE + 1) + std::min<size_t>(index, CLC_LAST_SOURCE);
}

Mover::Mover(NoisyKernel& kernel, const Function& function)
    : kernel_(kernel),
      body_(function),
      options_(kernel.request.units.at(function.unit.number).options),
      keeps_order_(compensates(function.definition)) {}

ProbedFunction Mover::write() {
  std::vector<Splice> splices;
  collect(body_.function.getBody(), splices);
  return {"", "uint4 clc", body_.finish(std::move(splices), "")};
}

void Mover::collect(const Stmt* node, std::vector<Splice>& splices) {
  if (node == nullptr) return;
  const auto* const expression = dyn_cast<Expr>(node);
  if (std::string text = expression != nullptr ? rewritten(*expression) : ""; !text.empty())
    return splices.push_back(body_.in_place_of(*node, std::move(text)));
  for (const Stmt* child : node->children()) collect(child, splices);
}

std::string Mover::text_within(const Stmt& node) {
  std::vector<Splice> splices;
  for (const Stmt* child : node.children()) collect(child, splices);
  return body_.text_of(node, std::move(splices));
}

std::string Mover::text_of(const Expr& expression) {
  std::string text = rewritten(expression);
  return text.empty() ? text_within(expression) : text;
}

// Such a one may stand where only a constant can.
bool Mover::is_constant(const Expr& expression) const {
  return expression.isEvaluatable(body_.context) || expression.isConstantInitializer(body_.context, false);
}

std::string Mover::rewritten(const Expr& expression) {
  if (const auto* const call = dyn_cast<CallExpr>(&expression)) {
    if (kernel_.program.callee_of(*call) == nullptr)
      return call->getDirectCallee() != nullptr ? builtin(*call, call->getDirectCallee()->getNameAsString())
                                                : "";
    std::string text = text_within(*call);
    return text.insert(text.rfind(')'), call->getNumArgs() == 0 ? "clc" : ", clc");
  }
  if (const auto* const assignment = dyn_cast<CompoundAssignOperator>(&expression))
    return assignment->getComputationResultType()->hasFloatingRepresentation()
               ? compound_assignment(*assignment)
               : "";
  if (!expression.getType()->hasFloatingRepresentation()) return "";
  if (const auto* const cast = dyn_cast<CastExpr>(&expression)) {
    const bool narrows =
        is_scalar_of(*cast, BuiltinType::Float) && is_scalar_of(*cast->getSubExpr(), BuiltinType::Double);
    return narrows && !is_constant(expression) ? narrowing(*cast) : "";
  }
  const auto* const operation = dyn_cast<BinaryOperator>(&expression);
  if (operation == nullptr || !is_arithmetic(operation->getOpcode()) || is_constant(expression)) return "";
  const Operand left = operand(*operation->getLHS());
  return arithmetic(operation->getOpcode(), expression.getType(), format_of(expression.getType(), expression),
                    left, operand(*operation->getRHS()));
}

// `x * 0.1` is done in double where the device has it, and in float elsewhere or once the literal gets its
// suffix.
void Mover::mark_needless_doubles(const Expr& expression) {
  if (std::vector<const Expr*> operations; is_double_by_accident(expression, operations))
    needless_doubles_.insert(operations.begin(), operations.end());
}

Mover::Format Mover::format_of(QualType type, const Expr& expression) {
  constexpr unsigned kHalfInFloat = 13;
  constexpr unsigned kFloatInDouble = 29;
  const auto* const vector = type->getAs<VectorType>();
  const uint64_t size = body_.size_of(vector != nullptr ? vector->getElementType() : type);
  const std::string lanes = vector != nullptr ? std::to_string(vector->getNumElements()) : "";
  const bool is_needless = needless_doubles_.contains(&expression);
  const std::string wide = (size == 8 ? "double" : "float") + lanes;
  kernel_.types.insert(wide);
  return {size == 2 ? "half" + lanes : wide, wide, is_needless ? 1 : size / 4,
          size == 2     ? kHalfInFloat
          : is_needless ? kFloatInDouble
                        : 0,
          vector != nullptr ? vector->getNumElements() : 1};
}

Mover::Operand Mover::operand(const Expr& expression) {
  // The text of an implicit cast has the type of what is cast.
  return {text_of(expression), expression.IgnoreImpCasts()->getType(), is_constant(expression)};
}

std::string Mover::arithmetic(BinaryOperatorKind operation, QualType type, const Format& format, Operand left,
                              Operand right) {
  if (operation == BO_Mul && left.is_constant) std::swap(left, right);
  for (Operand* each : {&left, &right}) {
    if (!body_.context.hasSameUnqualifiedType(each->type, type))
      each->text = fmt::format("({})(({}))", format.own, each->text);
    each->text = format.widened(each->text);
  }
  const auto call = [&](const std::string& function, const char* source, const std::string& detail) {
    return format.narrowed(call_of(function + format.wide, "clc", kernel_.add_site({source}), format.spare,
                                   detail, left.text, right.text));
  };
  if (operation == BO_Mul) return call("clc_multiply_", kRoundingSource, right.is_constant ? "1" : "0");
  if (operation == BO_Div) {
    const bool is_rounded =
        format.column == 1 && frontend::has_option(options_, "-cl-fp32-correctly-rounded-divide-sqrt");
    return call("clc_divide_", "division",
                ulps_text(bound_of("/").value().ulps.at(is_rounded ? 2 : format.column)));
  }
  if (operation == BO_Sub) right.text = "-(" + right.text + ")";
  return call("clc_add_", kRoundingSource, keeps_order_ ? "1" : "0");
}

std::string Mover::compound_assignment(const CompoundAssignOperator& assignment) {
  const Expr& target = *assignment.getLHS();
  const Expr& whole = without_lanes(target);
  const bool has_effects = whole.HasSideEffects(body_.context);
  // A lane behind an arrow has no address.
  if (has_effects && isa<ExtVectorElementExpr>(whole)) return "";
  const QualType type = assignment.getComputationResultType();
  if (is_scalar_of(target, BuiltinType::Float) && type->isSpecificBuiltinType(BuiltinType::Double)) {
    mark_needless_doubles(*assignment.getRHS());
    needless_doubles_.insert(&assignment);
  }
  const Format format = format_of(type, assignment);
  Steps steps;
  Operand value = operand(*assignment.getRHS());
  if (assignment.getRHS()->HasSideEffects(body_.context))
    value.text = body_.keep(steps, value.text, value.type);
  std::string place = text_of(whole);
  if (has_effects)
    place = "(*" + body_.keep(steps, "&" + place, body_.context.getPointerType(whole.getType())) + ")";
  place = body_.text_of(target, {body_.in_place_of(whole, place)});
  const std::string result = arithmetic(BinaryOperator::getOpForCompoundAssignment(assignment.getOpcode()),
                                        type, format, {place, target.getType()}, value);
  return "(" + sequence(steps, place + " = " + result) + ")";
}

std::string Mover::narrowing(const CastExpr& cast) {
  mark_needless_doubles(*cast.getSubExpr());
  Steps steps;
  const std::string value = body_.keep(steps, text_of(*cast.getSubExpr()), "float");
  const Move move{
      .ulps = ulps_text(bound_of("narrowing").value().ulps[1]), .scale = value, .is_exact_if_short = true};
  return sequence(steps,
                  moved(kernel_.add_site({kRoundingSource}), format_of(cast.getType(), cast), value, move));
}

std::string Mover::moved(uint32_t site, const Format& format, const std::string& value,
                         const Move& move) const {
  const auto as_wide = [&](const std::string& text) { return fmt::format("({})(({}))", format.wide, text); };
  const auto as_own = [&](const std::string& text) {
    return format.widened(fmt::format("({})(({}))", format.own, text));
  };
  return format.narrowed(call_of("clc_move_" + format.wide, "clc", site, format.spare,
                                 move.is_exact_if_short ? 1 : 0, format.widened(value), as_wide(move.ulps),
                                 as_own(move.scale), move.absolute, as_own(move.cause)));
}

}  // namespace clc::probe
