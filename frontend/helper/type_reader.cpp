#include "frontend/helper/type_reader.hpp"

#include <algorithm>
#include <optional>
#include <set>

#include "common/base/text.hpp"

namespace clc::frontend {
namespace {

constexpr int kMaxTypeDepth = 64;

std::optional<Scalar> scalar_of(CXType type) {
  switch (type.kind) {
    case CXType_Char_S:
    case CXType_SChar:
      return Scalar::kI8;
    case CXType_Bool:
    case CXType_Char_U:
    case CXType_UChar:
      return Scalar::kU8;
    case CXType_Short:
      return Scalar::kI16;
    case CXType_UShort:
      return Scalar::kU16;
    case CXType_Int:
      return Scalar::kI32;
    case CXType_UInt:
      return Scalar::kU32;
    case CXType_Long:
      return Scalar::kI64;
    case CXType_ULong:
      return Scalar::kU64;
    case CXType_Half:
    case CXType_Float16:
      return Scalar::kF16;
    case CXType_Float:
      return Scalar::kF32;
    case CXType_Double:
      return Scalar::kF64;
    case CXType_Pointer:
      return clang_Type_getSizeOf(type) == 8 ? Scalar::kPointer : Scalar::kU32;
    default:
      return std::nullopt;
  }
}

std::vector<CXCursor> fields_of(CXType record) {
  std::vector<CXCursor> fields;
  const auto collect = [](CXCursor field, CXClientData into) {
    static_cast<std::vector<CXCursor>*>(into)->push_back(field);
    return CXVisit_Continue;
  };
  clang_Type_visitFields(record, collect, &fields);
  return fields;
}

// Adds the offsets of a type's numbers. Returns false unless all are `scalar`.
bool add_numbers(const Type& type, uint64_t offset, Scalar scalar, std::set<uint64_t>& offsets) {
  if (type.kind == Type::Kind::kStruct) {
    return std::ranges::all_of(type.fields, [&](const Field& field) {
      return add_numbers(*field.type, offset + field.offset, scalar, offsets);
    });
  }
  for (uint64_t i = 0; i < type.count; ++i) {
    if (type.element ? !add_numbers(*type.element, offset + i * type.element->size, scalar, offsets)
                     : type.scalar != scalar)
      return false;
    if (!type.element) offsets.insert(offset + i * size_of(scalar));
  }
  return true;
}

// A union of one floating-point type holds such numbers however it is read. Keeps those of its members that
// name each number once, or else makes it a list. Returns false for any other union.
bool keep_one_reading(Type& record) {
  constexpr uint64_t kLargest = 1 << 16;
  const Scalar scalar = holds(record, Scalar::kF64)   ? Scalar::kF64
                        : holds(record, Scalar::kF16) ? Scalar::kF16
                                                      : Scalar::kF32;
  std::set<uint64_t> all;
  if (record.size > kLargest || !add_numbers(record, 0, scalar, all) || all.empty()) return false;
  uint64_t end = 0;
  std::erase_if(record.fields, [&](const Field& field) {
    const bool overlaps = field.offset < end;
    if (!overlaps) end = field.offset + field.type->size;
    return overlaps;
  });
  std::set<uint64_t> named;
  add_numbers(record, 0, scalar, named);
  if (named != all)
    record.fields = {{"numbers", 0, array_type(vector_type(scalar), *all.rbegin() / size_of(scalar) + 1)}};
  return true;
}

}  // namespace

std::string plain_name(CXType type) {
  static constexpr std::string_view kQualifiers[] = {
      "__global", "__local",  "__constant",  "__private",    "__generic",    "const",
      "volatile", "restrict", "__read_only", "__write_only", "__read_write", "__restrict"};
  std::string spaced;
  for (const char letter : string_of(clang_getTypeSpelling(type))) {
    const bool apart = letter == '*' || letter == '[' || letter == ')';
    spaced += apart ? std::string{' ', letter, ' '} : std::string{letter};
  }
  std::string name;
  for (const std::string& word : split(spaced, ' ')) {
    if (std::ranges::count(kQualifiers, word) > 0) continue;
    const bool joins = name.empty() || name.back() == '[' || word == "*" || word == "[" || word == ")";
    name += (joins ? "" : " ") + word;
  }
  return name;
}

TypeReader::TypeReader(const TranslationUnit& unit) {
  for (const CompileError& error : unit.errors()) {
    if (error.place.file == unit.source()) error_offsets_.insert(error.place.offset);
  }
}

bool TypeReader::has_error(CXCursor declaration) const {
  if (clang_isInvalidDeclaration(declaration) != 0) return true;
  const CXSourceRange extent = clang_getCursorExtent(declaration);
  const Place begin = place_of(clang_getRangeStart(extent));
  if (string_of(clang_getFileName(begin.file)) != kSourcePath) return false;
  // The token after a declaration counts too: an unknown attribute macro ends it early.
  const auto first = error_offsets_.lower_bound(begin.offset);
  return first != error_offsets_.end() && *first <= place_of(clang_getRangeEnd(extent)).offset + 1;
}

bool TypeReader::is_sound(CXCursor declaration) {
  if (has_error(declaration)) return false;
  return std::ranges::all_of(children_of(declaration), [&](const CXCursor& child) {
    const CXCursor named = clang_getCursorReferenced(child);
    if (clang_getCursorKind(child) != CXCursor_TypeRef) return true;
    return clang_getCursorKind(named) != CXCursor_TypedefDecl || is_sound(named);
  });
}

TypeRef TypeReader::read(CXType type) {
  const CXType canonical = clang_getCanonicalType(type);
  if (const auto found = known_.find(canonical.data[0]); found != known_.end()) return found->second;
  if (canonical.kind == CXType_Invalid || depth_ >= kMaxTypeDepth) return nullptr;
  const long long size = clang_Type_getSizeOf(canonical);
  if (size <= 0) return nullptr;
  ++depth_;
  TypeRef result = read_canonical(canonical);
  --depth_;
  if (result && result->size != static_cast<uint64_t>(size))
    result = opaque_type(plain_name(canonical), size);
  return known_[canonical.data[0]] = result;
}

TypeRef TypeReader::read_canonical(CXType type) {
  if (const auto scalar = scalar_of(type)) return vector_type(*scalar);
  switch (type.kind) {
    case CXType_Vector:
    case CXType_ExtVector: {
      const auto lane = scalar_of(clang_getCanonicalType(clang_getElementType(type)));
      return lane ? vector_type(*lane, clang_getNumElements(type)) : nullptr;
    }
    case CXType_ConstantArray: {
      const TypeRef element = read(clang_getElementType(type));
      return element ? array_type(element, clang_getNumElements(type)) : nullptr;
    }
    case CXType_Enum:
      return read(clang_getEnumDeclIntegerType(clang_getTypeDeclaration(type)));
    case CXType_Atomic:
      return read(clang_Type_getValueType(type));
    case CXType_Record:
      return read_record(type);
    default:
      return nullptr;
  }
}

TypeRef TypeReader::read_record(CXType type) {
  const CXCursor declaration = clang_getTypeDeclaration(type);
  if (has_error(declaration)) return nullptr;
  Type record{
      .kind = Type::Kind::kStruct, .name = plain_name(type), .size = uint64_t(clang_Type_getSizeOf(type))};
  bool readable =
      std::ranges::count(children_of(declaration), CXCursor_CXXBaseSpecifier, &CXCursor::kind) == 0;
  for (const CXCursor& field : fields_of(type)) {
    const TypeRef member = is_sound(field) ? read(clang_getCursorType(field)) : nullptr;
    const long long bits = clang_Cursor_getOffsetOfField(field);
    if (!member || bits < 0) return nullptr;
    if (clang_Cursor_isBitField(field) != 0) readable = false;
    // Later versions of Clang describe a member that has no name.
    const bool is_anonymous =
        clang_Cursor_isAnonymousRecordDecl(clang_getTypeDeclaration(clang_getCursorType(field))) != 0;
    const std::string name = is_anonymous ? "" : string_of(clang_getCursorSpelling(field));
    if (!name.empty() || member->kind != Type::Kind::kStruct) {
      record.fields.push_back({name.empty() ? "(anonymous)" : name, uint64_t(bits / 8), member});
      continue;
    }
    for (const Field& inner : member->fields) {
      record.fields.push_back({inner.name, bits / 8 + inner.offset, inner.type});
    }
  }
  if (clang_getCursorKind(declaration) == CXCursor_UnionDecl) readable = readable && keep_one_reading(record);
  return readable ? std::make_shared<Type>(std::move(record)) : opaque_type(record.name, record.size);
}

}  // namespace clc::frontend
