#include "common/base/text.hpp"

#include <gtest/gtest.h>

#include "common/base/json.hpp"

namespace clc {
namespace {

TEST(Printable, EscapesC1ControlsAndKeepsOtherLetters) {
  EXPECT_EQ(printable("a\xc2\x9bJ \x9bJ \x1b"), "a\\x9bJ \\x9bJ \\x1b");
  const std::string letters = "\xc3\x9f \xc2\xb5 \xe2\x80\x9c \xf0\x9f\x99\x82 caf\xe9";
  EXPECT_EQ(printable(letters), letters);
  EXPECT_EQ(printable("\xe2\x9b"), "\xe2\\x9b");
}

TEST(JsonText, EscapesC1ControlsAndKeepsTheirMeaning) {
  const Json text = "\xc2\x9b\xc2\xb5";
  EXPECT_EQ(json_text(text), "\"\\u009b\xc2\xb5\"");
  EXPECT_EQ(Json::parse(json_text(text)), text);
}

}  // namespace
}  // namespace clc
