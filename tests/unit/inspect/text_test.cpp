#include <gtest/gtest.h>

#include <sstream>

#include "common/base/error.hpp"
#include "frontend/frontend.hpp"
#include "host/timeline/intervals.hpp"
#include "inspect/diff/text_diff.hpp"
#include "inspect/export/exports.hpp"

namespace clc::inspect {
namespace {

TEST(UnifiedDiff, NumbersEachHunk) {
  EXPECT_EQ(unified_diff("a\nb\nc\nd\ne\nf\ng\nh\ni\nj\n", "b\nc\nd\ne\nf\ng\nh\ni\nJ\nk\n"),
            "@@ -1,4 +1,3 @@\n-a\n b\n c\n d\n@@ -7,4 +6,5 @@\n g\n h\n i\n-j\n+J\n+k\n");
  EXPECT_EQ(unified_diff("", "new\n"), "@@ -0,0 +1,1 @@\n+new\n");
  EXPECT_EQ(unified_diff("a\r\nb\r\n", "a\nb"), "");
}

std::string module_with(const std::string& declarations) {
  return frontend::assemble_spirv(
      "OpCapability Addresses OpCapability Kernel OpCapability Linkage OpMemoryModel Physical64 OpenCL " +
      declarations);
}

TEST(SpirvDiff, SeesThroughIdsAndOrder) {
  const std::string a = module_with("%i = OpTypeInt 32 0 %f = OpTypeFloat 32 %c = OpConstant %i 5");
  EXPECT_EQ(spirv_diff(a, module_with("%f = OpTypeFloat 32 %i = OpTypeInt 32 0 %c = OpConstant %i 5")), "");
  EXPECT_NE(spirv_diff(a, module_with("%f = OpTypeFloat 32 %i = OpTypeInt 32 0 %c = OpConstant %i 6"))
                .find("= OpConstant %uint 6"),
            std::string::npos);
  EXPECT_THROW(spirv_diff(a, a.substr(0, a.size() - 4)), Error);
}

TEST(SpirvDiff, ShowsOnlyTheInstructionsThatChanged) {
  const auto changes_to = [](const std::string& body) {
    const auto function = [](const std::string& code) {
      return module_with(
          "%i = OpTypeInt 32 0 %t = OpTypeFunction %i %i %i %f = OpFunction %i None %t "
          "%x = OpFunctionParameter %i %y = OpFunctionParameter %i %l = OpLabel " +
          code + " %square = OpIMul %i %d %d OpReturnValue %square OpFunctionEnd");
    };
    std::istringstream hunks(spirv_diff(function("%d = OpISub %i %x %y"), function(body)));
    std::string changes;
    for (std::string line; std::getline(hunks, line);) {
      if (line.starts_with('-') || line.starts_with('+')) changes += line + '\n';
    }
    return changes;
  };
  EXPECT_EQ(changes_to("%n = OpNot %i %x %d = OpISub %i %x %y"), "+%7' = OpNot %uint %4\n");
  EXPECT_EQ(changes_to("%d = OpISub %i %y %x"), "-%7 = OpISub %uint %4 %5\n+%7 = OpISub %uint %5 %4\n");
}

TEST(Csv, KeepsFormulasAsText) {
  EXPECT_EQ(csv_text("=1+1"), "'=1+1");
  EXPECT_EQ(csv_text(" @SUM(A1)"), "' @SUM(A1)");
  EXPECT_EQ(csv_text("-D A=\"x,y\""), "\"'-D A=\"\"x,y\"\"\"");
  EXPECT_EQ(csv_text("\t+1\n"), "\\x09+1\\x0a");
  EXPECT_EQ(csv_text(""), "");
}

TEST(Coverage, CountsEachMomentOnce) {
  const Coverage coverage({{20, 30}, {0, 10}, {5, 12}, {22, 25}, {40, 40}});
  EXPECT_EQ(coverage.length(), 22U);
  EXPECT_EQ(coverage.overlap({11, 21}), 2U);
  EXPECT_EQ(coverage.overlap({12, 20}), 0U);
}

}  // namespace
}  // namespace clc::inspect
