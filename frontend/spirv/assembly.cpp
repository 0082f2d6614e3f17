#include "frontend/spirv/spirv.hpp"
#include "frontend/spirv/with_spirv_tools.hpp"

namespace clc::frontend::spirv {

std::string disassemble(std::string_view module) {
  spv_text text = nullptr;
  with_spirv_tools(
      module, [&](spv_context context, std::span<const uint32_t> words, spv_diagnostic* problem) {
        const uint32_t options = SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES | SPV_BINARY_TO_TEXT_OPTION_INDENT;
        return spvBinaryToText(context, words.data(), words.size(), options, &text, problem);
      });
  const std::unique_ptr<spv_text_t, decltype(&spvTextDestroy)> owner(text, spvTextDestroy);
  return {text->str, text->length};
}

std::string assemble(std::string_view text) {
  // The module keeps the version that its heading states, since a driver may take no later one.
  constexpr std::string_view kVersion = "; Version: ";
  const size_t stated = text.find(kVersion);
  spv_target_env version = SPV_ENV_UNIVERSAL_1_0;
  if (stated != std::string_view::npos)
    spvParseTargetEnv(("spv" + std::string(text.substr(stated + kVersion.size(), 3))).c_str(), &version);
  const std::unique_ptr<spv_context_t, decltype(&spvContextDestroy)> context(spvContextCreate(version),
                                                                             spvContextDestroy);
  spv_binary binary = nullptr;
  spv_diagnostic diagnostic = nullptr;
  const spv_result_t result = spvTextToBinary(context.get(), text.data(), text.size(), &binary, &diagnostic);
  const std::unique_ptr<spv_binary_t, decltype(&spvBinaryDestroy)> owner(binary, spvBinaryDestroy);
  const std::unique_ptr<spv_diagnostic_t, decltype(&spvDiagnosticDestroy)> problem(diagnostic,
                                                                                   spvDiagnosticDestroy);
  if (result != SPV_SUCCESS) {
    fail("cannot assemble the SPIR-V: {}",
         problem ? fmt::format("line {}: {}", problem->position.line + 1, printable(problem->error))
                 : "it is malformed");
  }
  return std::string(text_of(std::as_bytes(std::span(binary->code, binary->wordCount))));
}

}  // namespace clc::frontend::spirv
