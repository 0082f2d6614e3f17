#pragma once

#include <span>

#include "probe/site.hpp"
#include "results/finding.hpp"

namespace clc::replay {

// `files` name each unit, for a site that has no file of its own.
inline results::SourceLine line_of(const probe::Site& site, std::span<const results::SourceLine> files) {
  results::SourceLine place = site.file.empty() ? files[site.unit] : results::SourceLine{site.file};
  place.line = site.line;
  place.text = site.source;
  return place;
}

}  // namespace clc::replay
