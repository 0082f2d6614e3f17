#include "probe/values/lanes.hpp"

#include <bit>

#include "common/base/fmt.hpp"
#include "probe/rewriter/syntax.hpp"

namespace clc::probe {
namespace {

using namespace clang;

uint64_t bytes_in(const ASTContext& context, QualType type) {
  return type->isIncompleteType() ? 0 : context.getTypeSizeInChars(type).getQuantity();
}

Scalar scalar_of(const ASTContext& context, QualType type) {
  if (type->isPointerType()) return Scalar::kPointer;
  const int width = std::countr_zero(bytes_in(context, type));
  if (type->isRealFloatingType()) return static_cast<Scalar>(static_cast<int>(Scalar::kF16) + width - 1);
  return static_cast<Scalar>(2 * width + (type->isUnsignedIntegerOrEnumerationType() ? 1 : 0));
}

void add_lanes(const ASTContext& context, QualType type, uint32_t offset, const std::string& path,
               std::vector<Lane>& lanes) {
  const auto add_each = [&](QualType element, uint64_t count, bool is_vector) {
    for (uint64_t index = 0; index < count; ++index) {
      const std::string step = is_vector ? fmt::format(".s{:x}", index) : fmt::format("[{}]", index);
      add_lanes(context, element, offset + index * bytes_in(context, element),
                is_vector && path.empty() ? "" : path + step, lanes);
    }
  };
  if (const auto* const vector = type->getAs<VectorType>()) {
    add_each(vector->getElementType(), vector->getNumElements(), true);
  } else if (const ConstantArrayType* const array = context.getAsConstantArrayType(type)) {
    add_each(array->getElementType(), array->getSize().getZExtValue(), false);
  } else if (const RecordDecl* const record = type->getAsRecordDecl()) {
    for (const FieldDecl* field : record->fields()) {
      add_lanes(context, field->getType(), offset + context.getFieldOffset(field) / 8,
                path + "." + field->getNameAsString(), lanes);
      if (record->isUnion()) break;
    }
    // Within a struct, a pointer has the device's own size and form.
  } else if (is_simple(type) && bytes_in(context, type) <= 8 && (path.empty() || !type->isPointerType())) {
    lanes.push_back({offset, scalar_of(context, type), path});
  }
}

}  // namespace

std::vector<Lane> lanes_in(const ASTContext& context, QualType type) {
  if (type->isBooleanType()) return {{0, Scalar::kI32}};
  std::vector<Lane> lanes;
  if (bytes_in(context, type) <= kLargestObject) add_lanes(context, type, 0, "", lanes);
  return lanes;
}

Shape shape_of(const ASTContext& context, QualType type) {
  Shape shape{.extent = bytes_in(context, type),
              .element = std::max<uint64_t>(bytes_in(context, context.getBaseElementType(type)), 1)};
  for (const ArrayType* array = nullptr; (array = context.getAsArrayType(type)) != nullptr;) {
    type = array->getElementType();
    shape.strides.push_back(std::max<uint64_t>(bytes_in(context, type) / shape.element, 1));
  }
  return shape;
}

}  // namespace clc::probe
