#pragma once

#include <spirv-tools/libspirv.h>

#include "common/base/bytes.hpp"
#include "common/base/error.hpp"
#include "common/base/text.hpp"
#include "frontend/frontend.hpp"

namespace clc::frontend::spirv {

// Calls a SPIRV-Tools function on a module, and turns its diagnostic into an Error.
template <typename Call>
void with_spirv_tools(std::string_view module, Call call) {
  if (!is_spirv(module) || module.size() % 4 != 0) fail("the program is not a SPIR-V module");
  std::vector<uint32_t> words(module.size() / 4);
  std::memcpy(words.data(), module.data(), module.size());
  const std::unique_ptr<spv_context_t, decltype(&spvContextDestroy)> context(
      spvContextCreate(SPV_ENV_UNIVERSAL_1_6), spvContextDestroy);
  spv_diagnostic diagnostic = nullptr;
  const spv_result_t result = call(context.get(), words, &diagnostic);
  const std::string cause = diagnostic != nullptr ? printable(diagnostic->error) : "it is malformed";
  spvDiagnosticDestroy(diagnostic);
  if (result != SPV_SUCCESS) fail("cannot read the SPIR-V module: {}", cause);
}

}  // namespace clc::frontend::spirv
