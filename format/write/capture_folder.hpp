#pragma once

#include "common/base/file.hpp"
#include "format/schema/manifest.hpp"

namespace clc::format {

// Makes `folder` a capture unless it is one already, and returns whether this call did.
// Throws if it holds anything else.
bool create_capture(const fs::path& folder, const Manifest& manifest);

// Does nothing where no process has joined.
void record_failure(const fs::path& folder, const Failure& failure);

// Throws if writing to `output` would change the capture in `folder`.
void require_outside(const fs::path& output, const fs::path& folder);

// Throws unless an OutputFolder can be made there, outside the capture in `folder`. For before long work.
void require_new_folder(const fs::path& output, const fs::path& folder);

// Undoes create_capture where no process has joined, so that the folder can be used again.
void withdraw_empty_capture(const fs::path& folder);

}  // namespace clc::format
