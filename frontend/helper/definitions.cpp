#include "frontend/helper/definitions.hpp"

#include "frontend/text/source_files.hpp"

namespace clc::frontend {
namespace {

struct DefinitionSearch {
  void see(const CXIdxDeclInfo& declaration) {
    const CXIdxEntityInfo& entity = *declaration.entityInfo;
    if (declaration.isDefinition == 0 || entity.kind != CXIdxEntity_Function || entity.name == nullptr ||
        !kernels.contains(entity.name))
      return;
    CXFile file = nullptr;
    unsigned line = 0;
    unsigned last_line = 0;
    clang_getExpansionLocation(clang_getCursorLocation(declaration.cursor), &file, &line, nullptr, nullptr);
    if (file == nullptr) return;
    clang_getExpansionLocation(clang_getLocationForOffset(unit.get(), file, unit.text_of(file).size()),
                               nullptr, &last_line, nullptr, nullptr);
    found.push_back({entity.name, index_of_laid_out(string_of(clang_getFileName(file))), last_line - line});
  }

  const TranslationUnit& unit;
  const std::map<std::string, Signature>& kernels;
  std::vector<Definition> found;
};

}  // namespace

// A cursor cannot tell a prototype from a function whose body was skipped, but the indexer can.
std::vector<Definition> find_definitions(const TranslationUnit& unit,
                                         const std::map<std::string, Signature>& kernels) {
  DefinitionSearch search{unit, kernels};
  IndexerCallbacks callbacks{};
  callbacks.indexDeclaration = [](CXClientData data, const CXIdxDeclInfo* declaration) {
    static_cast<DefinitionSearch*>(data)->see(*declaration);
  };
  CXIndex index = clang_createIndex(0, 0);
  CXIndexAction action = clang_IndexAction_create(index);
  clang_indexTranslationUnit(action, &search, &callbacks, sizeof callbacks, CXIndexOpt_SuppressWarnings,
                             unit.get());
  clang_IndexAction_dispose(action);
  clang_disposeIndex(index);
  return std::move(search.found);
}

}  // namespace clc::frontend
