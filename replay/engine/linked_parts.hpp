#pragma once

#include "frontend/text/listing.hpp"
#include "launch/capture_types.hpp"
#include "launch/change/source_edit.hpp"

namespace clc::replay {

// For each part of a linked program, what replaces it: its own share of a listing of all parts, or else the
// whole edit, where the part has the kernel.
inline std::vector<std::optional<SourceEdit>> edits_of_parts(CaptureTypes& types,
                                                             const format::Program& program,
                                                             const SourceEdit* edit,
                                                             const std::string& kernel) {
  std::vector<std::optional<SourceEdit>> edits(program.inputs.size());
  if (edit == nullptr) return edits;
  const auto listed = frontend::parts_of_listing(edit->text);
  for (size_t index = 0; index < edits.size(); ++index) {
    const format::Program& part = program.inputs[index]->portable();
    if (const auto text = listed.find(part.id()); text != listed.end()) {
      edits[index] = {edit->path, text->second};
    } else if (!listed.empty() ? !part.inputs.empty()
                               : edits.size() == 1 || types.of(part).kernels.contains(kernel)) {
      edits[index] = *edit;
    }
  }
  return edits;
}

}  // namespace clc::replay
