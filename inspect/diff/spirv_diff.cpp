#include <cstring>
#include <sstream>

#include "common/base/error.hpp"
#include "inspect/diff/spirv_tools_private.hpp"
#include "inspect/diff/text_diff.hpp"

namespace clc::inspect {
namespace {

// The class's size is not known here, so a plain delete would state a wrong one.
struct ModuleDeleter {
  void operator()(spvtools::opt::IRContext* module) const {
    module->~IRContext();
    ::operator delete(module);
  }
};

std::unique_ptr<spvtools::opt::IRContext, ModuleDeleter> load_spirv(std::string_view bytes) {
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
  return {module.release(), {}};
}

}  // namespace

std::string marked_spirv(std::string_view a, std::string_view b, spvtools::diff::Options options) {
  std::ostringstream marked;
  if (spvtools::diff::Diff(load_spirv(a).get(), load_spirv(b).get(), marked, options) != SPV_SUCCESS) {
    fail("SPIRV-Tools cannot compare the modules");
  }
  return marked.str();
}

std::string spirv_diff(std::string_view a, std::string_view b) {
  return hunks_of(marked_spirv(a, b, {.no_header = true}));
}

}  // namespace clc::inspect
