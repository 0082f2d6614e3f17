#include "probe/rewriter/parsing.hpp"

#include <clang/AST/ASTConsumer.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Lex/Lexer.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Tooling/Tooling.h>
#include <llvm/Support/VirtualFileSystem.h>

#include "common/base/error.hpp"
#include "common/base/one_of.hpp"
#include "common/base/text.hpp"
#include "embedded/opencl_functions_header.hpp"
#include "embedded/opencl_types_header.hpp"
#include "frontend/text/clang_arguments.hpp"
#include "frontend/text/options.hpp"

namespace clc::probe {
namespace {

constexpr const char* kFunctionsHeaderPath = "/.clcapture/opencl-c.h";
constexpr const char* kHeadersFolder = "/.clcapture/headers";

// Fills a unit's tokens and errors, as the parser takes them.
class Recorder : public clang::PPCallbacks, public clang::DiagnosticConsumer {
 public:
  Recorder(Unit& unit, clang::Preprocessor& preprocessor) : unit_(unit), preprocessor_(preprocessor) {}

  void take(const clang::Token& token) {
    if (token.isAnnotation() || token.is(clang::tok::eof) ||
        is_clangs(sources_.getExpansionLoc(token.getLocation())))
      return;
    unit_.tokens.add({token.getKind(), spelling_of(token)}, token.getLocation());
  }

  // Hints such as `unroll` are left out: they change no result, and would multiply the probes.
  void PragmaDirective(clang::SourceLocation location, clang::PragmaIntroducerKind /*introducer*/) override {
    if (is_clangs(sources_.getExpansionLoc(location))) return;
    const char* const rest = static_cast<clang::Lexer*>(preprocessor_.getCurrentLexer())->getBufferLocation();
    const std::string_view line = rest;
    clang::Lexer lexer({}, preprocessor_.getLangOpts(), rest, rest, rest + line.size());
    lexer.setParsingPreprocessorDirective(true);
    std::vector<std::string> words;
    for (clang::Token word; lexer.LexFromRawLexer(word), !word.isOneOf(clang::tok::eod, clang::tok::eof);)
      words.emplace_back(lexer.getBufferLocation() - word.getLength(), word.getLength());
    if (!words.empty() && is_one_of<std::string_view>(words[0], {"OPENCL", "STDC", "pack"}))
      unit_.tokens.add({clang::tok::hash, "\n#pragma " + join(words, " ") + "\n"}, {});
  }

  void HandleDiagnostic(clang::DiagnosticsEngine::Level level, const clang::Diagnostic& diagnostic) override {
    if (level < clang::DiagnosticsEngine::Error) return;
    llvm::SmallString<128> text;
    diagnostic.FormatDiagnostic(text);
    const bool is_placed = diagnostic.getLocation().isValid();
    unit_.errors.push_back(
        {unit_.tokens.find(diagnostic.getLocation()),
         fmt::format("line {}: {}", is_placed ? sources_.getPresumedLineNumber(diagnostic.getLocation()) : 0,
                     std::string(text))});
  }

 private:
  bool is_clangs(clang::SourceLocation location) {
    const auto [known, is_new] = clangs_files_.try_emplace(sources_.getFileID(location));
    if (is_new) {
      const llvm::StringRef name = sources_.getBufferName(location);
      known->second = name == frontend::kBaseHeaderPath || name == kFunctionsHeaderPath;
    }
    return known->second;
  }

  // The name of the outermost of clang's own macros whose body has the token.
  clang::SourceLocation builtin_macro_of(clang::SourceLocation location) {
    clang::SourceLocation name;
    while (location.isMacroID()) {
      if (sources_.isMacroArgExpansion(location)) {
        location = sources_.getImmediateSpellingLoc(location);
      } else if (is_clangs(sources_.getSpellingLoc(location))) {
        name = location = sources_.getImmediateExpansionRange(location).getBegin();
      } else {
        break;
      }
    }
    return name;
  }

  std::string spelling_of(const clang::Token& token) {
    const clang::SourceLocation macro = builtin_macro_of(token.getLocation());
    const bool is_first = std::exchange(last_macro_, macro) != macro;
    if (macro.isInvalid()) return preprocessor_.getSpelling(token);
    llvm::SmallString<32> buffer;
    std::string name(preprocessor_.getSpelling(sources_.getSpellingLoc(macro), buffer));
    // as_float(x) stands for __builtin_astype((x), float).
    if (name.starts_with("as_")) {
      if (token.is(clang::tok::kw___builtin_astype)) return name;
      return token.isOneOf(clang::tok::l_paren, clang::tok::r_paren) ? preprocessor_.getSpelling(token) : "";
    }
    const clang::MacroInfo* const definition =
        preprocessor_.getMacroInfo(preprocessor_.getIdentifierInfo(name));
    if (definition == nullptr || definition->isFunctionLike()) return preprocessor_.getSpelling(token);
    return is_first ? name : "";
  }

  Unit& unit_;
  clang::Preprocessor& preprocessor_;
  const clang::SourceManager& sources_ = preprocessor_.getSourceManager();
  std::map<clang::FileID, bool> clangs_files_;
  clang::SourceLocation last_macro_;
};

class Parse : public clang::ASTFrontendAction {
 public:
  Parse(Unit& unit, std::function<void()> then) : unit_(unit), then_(std::move(then)) {}

 private:
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& compiler,
                                                        llvm::StringRef) override {
    clang::Preprocessor& preprocessor = compiler.getPreprocessor();
    auto recorder = std::make_unique<Recorder>(unit_, preprocessor);
    preprocessor.setTokenWatcher([taker = recorder.get()](const clang::Token& token) { taker->take(token); });
    compiler.getDiagnostics().setClient(recorder.get(), false);
    preprocessor.addPPCallbacks(std::move(recorder));
    return std::make_unique<clang::ASTConsumer>();
  }

  void EndSourceFileAction() override {
    unit_.context = &getCompilerInstance().getASTContext();
    then_();
    getCompilerInstance().getDiagnostics().setClient(new clang::IgnoringDiagConsumer());
  }

  Unit& unit_;
  std::function<void()> then_;
};

std::vector<std::string> arguments_for(const UnitSource& source, bool declares_vendor_functions) {
  if (frontend::language_in(source.options).starts_with("clc++")) fail("it is C++ for OpenCL");
  std::vector<std::string> arguments = frontend::clang_arguments(source.options, source.macros);
  const auto add_for_compiler = [&](const char* option) {
    arguments.insert(arguments.end(), {"-Xclang", option});
  };
  const auto has = [&](const char* macro) {
    return std::ranges::count(source.macros, macro + std::string("=1")) > 0;
  };
  // What a pointer or a literal is depends on these.
  if (!has("__opencl_c_generic_address_space"))
    add_for_compiler(
        "-cl-ext=-__opencl_c_generic_address_space,-__opencl_c_pipes,-__opencl_c_device_enqueue");
  if (!has("cl_khr_fp64")) add_for_compiler("-cl-ext=-cl_khr_fp64,-__opencl_c_fp64");
  if (frontend::has_option(source.options, "-cl-single-precision-constant"))
    arguments.emplace_back("-cl-single-precision-constant");
  if (declares_vendor_functions) arguments.insert(arguments.end(), {"-include", kFunctionsHeaderPath});
  arguments.insert(arguments.end(), {"-I", kHeadersFolder, "-fbracket-depth=2048"});
  return arguments;
}

// Each unit is parsed within the one before, since a tree lives only as long as its action.
void parse_from(std::span<const UnitSource> sources, std::deque<Unit>& units, bool declares_vendor_functions,
                const std::function<void()>& use) {
  if (sources.empty()) return use();
  const UnitSource& source = sources.front();
  const auto files = llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
  const auto add_file = [&](const std::string& path, std::string_view text) {
    files->addFile(path, 0, llvm::MemoryBuffer::getMemBufferCopy(text, path));
  };
  add_file(kSourcePath, source.text);
  add_file(frontend::kBaseHeaderPath, embedded::opencl_types_header);
  add_file(kFunctionsHeaderPath, embedded::opencl_functions_header);
  for (const auto& [name, text] : source.headers) add_file(fmt::format("{}/{}", kHeadersFolder, name), text);

  // No exception may pass through clang.
  std::exception_ptr failure = std::make_exception_ptr(Error("clang cannot parse it with these options"));
  const auto parse_rest = [&] {
    try {
      parse_from(sources.subspan(1), units, declares_vendor_functions, use);
      failure = nullptr;
    } catch (...) {
      failure = std::current_exception();
    }
  };
  Unit& unit = units.emplace_back();
  unit.number = units.size() - 1;
  clang::tooling::runToolOnCodeWithArgs(std::make_unique<Parse>(unit, parse_rest), "", files,
                                        arguments_for(source, declares_vendor_functions), kSourcePath);
  if (failure) std::rethrow_exception(failure);
}

}  // namespace

void with_program(const std::vector<UnitSource>& sources, const std::string& kernel,
                  const std::function<void(Program&)>& use) {
  // Vendors' functions are only in a large header, whose names may also clash with the program's own.
  std::string first_error;
  for (const bool declares_vendor_functions : {false, true}) {
    std::deque<Unit> units;
    bool is_used = false;
    parse_from(sources, units, declares_vendor_functions, [&] {
      Program program(units, kernel);
      is_used = program.first_error().empty();
      if (is_used) use(program);
      if (first_error.empty()) first_error = program.first_error();
    });
    if (is_used) return;
  }
  fail("clang cannot read it: {}", first_error);
}

}  // namespace clc::probe
