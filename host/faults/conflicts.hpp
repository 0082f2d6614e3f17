#pragma once

#include "host/model/uses.hpp"

namespace clc::host {

// One side of a conflict.
struct Party {
  CallNumber call = 0;
  const format::Launch* launch = nullptr;
  int argument = -1;
  bool writes = false;
  bool is_certain = false;
};

struct Conflict {
  enum class Kind : uint8_t {
    kUnordered,
    kMapped,      // `other` is the map
    kFreed,       // `other` is the free
    kUndeclared,  // there is no other
  };

  Kind kind = Kind::kUnordered;
  Party own;
  Party other;
  Stretch bytes;
  bool is_certain = false;
};

// The search would take far more work than there are commands.
class TooTangled : public Error {
 public:
  using Error::Error;
};

// Tells of each, in the given allocations. Throws TooTangled.
void find_conflicts(Subject& subject, const Allocations& wanted, const Footprints& footprints,
                    const std::function<void(const Conflict&)>& tell);

// In words. `has_probed` says whether launches without a footprint had their chance of one.
Finding finding_of(Subject& subject, const Conflict& conflict, bool has_probed);

}  // namespace clc::host
