#include "frontend/spirv/spirv.hpp"
#include "frontend/text/serving.hpp"

namespace {

using namespace clc::frontend;

Reply answer(const Request& request) {
  const std::string& given = request.source;
  if (request.question == Question::kSpirvTypes) return {.types = spirv::types_of(given)};
  if (request.question == Question::kSpirvText) return {.tree = {{.text = spirv::disassemble(given)}}};
  return {.tree = {{.text = spirv::assemble(given)}}};
}

}  // namespace

int main() { return serve_request("clcapture-spirv reads and writes SPIR-V", answer); }
