#pragma once

#include "common/base/json.hpp"
#include "inspect/model/selection.hpp"

// How the report keeps its size.
namespace clc::inspect {

// Deflated and in base 64, as page/unpack.js reads it.
std::string packed(std::string_view text);

// What a part takes in the file; but what deflates very well must still fit a browser's memory.
inline size_t packed_size(const Json& part) {
  const std::string text = json_text(part, -1);
  return std::max(packed(text).size(), text.size() / 8);
}

// Room for JSON before it is packed, which parts take while it lasts.
class Budget {
 public:
  explicit Budget(size_t bytes) : left_(bytes) {}

  static size_t size_of(const Json& part) { return json_text(part, -1).size(); }

  bool take(size_t bytes) {
    if (bytes > left_) return false;
    left_ -= bytes;
    return true;
  }
  bool take(const Json& part) { return take(size_of(part)); }
  size_t left() const { return left_; }

 private:
  size_t left_;
};

// How the page names a launch.
inline Json place_json(format::LaunchRef launch) {
  return {{"process", launch.process->number}, {"launch", launch.launch->number}};
}

}  // namespace clc::inspect
