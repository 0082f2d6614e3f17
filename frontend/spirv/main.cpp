#include "frontend/spirv/spirv.hpp"
#include "frontend/spirv/spirv_tools_private.hpp"
#include "frontend/text/serving.hpp"

namespace {

using namespace clc::frontend;

Reply answer(const Request& request) {
  const std::string& given = request.source;
  if (request.question == Question::kSpirvTypes) return {.types = spirv::types_of(given)};
  if (request.question == Question::kSpirvText) return {.tree = {{.text = spirv::disassemble(given)}}};
  if (request.question == Question::kSpirvModule) return {.tree = {{.text = spirv::assemble(given)}}};
  return {.tree = {{.text = spirv::marked_diff(given, request.embedded.at(0).text, {.no_header = true})}}};
}

}  // namespace

int main() { return serve_request("clcapture-spirv reads and writes SPIR-V", answer); }
