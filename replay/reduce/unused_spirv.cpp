#include <algorithm>
#include <set>
#include <utility>

#include "common/base/one_of.hpp"
#include "common/base/text.hpp"
#include "frontend/frontend.hpp"
#include "replay/reduce/steps.hpp"

namespace clc::replay {
namespace {

// Lines of assembly that stay if the id that they hang on does, or always if there is none.
struct SpirvPiece {
  std::string text;
  std::string subject;
  std::set<std::string> ids;
  bool is_needed = false;
};

std::vector<SpirvPiece> pieces_of_assembly(const std::string& assembly, const std::string& kernel) {
  std::vector<SpirvPiece> pieces;
  bool is_in_function = false;
  for (const std::string& line : split(assembly, '\n')) {
    const std::vector<std::string> words = split(line, ' ');
    const bool has_result = words.size() > 2 && words[1] == "=";
    const std::string_view opcode = words.empty() ? std::string_view() : words[has_result ? 2 : 0];
    if (opcode == "OpEntryPoint" && words.at(3) != '"' + kernel + '"') continue;
    if (!is_in_function) {
      SpirvPiece& piece = pieces.emplace_back();
      const bool describes_operand = opcode.find("Name") != std::string_view::npos ||
                                     opcode.find("Decorate") != std::string_view::npos ||
                                     opcode.starts_with("OpExecutionMode") ||
                                     opcode == "OpTypeForwardPointer";
      // Strings that nothing refers to carry the kernel's parameter types.
      const bool describes_kernel =
          opcode == "OpString" && line.find("." + kernel + ".") != std::string::npos;
      if (has_result ? !describes_kernel : describes_operand) piece.subject = words.at(has_result ? 0 : 1);
    }
    pieces.back().text += line + "\n";
    for (const std::string& word : words) {
      if (word.starts_with('%')) pieces.back().ids.insert(word);
    }
    is_in_function = opcode == "OpFunction" || (is_in_function && opcode != "OpFunctionEnd");
  }
  return pieces;
}

}  // namespace

std::string spirv_for_kernel(const std::string& module, const std::string& kernel) {
  std::vector<SpirvPiece> pieces = pieces_of_assembly(frontend::disassemble_spirv(module), kernel);
  std::set<std::string> used{""};
  for (bool has_grown = true; std::exchange(has_grown, false);) {
    for (SpirvPiece& piece : pieces) {
      if (piece.is_needed || !used.contains(piece.subject)) continue;
      piece.is_needed = has_grown = true;
      used.merge(piece.ids);
    }
  }
  std::string assembly;
  for (const SpirvPiece& piece : pieces) {
    if (piece.is_needed) assembly += piece.text;
  }
  return frontend::assemble_spirv(assembly);
}

}  // namespace clc::replay
