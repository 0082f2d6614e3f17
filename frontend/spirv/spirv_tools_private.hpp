#pragma once

#include <memory>
#include <spirv-tools/libspirv.hpp>
#include <string>

// SPIRV-Tools installs its diff library without the headers, so this declares what is called. A version that
// changes these functions fails to link. A symbol does not show the layout of Options, so a test tries each
// field.
namespace spvtools {
namespace opt {
class IRContext {};
}  // namespace opt

namespace diff {
struct Options {
  bool ignore_set_binding = false;
  bool ignore_location = false;
  bool indent = false;
  bool no_header = false;
  bool color_output = false;
  bool dump_id_map = false;
  // Fills the two registers that carry it, so that fields which a later version appends are off.
  bool appended[10] = {};
};
spv_result_t Diff(opt::IRContext* from, opt::IRContext* to, std::ostream& out, Options options);
}  // namespace diff

std::unique_ptr<opt::IRContext> BuildModule(spv_target_env, MessageConsumer, const uint32_t*, size_t);
}  // namespace spvtools

namespace clc::frontend::spirv {

std::string marked_diff(std::string_view a, std::string_view b, spvtools::diff::Options options);

}  // namespace clc::frontend::spirv
