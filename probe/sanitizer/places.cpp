#include "common/base/error.hpp"
#include "probe/sanitizer/checker.hpp"

namespace clc::probe {
namespace {

using namespace clang;

// The array that a pointer was a moment ago.
const Expr* decayed_array(const Expr& pointer) {
  const auto* const decay = dyn_cast<ImplicitCastExpr>(pointer.IgnoreParens());
  return decay != nullptr && decay->getCastKind() == CK_ArrayToPointerDecay
             ? decay->getSubExpr()->IgnoreParens()
             : nullptr;
}

// A struct may end in an array of one element that stands for more.
bool is_open_ended(const Expr& array, uint64_t length) {
  const auto* const member = dyn_cast<MemberExpr>(&array);
  if (member == nullptr || length > 1) return false;
  const auto* const field = llvm::cast<FieldDecl>(member->getMemberDecl());
  const auto fields = field->getParent()->fields();
  return field->getFieldIndex() + 1 == std::distance(fields.begin(), fields.end());
}

const VarDecl* variable_in(const Expr& expression) {
  const auto* const named = dyn_cast<DeclRefExpr>(expression.IgnoreParenImpCasts());
  return named != nullptr ? dyn_cast<VarDecl>(named->getDecl()) : nullptr;
}

}  // namespace

bool Checker::is_place(const Expr& expression) {
  if (isa<DeclRefExpr>(expression)) return variable_in(expression) != nullptr;
  if (const auto* const node = dyn_cast<UnaryOperator>(&expression)) return node->getOpcode() == UO_Deref;
  if (const auto* const node = dyn_cast<MemberExpr>(&expression))
    return node->isArrow() || is_place(*node->getBase()->IgnoreParens());
  if (const auto* const node = dyn_cast<ExtVectorElementExpr>(&expression))
    return node->isArrow() || is_place(*node->getBase()->IgnoreParens());
  const auto* const node = dyn_cast<ArraySubscriptExpr>(&expression);
  return node != nullptr &&
         (!node->getBase()->getType()->isVectorType() || is_place(*node->getBase()->IgnoreParens()));
}

Place Checker::place(const Expr& whole) {
  const Expr& expression = *whole.IgnoreParens();
  if (!is_place(expression))
    fail("line {} assigns to a temporary", body_.unit.site_at(whole.getExprLoc()).line);
  if (const auto* const node = dyn_cast<UnaryOperator>(&expression)) return pointee(*node->getSubExpr());
  if (const auto* const node = dyn_cast<ArraySubscriptExpr>(&expression)) return element(*node);
  if (const auto* const node = dyn_cast<MemberExpr>(&expression)) return member(*node);
  if (const auto* const node = dyn_cast<ExtVectorElementExpr>(&expression)) return lanes(*node);
  return variable_place(*variable_in(expression), expression.getExprLoc());
}

void Checker::give_type(Place& own, QualType type) {
  own.type = type;
  own.size = type->isIncompleteType() ? 0 : body_.size_of(type);
  own.lane_count = lanes_of(type);
  own.lane_size = own.size / (own.lane_count == 3 ? 4 : own.lane_count);
}

Place Checker::variable_place(const VarDecl& variable, SourceLocation location) {
  Place own{.location = location,
            .text = variable.getNameAsString(),
            .name = variable.getNameAsString(),
            .spelled = variable.getNameAsString()};
  const QualType type = variable.getType();
  if (type->isImageType() || type->isSamplerT() || type->isPipeType()) {
    own.type = type;
    return own;
  }
  give_type(own, type);
  if (needs_no_memory(variable)) {
    own.variable = &variable;
    return own;
  }
  own.origin = memory_of(variable);
  own.space = space_of(type);
  own.alignment = UINT64_MAX;
  own.address = call_of("clc_at", own.origin.region, "(size_t)&" + own.text);
  own.pointee_size = body_.size_of(body_.context.getBaseElementType(type));
  return own;
}

Place Checker::pointee(Steps setup, const Value& pointer, QualType type, SourceLocation location) {
  Place own{.location = location,
            .setup = std::move(setup),
            .text = "(*" + pointer.text + ")",
            .name = pointer.origin.name,
            .spelled = pointer.origin.name,
            .origin = pointer.origin,
            .space = space_of(type),
            .pointer = pointer.text};
  own.setup.push_back(use_of(pointer.mark, location, "an address"));
  give_type(own, type);
  own.pointee_size = type->isIncompleteType() ? 1 : body_.size_of(body_.context.getBaseElementType(type));
  own.alignment = own.pointee_alignment =
      type->isVoidType() || type->isIncompleteType() ? 1 : body_.alignment_of(type);
  return own;
}

Place Checker::pointee(const Expr& pointer, const Expr* index) {
  Steps setup;
  Value start = value(pointer);
  const VarDecl* const variable = variable_in(pointer);
  if (variable == nullptr || !needs_no_memory(*variable)) start = kept(setup, start, pointer.getType());
  if (variable != nullptr) start.origin.name = variable->getNameAsString();
  Place own = pointee(std::move(setup), start, pointer.getType()->getPointeeType(), pointer.getExprLoc());
  if (index == nullptr) return own;
  own.spelled += "[]";
  const std::string text = index_of(*index, own.setup);
  own.text = fmt::format("{}[{}]", start.text, text);
  advance(own, text, body_.constant_of(*index), own.size);
  return own;
}

std::string Checker::index_of(const Expr& index, Steps& setup) {
  if (body_.constant_of(index)) return "(" + body_.text_of(index) + ")";
  const std::string text = used(value(index), index, "an index");
  const VarDecl* const variable = variable_in(index);
  return variable != nullptr && text == variable->getName() && needs_no_memory(*variable)
             ? text
             : body_.keep(setup, text, index.getType());
}

void Checker::advance(Place& own, const std::string& index, std::optional<int64_t> constant,
                      uint64_t stride) {
  own.alignment = std::min(own.alignment, lowest_bit(stride * constant.value_or(1)));
  if (constant == 0) return;
  const std::string bytes =
      constant ? fmt::format("{}ul", stride * *constant) : fmt::format("(ulong)(long){} * {}", index, stride);
  own.offset = own.offset == "0" ? bytes : own.offset + " + " + bytes;
}

Place Checker::element(const ArraySubscriptExpr& expression) {
  const Expr& index = *expression.getIdx();
  const bool is_of_vector = expression.getBase()->getType()->isVectorType();
  const Expr* const whole =
      is_of_vector ? expression.getBase()->IgnoreParens() : decayed_array(*expression.getBase());
  // An array that another unit defines has no length here, but its region has.
  if (whole == nullptr || !is_place(*whole) || whole->getType()->isIncompleteArrayType())
    return pointee(*expression.getBase(), &index);

  Place own = place(*whole);
  if (!own.lanes.empty())
    fail("line {} indexes a selection of components", body_.unit.site_at(expression.getExprLoc()).line);
  const std::string text = index_of(index, own.setup);
  const std::optional<int64_t> constant = body_.constant_of(index);
  const ConstantArrayType* const array = body_.context.getAsConstantArrayType(whole->getType());
  const uint64_t length = is_of_vector       ? own.lane_count
                          : array != nullptr ? array->getSize().getZExtValue()
                                             : 0;
  const bool has_own_bound = own.pointer.empty() || !is_open_ended(*whole, length);
  if (has_own_bound && static_cast<uint64_t>(constant.value_or(-1)) >= length) {
    own.indices.push_back({text, length, own.name, own.spelled});
  }
  own.spelled += "[]";
  own.text = fmt::format("{}[{}]", own.text, text);
  if (own.variable != nullptr) {
    own.type = expression.getType();
    own.is_any_lane = true;
    return own;
  }
  give_type(own, expression.getType());
  advance(own, text, constant, own.size);
  return own;
}

Place Checker::member(const MemberExpr& expression) {
  Place own = expression.isArrow() ? pointee(*expression.getBase()) : place(*expression.getBase());
  const auto* const field = llvm::cast<FieldDecl>(expression.getMemberDecl());
  if (!field->isAnonymousStructOrUnion()) {
    own.text += "." + field->getNameAsString();
    own.spelled += (own.spelled.empty() ? "" : ".") + field->getNameAsString();

    own.name += (own.name.empty() ? "" : ".") + field->getNameAsString();
  }
  give_type(own, expression.getType());
  advance(own, "", body_.context.getFieldOffset(field) / 8, 1);
  return own;
}

Place Checker::lanes(const ExtVectorElementExpr& expression) {
  Place own = expression.isArrow() ? pointee(*expression.getBase()) : place(*expression.getBase());
  llvm::SmallVector<uint32_t> chosen;
  expression.getEncodedElementAccess(chosen);
  // The upper half of three lanes has one that is no lane.
  for (uint32_t& lane : chosen)
    lane = own.lanes.empty() ? lane : own.lanes[std::min<size_t>(lane, own.lanes.size() - 1)];
  own.lanes.assign(chosen.begin(), chosen.end());
  own.text += "." + expression.getAccessor().getName().str();
  own.spelled += "." + expression.getAccessor().getName().str();
  own.type = expression.getType();
  return own;
}

// No index is checked here: only an access can be bad.
Value Checker::address_of(const Place& own, const char* prefix) {
  Steps steps = own.setup;
  steps.push_back(own.address);
  return {sequence(steps, fmt::format("({}{})", prefix, own.text)), "", own.origin};
}

}  // namespace clc::probe
