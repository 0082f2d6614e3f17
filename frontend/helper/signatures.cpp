#include "frontend/helper/signatures.hpp"

#include <algorithm>

#include "common/base/error.hpp"
#include "common/base/text.hpp"
#include "frontend/helper/definitions.hpp"
#include "frontend/helper/header_search.hpp"
#include "frontend/helper/lexed_outline.hpp"
#include "frontend/helper/type_reader.hpp"

namespace clc::frontend {
namespace {

// libclang has no query for the kernel attribute, but prints it after the parameters.
bool is_kernel(CXCursor function) {
  if (clang_Cursor_hasAttrs(function) == 0) return false;
  CXPrintingPolicy policy = clang_getCursorPrintingPolicy(function);
  clang_PrintingPolicy_setProperty(policy, CXPrintingPolicy_TerseOutput, 1);
  const std::vector<std::string> words =
      split(string_of(clang_getCursorPrettyPrinted(function, policy)), ' ');
  clang_PrintingPolicy_dispose(policy);
  return std::ranges::count(words, "kernel") + std::ranges::count(words, "__kernel") > 0;
}

Parameter::Kind kind_of_handle(CXTypeKind kind) {
  if (kind >= CXType_OCLImage1dRO && kind <= CXType_OCLImage3dRW) return Parameter::Kind::kImage;
  if (kind == CXType_OCLSampler) return Parameter::Kind::kSampler;
  if (kind == CXType_OCLQueue) return Parameter::Kind::kQueue;
  return kind == CXType_Pipe ? Parameter::Kind::kPipe : Parameter::Kind::kValue;
}

Parameter read_parameter(CXCursor declaration, TypeReader& reader) {
  const CXType declared = clang_getCursorType(declaration);
  Parameter parameter{.name = string_of(clang_getCursorSpelling(declaration)), .type = untyped_bytes()};
  if (!reader.is_sound(declaration)) return parameter;
  parameter.type_name = plain_name(declared);
  CXType type = clang_getCanonicalType(declared);
  parameter.kind = kind_of_handle(type.kind);
  if (type.kind >= CXType_OCLImage1dRO && type.kind <= CXType_OCLImage3dRO)
    parameter.access = Access::kReadOnly;
  if (type.kind >= CXType_OCLImage1dWO && type.kind <= CXType_OCLImage3dWO)
    parameter.access = Access::kWriteOnly;
  const bool is_array = type.kind == CXType_ConstantArray || type.kind == CXType_IncompleteArray;
  if (is_array || type.kind == CXType_Pointer) {
    const CXType qualified = is_array ? type : clang_getPointeeType(type);
    const unsigned space = clang_getAddressSpace(qualified);
    if (space == kConstantSpace || clang_isConstQualifiedType(qualified) != 0)
      parameter.access = Access::kReadOnly;
    type = is_array ? clang_getElementType(type) : clang_getPointeeType(type);
    parameter.kind = space == kLocalSpace      ? Parameter::Kind::kLocal
                     : space == kConstantSpace ? Parameter::Kind::kConstant
                                               : Parameter::Kind::kGlobal;
  }
  if (const TypeRef known = reader.read(type)) parameter.type = known;
  return parameter;
}

void read_kernels(CXCursor scope, TypeReader& reader, std::map<std::string, Signature>& kernels) {
  for (const CXCursor& cursor : children_of(scope)) {
    if (cursor.kind == CXCursor_UnexposedDecl || cursor.kind == CXCursor_LinkageSpec) {
      read_kernels(cursor, reader, kernels);
    }
    if (cursor.kind != CXCursor_FunctionDecl || !is_kernel(cursor)) continue;
    Signature signature;
    for (int index = 0; index < clang_Cursor_getNumArguments(cursor); ++index) {
      signature.parameters.push_back(read_parameter(clang_Cursor_getArgument(cursor, index), reader));
    }
    // A prototype may leave the names out.
    const std::string name = string_of(clang_getCursorSpelling(cursor));
    const bool named = std::ranges::count(signature.parameters, "", &Parameter::name) == 0;
    if (named || !kernels.contains(name)) kernels[name] = std::move(signature);
  }
}

bool keeps_state(CXCursor variable) {
  const CXType type = clang_getCanonicalType(clang_getCursorType(variable));
  const bool lasting = clang_Cursor_getStorageClass(variable) == CX_SC_Static ||
                       clang_getCursorSemanticParent(variable).kind == CXCursor_TranslationUnit;
  return lasting && type.kind != CXType_Invalid && type.kind != CXType_OCLSampler &&
         clang_isConstQualifiedType(type) == 0 && clang_getAddressSpace(type) != kConstantSpace &&
         clang_getAddressSpace(type) != kLocalSpace;
}

// Invalid variables count too: some drivers take them without the -cl-std that allows them.
void find_state_and_enqueues(const TranslationUnit& unit, ProgramTypes& types) {
  const auto visit = [](CXCursor cursor, CXCursor, CXClientData data) {
    auto& found = *static_cast<ProgramTypes*>(data);
    if (cursor.kind == CXCursor_VarDecl && keeps_state(cursor))
      found.program_variables.push_back(string_of(clang_getCursorSpelling(cursor)));
    if (cursor.kind == CXCursor_DeclRefExpr &&
        string_of(clang_getCursorSpelling(cursor)) == "enqueue_kernel") {
      found.enqueues_kernels = true;
    }
    return CXChildVisit_Recurse;
  };
  clang_visitChildren(unit.root(), visit, &types);
  // A call that clang rejects leaves no trace in the tree.
  for (const CompileError& error : unit.errors()) {
    if (error.text.find("enqueue_kernel") != std::string::npos) types.enqueues_kernels = true;
  }
}

// Whether a function's body could enqueue a kernel or hold a static variable. Errs towards yes.
bool bodies_matter(std::string_view source, bool is_version_1) {
  if (source.find("enqueue_kernel") != std::string_view::npos) return true;
  if (!is_version_1) return source.find("static") != std::string_view::npos;
  int64_t braces = 0;
  for (size_t at = 0; at < source.size(); ++at) {
    braces += source[at] == '{' ? 1 : source[at] == '}' ? -1 : 0;
    if (braces > 0 && source.substr(at).starts_with("static ")) return true;
  }
  return false;
}

// A driver built this source, so a failed #include or an #error means that it saw other text than we do.
void check_preprocessing(const TranslationUnit& unit) {
  std::map<CXFile, Outline> outlines;
  for (const CompileError& error : unit.errors()) {
    if (error.place.file == nullptr) continue;
    const auto [outline, is_new] = outlines.try_emplace(error.place.file);
    if (is_new) outline->second = lexed_outline(unit.text_of(error.place.file));
    const Directive* directive = outline->second.at(error.place.offset);
    if (directive == nullptr) continue;
    const std::string operand = printable(directive->operand());
    if (directive->name == "error") fail("the source stops at #error {}", operand);
    if (directive->includes()) fail("the header {} is not in the capture", operand);
  }
}

}  // namespace

ProgramTypes find_types(const Request& request) {
  std::vector<std::string> arguments = device_arguments(request);
  const bool is_version_1 = arguments.back().starts_with("-cl-std=cl1");
  arguments.insert(arguments.end(), {"-I", HeaderSearch::kEmbeddedFolder});
  std::map<std::string, std::string> files = HeaderSearch(request).embedded();
  files[kSourcePath] = request.source;
  const TranslationUnit declarations(arguments, files, CXTranslationUnit_SkipFunctionBodies);
  check_preprocessing(declarations);

  ProgramTypes types;
  TypeReader reader(declarations);
  read_kernels(declarations.root(), reader, types.kernels);
  types.definitions = find_definitions(declarations, types.kernels);
  if (std::ranges::any_of(files,
                          [&](const auto& file) { return bodies_matter(file.second, is_version_1); })) {
    find_state_and_enqueues(TranslationUnit(arguments, files, CXTranslationUnit_None), types);
  } else {
    find_state_and_enqueues(declarations, types);
  }
  return types;
}

}  // namespace clc::frontend
