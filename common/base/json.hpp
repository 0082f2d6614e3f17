#pragma once

#include <nlohmann/json.hpp>

namespace clc {

using Json = nlohmann::ordered_json;

// Applications' text need not be UTF-8; what is not becomes U+FFFD.
inline std::string json_text(const Json& document, int indent = 2) {
  return document.dump(indent, ' ', false, Json::error_handler_t::replace);
}

}  // namespace clc
