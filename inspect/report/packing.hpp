#pragma once

#include <algorithm>

#include "common/base/json.hpp"
#include "inspect/model/selection.hpp"

// How the report keeps its size. page/unpack.js reads what these write.
namespace clc::inspect {

// Room in the file, which parts take while it lasts.
class Budget {
 public:
  explicit Budget(size_t bytes) : left_(bytes) {}

  static size_t size_of(const Json& part) {
    const std::string text = json_text(part, -1);
    return text.size() + 5 * std::ranges::count(text, '<');  // which the page holds as \u003c
  }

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

// The printable characters that need no escape in the page.
constexpr std::string_view kPackedDigits =
    " !#$%&'()*+,-./0123456789:;=>?@ABCDEFGHIJKLMNOPQRSTUVWXYZ[]^_`abcdefghijklmnopqrstuvwxyz{|}~";

// In base 46, lowest digit first. The upper half of the digits says that another follows.
inline void pack(std::string& text, uint64_t number) {
  constexpr uint64_t kBase = kPackedDigits.size() / 2;
  for (; number >= kBase; number /= kBase) text += kPackedDigits[kBase + number % kBase];
  text += kPackedDigits[number];
}

// Twice the step, less one if it goes back.
inline void pack_step(std::string& text, uint64_t from, uint64_t to) {
  pack(text, to >= from ? 2 * (to - from) : 2 * (from - to) - 1);
}

// How the page names a launch.
inline Json place_json(format::LaunchRef launch) {
  return {{"process", launch.process->number}, {"launch", launch.launch->number}};
}

}  // namespace clc::inspect
