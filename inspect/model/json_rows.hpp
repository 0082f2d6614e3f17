#pragma once

#include "common/base/json.hpp"

namespace clc::inspect {

// An array that describes the first `top` rows.
template <typename Rows, typename Describe>
Json rows_json(const Rows& rows, size_t top, Describe describe) {
  Json entries = Json::array();
  for (const auto& row : rows) {
    if (entries.size() < top) entries.push_back(describe(row));
  }
  return entries;
}

}  // namespace clc::inspect
