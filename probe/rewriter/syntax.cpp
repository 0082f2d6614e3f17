#include "probe/rewriter/syntax.hpp"

#include <clang/AST/Attr.h>

#include <charconv>

#include "probe/runtime/records.h"

namespace clc::probe {

using namespace clang;

bool is_simple(QualType type) {
  return type->isVectorType() || (type->isScalarType() && !type->isOpenCLSpecificType());
}

uint32_t space_of(QualType type) {
  switch (type.getCanonicalType().getAddressSpace()) {
    case LangAS::opencl_global:
      return CLC_GLOBAL;
    case LangAS::opencl_local:
      return CLC_LOCAL;
    case LangAS::opencl_constant:
      return CLC_CONSTANT;
    case LangAS::opencl_generic:
      return CLC_GENERIC;
    default:
      return CLC_PRIVATE;
  }
}

const Expr& without_lanes(const Expr& expression) {
  const Expr& bare = *expression.IgnoreParens();
  if (const auto* const lanes = dyn_cast<ExtVectorElementExpr>(&bare); lanes != nullptr && !lanes->isArrow())
    return without_lanes(*lanes->getBase());
  const auto* const indexed = dyn_cast<ArraySubscriptExpr>(&bare);
  return indexed != nullptr && indexed->getBase()->getType()->isVectorType()
             ? without_lanes(*indexed->getBase())
             : bare;
}

const Expr* condition_in(const Stmt& statement) {
  if (const auto* const choice = dyn_cast<IfStmt>(&statement)) return choice->getCond();
  if (const auto* const choice = dyn_cast<SwitchStmt>(&statement)) return choice->getCond();
  if (const auto* const loop = dyn_cast<ForStmt>(&statement)) return loop->getCond();
  if (const auto* const loop = dyn_cast<WhileStmt>(&statement)) return loop->getCond();
  if (const auto* const loop = dyn_cast<DoStmt>(&statement)) return loop->getCond();
  return nullptr;
}

unsigned lanes_in_name(std::string_view name) {
  unsigned lanes = 1;
  const size_t digit = std::min(name.find_first_of("123456789"), name.size());
  std::from_chars(name.data() + digit, name.data() + name.size(), lanes);
  return lanes;
}

std::optional<Reference> reference_in(const ASTContext& context, const Expr& place) {
  if (!is_simple(place.getType()) && !place.getType()->isRecordType()) return std::nullopt;
  const Expr& whole = without_lanes(place);
  Reference found{.element = &whole, .extent = context.getTypeSize(whole.getType()) / 8};
  if (const auto* const lanes = dyn_cast<ExtVectorElementExpr>(place.IgnoreParens());
      lanes != nullptr && lanes->getBase()->IgnoreParens() == &whole) {
    llvm::SmallVector<uint32_t> taken;
    lanes->getEncodedElementAccess(taken);
    const uint64_t size = context.getTypeSize(whole.getType()->castAs<VectorType>()->getElementType()) / 8;
    found.lead = size * std::ranges::min(taken);
    found.extent = size * (std::ranges::max(taken) + 1) - found.lead;
    found.members = "." + lanes->getAccessor().getName().str();
  }
  while (const auto* const member = dyn_cast_or_null<MemberExpr>(found.element)) {
    const ValueDecl& field = *member->getMemberDecl();
    found.lead += context.getFieldOffset(&field) / 8;
    if (!field.getName().empty()) found.members.insert(0, "." + field.getNameAsString());
    found.pointer = member->isArrow() ? member->getBase() : nullptr;
    found.element = member->isArrow() ? nullptr : member->getBase()->IgnoreParens();
  }
  if (const auto* const lanes = dyn_cast_or_null<ExtVectorElementExpr>(found.element);
      lanes != nullptr && lanes->isArrow())
    found = {.pointer = lanes->getBase(),
             .extent = context.getTypeSize(lanes->getBase()->getType()->getPointeeType()) / 8};
  if (found.element != nullptr &&
      (!found.element->isLValue() || !isa<DeclRefExpr, ArraySubscriptExpr, UnaryOperator>(found.element)))
    return std::nullopt;
  found.type =
      found.element != nullptr ? found.element->getType() : found.pointer->getType()->getPointeeType();
  return found;
}

const Stmt& body_of_loop(const Stmt& loop) {
  return isa<ForStmt>(loop)     ? *cast<ForStmt>(loop).getBody()
         : isa<WhileStmt>(loop) ? *cast<WhileStmt>(loop).getBody()
                                : *cast<DoStmt>(loop).getBody();
}

std::string against_lock_step(const FunctionDecl& kernel) {
  return kernel.hasAttr<VecTypeHintAttr>() ? "" : "__attribute__((vec_type_hint(float4)))";
}

std::set<const VarDecl*> addressed_in(const FunctionDecl& function) {
  std::set<const VarDecl*> addressed;
  for_each_within(function.getBody(), [&](const Stmt& each) {
    const auto* const unary = dyn_cast<UnaryOperator>(&each);
    if (unary == nullptr || unary->getOpcode() != UO_AddrOf) return;
    if (const auto* const named = dyn_cast<DeclRefExpr>(unary->getSubExpr()->IgnoreParens()))
      addressed.insert(dyn_cast<VarDecl>(named->getDecl()));
  });
  return addressed;
}

}  // namespace clc::probe
