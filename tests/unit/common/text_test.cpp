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

TEST(DisplayName, ShortensTheNamesOfSyclTypesAndKeepsThemApart) {
  EXPECT_EQ(display_name("vector_add"), "vector_add");
  EXPECT_EQ(display_name("_ZTS4Step"), "Step");
  EXPECT_EQ(display_name("_ZTSZ4mainE5Euler"), "main::Euler");
  const auto stem = [](const std::string& name) { return split(display_name(name), '.').at(0); };
  EXPECT_EQ(stem("_ZTSZ4mainEUlN4sycl3_V12idILi2EEEE_"), "main::lambda");
  EXPECT_EQ(stem("_ZTSZZ4mainENKUlRN4sycl3_V17handlerEE0_clES2_E4Step"), "main::Step");
  EXPECT_EQ(stem("_ZTSN4sycl3_V16detail19__pf_kernel_wrapperIN4heat4StepIfLi16EEEEE"), "heat::Step");
  EXPECT_NE(display_name("_ZTSZ4mainEUlmE_"), display_name("_ZTSZ4mainEUlmE0_"));
  EXPECT_NE(display_name("_ZTS4StepIfE"), display_name("_ZTS4StepIdE"));
  for (const std::string& name :
       {std::string("_ZTS"), std::string("_ZTS99x"), "_ZTS600" + std::string(600, 'a')}) {
    EXPECT_LE(display_name(name).size(), 47U);
    EXPECT_EQ(shell_quote(display_name(name)), display_name(name));
  }
}

TEST(JsonText, EscapesC1ControlsAndKeepsTheirMeaning) {
  const Json text = "\xc2\x9b\xc2\xb5";
  EXPECT_EQ(json_text(text), "\"\\u009b\xc2\xb5\"");
  EXPECT_EQ(Json::parse(json_text(text)), text);
}

}  // namespace
}  // namespace clc
