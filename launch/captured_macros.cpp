#include "launch/captured_macros.hpp"

#include "frontend/text/options.hpp"
#include "launch/capture_types.hpp"
#include "launch/change/added_macros.hpp"
#include "launch/change/build_options.hpp"

namespace clc {

std::set<std::string> unread_macros(const format::Capture& capture, const format::Program& program,
                                    const SourceEdit* edit, const std::string& added) {
  std::set<std::string> unread = frontend::macros_defined_by(added);
  if (unread.empty()) return unread;
  const format::Program& portable = program.portable();
  for (const format::Program* input : portable.inputs) {
    keep_common(unread, unread_macros(capture, *input, nullptr, added));
    if (edit != nullptr) keep_common(unread, unread_macros(capture, *input, edit, added));
  }
  const bool is_source = portable.build.origin == format::Origin::Source;
  if (!portable.inputs.empty() || (edit != nullptr ? !module_in(*edit).empty() : !is_source)) return unread;

  const std::string own = frontend::in_common_spelling(portable.build.options, quirks_of(portable));
  const frontend::Macros& device = portable.device->macros;
  SourceTree tree = is_source ? capture.source_tree(portable) : SourceTree();
  if (edit != nullptr) {
    tree = tree_of_edit(*edit, tree, with_added_options(own, added), device);
  } else {
    add_found_headers(tree, portable.build.header_problem, with_added_options(own, added), device);
  }
  return unread_macros(std::move(tree), own, added, device);
}

}  // namespace clc
