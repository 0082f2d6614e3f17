#pragma once

#include "replay/reduce/specimen.hpp"

namespace clc::replay {

// Makes specimens of other sources for one specimen.
class SourceCandidates {
 public:
  explicit SourceCandidates(Specimen specimen);

  // Less the arguments whose parameters are gone. None if it has other parameters, or an error.
  std::optional<Specimen> with(const std::string& source) const;

  const Specimen whole;
  const std::string& kernel;

 private:
  const frontend::Macros& macros_;
  const bool front_end_compiles_it_;  // which knows no vendor's functions
};

}  // namespace clc::replay
