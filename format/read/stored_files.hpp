#pragma once

#include <vector>

#include "common/base/error.hpp"
#include "common/base/text.hpp"
#include "format/schema/layout.hpp"

// Opening the files of a capture, which is not to be trusted.
namespace clc::format {

// What a path is, without following a link. Throws Error if that cannot be found out.
fs::file_status stored_status(const fs::path& path);
// Opens a regular file of a capture for reading. Links are refused, since they could lead out of it.
File open_stored(const fs::path& path);
std::string read_stored(const fs::path& path, uint64_t max_size);

bool is_program_file_name(std::string_view name);
// Sorted, and without drafts or what a file manager or an editor has left there.
std::vector<fs::path> list_programs(const fs::path& capture);
std::vector<fs::path> list_processes(const fs::path& capture);

// A size that a capture states may be more than this machine can hold.
template <typename Bytes>
void reserve_or_fail(Bytes& bytes, uint64_t size, std::string_view what) {
  try {
    bytes.reserve(size);
  } catch (const std::bad_alloc&) {
    fail("there is not enough memory for {}, which takes {}", what, format_bytes(size));
  }
}

}  // namespace clc::format
