#include "frontend/frontend.hpp"

#include <cctype>

#include "common/base/error.hpp"
#include "common/base/text.hpp"
#include "frontend/helper_process.hpp"
#include "frontend/text/directives.hpp"
#include "frontend/text/messages.hpp"
#include "frontend/text/options.hpp"

namespace clc::frontend {

SourceTree resolve_includes(std::string source, const std::string& options, const Macros& macros,
                            std::span<const SourceFile> embedded, std::string* problem) {
  Reply reply = ask_helper(
      {Question::kIncludes, std::move(source), options, macros, {embedded.begin(), embedded.end()}});
  if (problem != nullptr) *problem = reply.missing_header;
  return std::move(reply.tree);
}

ProgramTypes types_of_tree(const SourceTree& tree, const std::string& options, const Macros& macros) {
  return ask_helper(types_request(tree, options, macros)).types;
}

std::string active_text(std::string source, const std::string& options, const Macros& macros) {
  return ask_helper({Question::kActiveText, std::move(source), options, macros}).tree.at(0).text;
}

bool compiles(std::string source, const std::string& options, const Macros& macros) try {
  ask_helper({Question::kErrors, std::move(source), options, macros});
  return true;
} catch (const Error&) {
  return false;
}

bool is_spirv_assembly(std::string_view text) {
  text = trim(text);
  while (text.starts_with(';')) text = trim(text.substr(std::min(text.find('\n'), text.size())));
  return text.starts_with("OpCapability");
}

ProgramTypes types_of_spirv(std::string_view module) {
  return ask_helper({Question::kSpirvTypes, std::string(module)}).types;
}

std::string disassemble_spirv(std::string_view module) {
  return ask_helper({Question::kSpirvText, std::string(module)}).tree.at(0).text;
}

std::string assemble_spirv(std::string_view text) {
  return ask_helper({Question::kSpirvModule, std::string(text)}).tree.at(0).text;
}

// This only spares most programs the helper, which decides what is a directive.
bool may_include(std::string_view source, std::string_view options) {
  if (has_option(options, "-include") || options.find(kHasInclude) != std::string_view::npos) return true;
  const std::string text = without_splices(source);
  if (text.find(kHasInclude) != std::string::npos) return true;
  for (const std::string_view word : {"include", "import", "embed"}) {
    for (size_t at = 0; (at = text.find(word, at)) != std::string::npos; ++at) {
      std::string_view before = std::string_view(text).substr(0, at);
      while (!before.empty() && std::isgraph(static_cast<unsigned char>(before.back())) == 0 &&
             before.back() != '\n')
        before.remove_suffix(1);
      if (before.ends_with('#') || before.ends_with("%:") || before.ends_with("?\?=") ||
          before.ends_with("*/"))
        return true;
    }
  }
  return false;
}

}  // namespace clc::frontend
