#include "common/base/one_of.hpp"
#include "probe/rewriter/type_names.hpp"
#include "probe/sanitizer/checker.hpp"

namespace clc::probe {
namespace {

using namespace clang;

// As in `x & ~mask`, which clears bits in order to set them.
bool is_complement(const Expr* expression) {
  const auto* const unary =
      expression != nullptr ? dyn_cast<UnaryOperator>(expression->IgnoreParenCasts()) : nullptr;
  return unary != nullptr && unary->getOpcode() == UO_Not;
}

}  // namespace

Value Checker::arithmetic(BinaryOperatorKind operation, QualType type, Operand left, Operand right,
                          SourceLocation location) {
  const std::string sign(BinaryOperator::getOpcodeStr(operation));
  const unsigned lanes = lanes_of(type);
  const bool is_integer =
      kernel_.checks_all && type->hasIntegerRepresentation() && !left.type->isPointerType();
  const bool may_overflow =
      is_integer && type->hasSignedIntegerRepresentation() && is_one_of(operation, {BO_Add, BO_Sub, BO_Mul});
  const std::optional<int64_t> divisor =
      right.expression != nullptr ? body_.constant_of(*right.expression->IgnoreImpCasts()) : std::nullopt;
  const bool may_divide_by_zero =
      is_integer && is_one_of(operation, {BO_Div, BO_Rem}) && divisor.value_or(0) <= 0;
  const bool has_marks = !left.mark.empty() || !right.mark.empty();
  const bool may_cancel = is_integer && lanes == 1 && has_marks && is_one_of(operation, {BO_And, BO_Mul});

  Steps steps;
  if (may_divide_by_zero || may_cancel || (may_overflow && has_marks)) {
    for (Operand* each : {&left, &right})
      static_cast<Value&>(*each) =
          kept(steps, *each, each->type->isVectorType() == type->isVectorType() ? type : each->type);
  }
  Value result{"",
               applied("clc_computed", joined(spread(left.mark, lanes_of(left.type), lanes),
                                              spread(right.mark, lanes_of(right.type), lanes))),
               !type->isPointerType()       ? Origin()
               : left.type->isPointerType() ? left.origin
                                            : right.origin};
  if (may_cancel) {
    const auto is_zero = [](const Value& each) {
      return fmt::format("(!{} && !{})", or_zero(each.mark), each.text);
    };
    result.mark = fmt::format("({} || {} ? 0 : {})", is_zero(left), is_zero(right), result.mark);
  }
  if (operation == BO_And && (is_complement(left.expression) || is_complement(right.expression)))
    result.mark.clear();

  const std::string name = may_overflow || may_divide_by_zero ? type_name(body_.unit, type) : "";
  const uint32_t own_site = name.empty() ? 0 : site(location, Action::kArithmetic, "", sign);
  if (own_site != 0) kernel_.round.sites.back().type = name;
  // What is computed from an undefined value may well be thrown away.
  const std::string if_defined =
      result.mark.empty() ? std::to_string(own_site) : fmt::format("{} ? 0 : {}", result.mark, own_site);
  if (may_overflow) {
    const QualType lane = lanes > 1 ? type->castAs<VectorType>()->getElementType() : type;
    kernel_.round.integers.emplace(name, 8 * body_.size_of(lane));
    const char* const verb = operation == BO_Add ? "add" : operation == BO_Sub ? "subtract" : "multiply";
    result.text = call_of(fmt::format("clc_{}_{}", verb, name), "clc", if_defined, "(" + left.text + ")",
                          "(" + right.text + ")");
  } else {
    if (may_divide_by_zero && lanes == 1) {
      right.text = call_of("clc_divisor_" + name, "clc", if_defined, left.text, right.text);
    } else if (may_divide_by_zero) {
      // `b == 0 ? 0 : a / b` divides in every lane, so the fault lies in using the quotient.
      result.mark =
          joined(result.mark, call_of("clc_lanes", fmt::format("CLC_COMPUTED | {}u << 16", own_site),
                                      lane_bits(right.text, lanes, "== 0")));
      right.text = fmt::format("select({0}, ({1})1, {0} == ({1})0)", right.text, name);
    }
    result.text = fmt::format("(({}) {} ({}))", left.text, sign, right.text);
  }
  result.text = sequence(steps, result.text);
  return result;
}

// By the highest bit of each lane of `mask`.
Mark Checker::lanewise_choice(const std::string& mask, QualType mask_type, const Mark& if_set,
                              const Mark& if_clear) {
  const unsigned count = lanes_of(mask_type);
  if (if_set.empty() && if_clear.empty()) return "";
  if (count == 1) return fmt::format("({} ? {} : {})", mask, or_zero(if_set), or_zero(if_clear));
  const uint64_t lane_size = body_.size_of(mask_type->castAs<VectorType>()->getElementType());
  const std::string set = lane_bits(mask, count, fmt::format(">> {} & 1", 8 * lane_size - 1));
  return joined(if_set.empty() ? "" : call_of("clc_only", if_set, set),
                if_clear.empty() ? "" : call_of("clc_only", if_clear, "~" + set));
}

}  // namespace clc::probe
