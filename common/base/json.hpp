#pragma once

#include <nlohmann/json.hpp>
#include <optional>

#include "common/base/fmt.hpp"

// Null stands for none.
template <typename T>
struct nlohmann::adl_serializer<std::optional<T>> {
  template <typename Document>
  static void to_json(Document& json, const std::optional<T>& value) {
    json = value ? Document(*value) : Document();
  }
  template <typename Document>
  static void from_json(const Document& json, std::optional<T>& value) {
    value = json.is_null() ? std::nullopt : std::optional(json.template get<T>());
  }
};

namespace clc {

using Json = nlohmann::ordered_json;

// Applications' text need not be UTF-8; what is not becomes U+FFFD.
inline std::string json_text(const Json& document, int indent = 2) {
  std::string text = document.dump(indent, ' ', false, Json::error_handler_t::replace);
  // JSON allows the C1 controls as they are, and a terminal would obey them.
  for (size_t at = 0; (at = text.find('\xc2', at)) != std::string::npos; ++at) {
    if (const auto code = static_cast<unsigned char>(text[at + 1]); code < 0xa0)
      text.replace(at, 2, fmt::format("\\u{:04x}", code));
  }
  return text;
}

}  // namespace clc
