#include "probe/rewriter/type_names.hpp"

#include <clang/AST/Attr.h>

#include "common/base/error.hpp"

namespace clc::probe {
namespace {

using clang::QualType;

std::string scalar_name(const clang::ASTContext& context, QualType type) {
  if (const auto* const enumeration = type->getAs<clang::EnumType>())
    type = enumeration->getDecl()->getIntegerType();
  if (type->isVoidType()) return "void";
  if (type->isBooleanType()) return "bool";
  if (type->isEventT()) return "event_t";
  const uint64_t bits = context.getTypeSize(type);
  if (type->isRealFloatingType()) return bits == 16 ? "half" : bits == 32 ? "float" : "double";
  if (!type->isIntegerType() || bits > 64)
    fail("it uses the type {}, which the rewriter cannot name", type.getAsString());
  return std::string(type->isUnsignedIntegerType() ? "u" : "") + (bits == 8    ? "char"
                                                                  : bits == 16 ? "short"
                                                                  : bits == 32 ? "int"
                                                                               : "long");
}

std::string record_name(Unit& unit, const clang::RecordDecl& record) {
  std::string tag = record.getNameAsString();
  if (tag.empty()) {
    const size_t brace = unit.tokens.span_of(record.getBraceRange()).begin;
    tag = fmt::format("clc_tag{}", brace);
    unit.tokens[brace].text = tag + " {";
  }
  return (record.isUnion() ? "union " : "struct ") + tag;
}

// One that says what its canonical type does not: another alignment, or a vector of GCC's kind.
const clang::TypedefNameDecl* telling_typedef(QualType type) {
  for (const clang::TypedefType* named = nullptr; (named = type->getAs<clang::TypedefType>()) != nullptr;
       type = named->desugar()) {
    const bool is_gcc_vector = type->isVectorType() && !type->isExtVectorType();
    if (is_gcc_vector || (named->getDecl()->hasAttr<clang::AlignedAttr>() && !type->isArrayType()))
      return named->getDecl();
  }
  return nullptr;
}

std::string base_name(Unit& unit, QualType type) {
  if (const clang::TypedefNameDecl* const name = telling_typedef(type)) return name->getNameAsString();
  if (const auto* const record = type->getAsRecordDecl()) return record_name(unit, *record);
  if (const auto* const atomic = type->getAs<clang::AtomicType>())
    return "atomic_" + scalar_name(*unit.context, atomic->getValueType());
  if (const auto* const vector = type->getAs<clang::VectorType>())
    return scalar_name(*unit.context, vector->getElementType()) + std::to_string(vector->getNumElements());
  return scalar_name(*unit.context, type);
}

std::string declaration_of(Unit& unit, QualType type, const std::string& declarator, bool is_qualified) {
  if (const clang::ArrayType* const array = unit.context->getAsArrayType(type)) {
    const auto* const sized = llvm::dyn_cast<clang::ConstantArrayType>(array);
    return declaration_of(
        unit, array->getElementType(),
        fmt::format("{}[{}]", declarator.starts_with('*') ? "(" + declarator + ")" : declarator,
                    sized != nullptr ? std::to_string(sized->getSize().getZExtValue()) : ""),
        is_qualified);
  }
  const std::string qualifiers = !is_qualified ? ""
                                               : fmt::format("{} {}{}", space_name(type.getAddressSpace()),
                                                             type.isConstQualified() ? "const " : "",
                                                             type.isVolatileQualified() ? "volatile " : "");
  if (type->isPointerType())
    return declaration_of(unit, type->getPointeeType(), "*" + qualifiers + declarator, true);
  return qualifiers + base_name(unit, type) + declarator;
}

}  // namespace

std::string type_name(Unit& unit, QualType type) { return declaration_of(unit, type, "", false); }

std::string space_name(clang::LangAS space) {
  switch (space) {
    case clang::LangAS::opencl_global:
      return "__global";
    case clang::LangAS::opencl_local:
      return "__local";
    case clang::LangAS::opencl_constant:
      return "__constant";
    case clang::LangAS::opencl_generic:
      return "";
    default:
      return "__private";
  }
}

std::string zero_of(Unit& unit, QualType type) {
  return fmt::format("(({}){})", type_name(unit, type),
                     type->isRecordType() ? zero_initializer(unit, type) : "0");
}

std::string zero_initializer(Unit& unit, QualType type) {
  const auto in_braces = [&](QualType first) {
    const std::string inner = zero_initializer(unit, first);
    return inner.empty() ? "" : "{" + inner + "}";
  };
  if (const clang::ArrayType* const array = unit.context->getAsArrayType(type))
    return unit.context->getTypeSize(type) == 0 ? "" : in_braces(array->getElementType());
  if (const clang::RecordDecl* const record = type->getAsRecordDecl())
    return record->field_empty() ? "{}" : in_braces(record->field_begin()->getType());
  if (type->isVectorType()) return type->isExtVectorType() ? zero_of(unit, type) : "{0}";
  return type->isScalarType() && !type->isOpenCLSpecificType() ? "0" : "";
}

}  // namespace clc::probe
