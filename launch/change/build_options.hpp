#pragma once

#include <string>
#include <vector>

#include "common/base/source_tree.hpp"
#include "common/opencl/quirks.hpp"

namespace clc {

struct BuildOptions {
  std::string text;
  std::vector<std::string> dropped;  // the vendor's own
};

// The options to replay a build with. Include paths go, since the headers are in the capture; so do
// definitions that `appended` repeats, and for `another_vendor`, what OpenCL does not specify. `driver` is
// the one that `captured` was written for.
BuildOptions replay_options(std::string_view captured, std::string_view appended, bool another_vendor,
                            const Quirks& driver = {});

// Disables the file's own #define of each macro that `options` defines, which would otherwise win.
void yield_to_options(SourceFile& file, std::string_view options);

// Whether `text` holds `name` as a whole identifier.
bool mentions(std::string_view text, std::string_view name);

}  // namespace clc
