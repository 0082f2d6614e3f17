#include <cstring>
#include <sstream>

#include "common/base/error.hpp"
#include "frontend/spirv/spirv_tools_private.hpp"

namespace clc::frontend::spirv {
namespace {

spvtools::opt::IRContext* load_spirv(std::string_view bytes) {
  std::vector<uint32_t> words(bytes.size() / sizeof(uint32_t));
  std::memcpy(words.data(), bytes.data(), words.size() * sizeof(uint32_t));
  std::string complaint;
  const auto listen = [&](spv_message_level_t, const char*, const spv_position_t&, const char* message) {
    complaint = message;
  };
  // The diff trusts its input.
  spvtools::SpirvTools tools(SPV_ENV_UNIVERSAL_1_6);
  tools.SetMessageConsumer(listen);
  if (!tools.Validate(words)) fail("invalid SPIR-V: {}", complaint);
  const auto ignore = [](spv_message_level_t, const char*, const spv_position_t&, const char*) {};
  auto module = spvtools::BuildModule(SPV_ENV_UNIVERSAL_1_6, ignore, words.data(), words.size());
  if (!module) fail("SPIRV-Tools cannot load the module");
  // Never freed, since a shared SPIRV-Tools hides the destructor. The helper ends after one answer.
  static auto* const loaded = new std::vector<spvtools::opt::IRContext*>;
  return loaded->emplace_back(module.release());
}

}  // namespace

std::string marked_diff(std::string_view a, std::string_view b, spvtools::diff::Options options) {
  std::ostringstream marked;
  if (spvtools::diff::Diff(load_spirv(a), load_spirv(b), marked, options) != SPV_SUCCESS) {
    fail("SPIRV-Tools cannot compare the modules");
  }
  return marked.str();
}

}  // namespace clc::frontend::spirv
