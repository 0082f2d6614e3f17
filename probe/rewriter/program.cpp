#include "probe/rewriter/program.hpp"

#include <clang/AST/Attr.h>
#include <clang/AST/TypeLoc.h>
#include <clang/Basic/SourceManager.h>

#include "common/base/error.hpp"
#include "common/base/one_of.hpp"
#include "common/base/text.hpp"

namespace clc::probe {
namespace {

using clang::FunctionDecl;
using llvm::dyn_cast;
using llvm::isa;

// Clang's range may lack the attributes that stand in front.
Span whole_span(const Unit& unit, const FunctionDecl& function) {
  using namespace clang::tok;
  Span span = unit.tokens.span_of(function.getSourceRange());
  while (span.begin > 0 && !is_one_of(unit.tokens[span.begin - 1].kind, {semi, r_brace, hash})) --span.begin;
  return span;
}

std::vector<const FunctionDecl*> functions_written_in(const Unit& unit) {
  std::vector<const FunctionDecl*> functions;
  for (const clang::Decl* declaration : unit.context->getTranslationUnitDecl()->decls()) {
    const auto* const function = dyn_cast<FunctionDecl>(declaration);
    if (function != nullptr && !function->isImplicit() && unit.tokens.find(function->getLocation()))
      functions.push_back(function);
  }
  return functions;
}

// A probe has effects, and only the kernel that is launched stays one.
bool is_dropped(const clang::Attr& attribute) {
  using namespace clang;
  return isa<ConstAttr, PureAttr, NoInlineAttr, GNUInlineAttr, ReqdWorkGroupSizeAttr, WorkGroupSizeHintAttr,
             VecTypeHintAttr, OpenCLIntelReqdSubGroupSizeAttr>(attribute);
}

}  // namespace

void for_each_within(const clang::Stmt* statement, const std::function<void(const clang::Stmt&)>& visit) {
  if (statement == nullptr) return;
  visit(*statement);
  for (const clang::Stmt* child : statement->children()) for_each_within(child, visit);
}

Site Unit::site_at(clang::SourceLocation location) const {
  constexpr size_t kLongestLine = 400;
  const clang::SourceManager& sources = context->getSourceManager();
  location = sources.getFileLoc(location);
  const clang::PresumedLoc place = sources.getPresumedLoc(location);
  const std::string_view text = sources.getBufferData(sources.getFileID(location));
  const size_t offset = sources.getFileOffset(location);
  const size_t begin = offset - (sources.getColumnNumber(sources.getFileID(location), offset) - 1);
  // Generated code may be all one line.
  const size_t shown = offset - begin > kLongestLine / 2 ? offset - kLongestLine / 2 : begin;
  const std::string_view line = text.substr(shown, kLongestLine);
  const std::string file = place.getFilename();
  return {file == kSourcePath ? "" : file, place.getLine(), number,
          std::string(trim(line.substr(0, line.find_first_of("\r\n"))))};
}

Program::Program(std::deque<Unit>& units, const std::string& kernel) : units_(units) {
  const FunctionDecl* entry = nullptr;
  for (const Unit& unit : units) {
    for (const FunctionDecl* function : functions_written_in(unit)) {
      if (!function->doesThisDeclarationHaveABody()) continue;
      definitions_[name_for_linker(unit, *function)] = function;
      if (function->getName() == kernel) entry = function;
    }
    for (const clang::Decl* declaration : unit.context->getTranslationUnitDecl()->decls()) {
      const auto* const variable = dyn_cast<clang::VarDecl>(declaration);
      if (variable == nullptr || variable->isThisDeclarationADefinition() == clang::VarDecl::DeclarationOnly)
        continue;
      variables_[name_for_linker(unit, *variable)] = variable;
      has_global_variables_ |= variable->getType().getAddressSpace() == clang::LangAS::opencl_global;
    }
  }
  if (entry != nullptr) {
    reach(*entry);
    count_copies();
  }
  find_first_error();
  if (entry == nullptr && first_error_.empty()) first_error_ = "it finds no kernel named " + kernel;
}

std::string Program::name_for_linker(const Unit& unit, const clang::NamedDecl& declaration) const {
  std::string name = declaration.getNameAsString();
  const auto* const function = dyn_cast<FunctionDecl>(&declaration);
  if (function != nullptr && function->hasAttr<clang::OverloadableAttr>())
    name += function->getType().getCanonicalType().getAsString();
  const FunctionDecl* const definition = function != nullptr ? function->getDefinition() : nullptr;
  const bool is_internal =
      !declaration.isExternallyVisible() || (definition != nullptr && definition->isInlined() &&
                                             !definition->isInlineDefinitionExternallyVisible());
  return is_internal ? fmt::format("{} {}", unit.number, name) : name;
}

const Unit& Program::unit_of(const clang::Decl& declaration) const {
  return *std::ranges::find(units_, &declaration.getASTContext(), &Unit::context);
}

const Function* Program::find(const FunctionDecl* declaration) const {
  if (declaration == nullptr) return nullptr;
  const auto definition = definitions_.find(name_for_linker(unit_of(*declaration), *declaration));
  const auto index = reached_.find(definition != definitions_.end() ? definition->second : nullptr);
  return index != reached_.end() ? &functions_[index->second] : nullptr;
}

const clang::VarDecl* Program::definition_of(const clang::VarDecl& variable) const {
  if (!variable.isFileVarDecl() && !variable.hasExternalStorage()) return &variable;
  const auto definition = variables_.find(name_for_linker(unit_of(variable), variable));
  return definition != variables_.end() ? definition->second : variable.getCanonicalDecl();
}

void Program::reach(const FunctionDecl& declaration) {
  const auto found = definitions_.find(name_for_linker(unit_of(declaration), declaration));
  if (found == definitions_.end() || !reached_.try_emplace(found->second, functions_.size()).second) return;
  functions_.push_back({units_[unit_of(*found->second).number], *found->second});
  std::vector<size_t> callees;
  for_each_within(found->second->getBody(), [&](const clang::Stmt& each) {
    const auto* const reference = dyn_cast<clang::DeclRefExpr>(&each);
    const auto* const callee = reference != nullptr ? dyn_cast<FunctionDecl>(reference->getDecl()) : nullptr;
    if (callee == nullptr) return;
    reach(*callee);
    if (const Function* const own = find(callee)) callees.push_back(reached_.at(&own->definition));
    calls_sub_group_function_ |= callee->getNameAsString().find("sub_group") != std::string::npos;
  });
  for (const size_t callee : callees) calls_.emplace_back(reached_.at(found->second), callee);
}

void Program::count_copies() {
  constexpr uint64_t kMostCopies = 1'000'000;
  constexpr uint64_t kMostTokensInlined = 8000;
  functions_.front().copies = 1;
  std::for_each(calls_.rbegin(), calls_.rend(), [&](const auto& call) {
    functions_[call.second].copies =
        std::min(functions_[call.second].copies + functions_[call.first].copies, kMostCopies);
  });
  uint64_t tokens = 0;
  for (const Function& each : functions_) {
    const Span body = each.unit.tokens.span_of(each.definition.getBody()->getSourceRange());
    tokens += each.copies * (body.end - body.begin);
  }
  is_small_ = tokens <= kMostTokensInlined;
}

void Program::find_first_error() {
  for (const Unit& unit : units_) {
    for (const Unit::Problem& error : unit.errors) {
      const auto excuses_it = [&](const FunctionDecl* function) {
        if (!error.token || !function->doesThisDeclarationHaveABody() || find(function) != nullptr)
          return false;
        return unit.tokens.find(function->getLocation()) <= error.token &&
               error.token <= unit.tokens.find(function->getEndLoc());
      };
      if (std::ranges::none_of(functions_written_in(unit), excuses_it))
        return void(first_error_ = error.text);
    }
  }
}

std::vector<Splice> Program::head_of(const Unit& unit, const FunctionDecl& declaration,
                                     const ProbedFunction& probed) const {
  using namespace clang::tok;
  const std::string& parameters = probed.parameters;
  const clang::FunctionTypeLoc type = declaration.getFunctionTypeLoc();
  if (!type) fail("{} is declared through a typedef", declaration.getNameAsString());
  const Span list = unit.tokens.span_of(type.getParensRange());
  std::vector<Splice> splices{declaration.param_empty()
                                  ? Splice{{list.begin + 1, list.end - 1}, parameters}
                                  : Splice{{list.end - 1, list.end - 1}, ", " + parameters}};
  const size_t begin = whole_span(unit, declaration).begin;
  splices.push_back({{begin, begin}, probed.attributes});
  if (find(&declaration) == &functions_.front()) return splices;

  // With its probes, an inline function may stay a call, and would then have no definition. PoCL 3 dies of a
  // static one that stays a call.
  const bool is_internal = std::isdigit(name_for_linker(unit, declaration)[0]) != 0;
  if (units_.size() == 1 ? is_small_ : is_internal) splices.push_back({{begin, begin}, "CLC_INLINE"});
  for (size_t at = begin; at < list.begin; ++at) {
    if (is_one_of(unit.tokens[at].kind, {kw_inline, kw_static, kw_extern, kw___kernel}))
      splices.push_back({{at, at + 1}});
  }
  for (const clang::Attr* attribute : declaration.attrs()) {
    if (is_dropped(*attribute) && !attribute->isInherited() && !attribute->isImplicit())
      splices.push_back({unit.tokens.span_of(attribute->getRange())});
  }
  return splices;
}

std::vector<std::string> Program::written(const std::string& prelude,
                                          const std::vector<ProbedFunction>& probed) const {
  std::vector<std::string> texts;
  for (const Unit& unit : units_) {
    std::vector<Splice> splices;
    for (const FunctionDecl* declaration : functions_written_in(unit)) {
      const bool has_body = declaration->doesThisDeclarationHaveABody();
      if (find(declaration) == nullptr) {
        if (has_body) splices.push_back({whole_span(unit, *declaration)});
        continue;
      }
      const ProbedFunction& own = probed.at(reached_.at(&find(declaration)->definition));
      std::ranges::move(head_of(unit, *declaration, own), std::back_inserter(splices));
      if (has_body)
        splices.push_back({unit.tokens.span_of(declaration->getBody()->getSourceRange()), own.body});
    }
    texts.push_back(prelude + unit.tokens.text({0, unit.tokens.size()}, std::move(splices)));
  }
  return texts;
}

}  // namespace clc::probe
