#include <gtest/gtest.h>

#include <array>

#include "common/base/bytes.hpp"
#include "common/base/error.hpp"
#include "frontend/spirv/spirv_tools_private.hpp"
#include "inspect/diff/text_diff.hpp"
#include "inspect/export/exports.hpp"
#include "inspect/model/intervals.hpp"

namespace clc::inspect {
namespace {

TEST(UnifiedDiff, NumbersEachHunk) {
  EXPECT_EQ(unified_diff("a\nb\nc\nd\ne\nf\ng\nh\ni\nj\n", "b\nc\nd\ne\nf\ng\nh\ni\nJ\nk\n"),
            "@@ -1,4 +1,3 @@\n-a\n b\n c\n d\n@@ -7,4 +6,5 @@\n g\n h\n i\n-j\n+J\n+k\n");
  EXPECT_EQ(unified_diff("", "new\n"), "@@ -0,0 +1,1 @@\n+new\n");
  EXPECT_EQ(unified_diff("a\r\nb\r\n", "a\nb"), "");
}

std::string module_with(const std::string& declarations) {
  std::vector<uint32_t> words;
  const std::string head =
      "OpCapability Addresses OpCapability Kernel OpCapability Linkage OpMemoryModel Physical64 OpenCL ";
  EXPECT_TRUE(spvtools::SpirvTools(SPV_ENV_UNIVERSAL_1_0).Assemble(head + declarations, &words));
  return std::string(text_of(std::as_bytes(std::span(words))));
}

TEST(SpirvDiff, SeesThroughIdsAndOrder) {
  const std::string a = module_with("%i = OpTypeInt 32 0 %f = OpTypeFloat 32 %c = OpConstant %i 5");
  EXPECT_EQ(spirv_diff(a, module_with("%f = OpTypeFloat 32 %i = OpTypeInt 32 0 %c = OpConstant %i 5")), "");
  EXPECT_NE(spirv_diff(a, module_with("%f = OpTypeFloat 32 %i = OpTypeInt 32 0 %c = OpConstant %i 6"))
                .find("= OpConstant %1 6"),
            std::string::npos);
  EXPECT_THROW(spirv_diff(a, a.substr(0, a.size() - 4)), Error);
}

TEST(SpirvDiff, EachOptionIsWhereTheLibraryReadsIt) {
  const std::string a = module_with("%i = OpTypeInt 32 0 %c = OpConstant %i 5");
  const std::string b = module_with("%i = OpTypeInt 32 0 %c = OpConstant %i 6");
  const auto effects = [&](const spvtools::diff::Options& options) {
    const std::string text = frontend::spirv::marked_diff(a, b, options);
    const auto has = [&](const char* part) { return text.find(part) != std::string::npos; };
    return std::array{has("        OpCapability"), !has("; SPIR-V"), has("\x1b["), has("Src ->")};
  };
  EXPECT_EQ(effects({}), (std::array{false, false, false, false}));
  EXPECT_EQ(effects({.indent = true}), (std::array{true, false, false, false}));
  EXPECT_EQ(effects({.no_header = true}), (std::array{false, true, false, false}));
  EXPECT_EQ(effects({.color_output = true}), (std::array{false, false, true, false}));
  EXPECT_EQ(effects({.dump_id_map = true}), (std::array{false, false, false, true}));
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
