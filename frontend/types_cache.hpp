#pragma once

#include <optional>

#include "common/base/file.hpp"
#include "common/base/hash.hpp"
#include "frontend/text/messages.hpp"

namespace clc::frontend {

// The place of a request's answer in the user's cache folder. A cache that cannot be read or written, or is
// damaged, only costs time.
class CachedTypes {
 public:
  explicit CachedTypes(const Request& request);

  std::optional<ProgramTypes> load() const;
  void store(const ProgramTypes& types) const;

 private:
  Hash key_;
  std::vector<fs::path> slots_;
};

}  // namespace clc::frontend
