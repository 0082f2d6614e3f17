#pragma once

#include <optional>
#include <string>

#include "common/base/selection.hpp"

namespace clc::inspect {

// The user's --kernel, --launches and --process.
struct Filter {
  std::string kernel;
  NumberSet launches;
  std::optional<uint64_t> process;

  bool narrows_launches() const { return !kernel.empty() || !launches.is_everything(); }
};

}  // namespace clc::inspect
