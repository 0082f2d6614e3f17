#include <gmock/gmock.h>

#include "launch/change/added_macros.hpp"
#include "launch/change/build_options.hpp"
#include "launch/change/passed_options.hpp"

namespace clc {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

constexpr Recipient kAtHome{.is_same_driver = true};

TEST(PassedOptions, AnotherVendorGetsOnlyWhatOpenClSpecifies) {
  const PassedOptions passed = passed_options(
      R"(-I /a/b -D X="a b" -cl-nv-verbose -O3 -cl-std=CL1.2 -x spir -spir-std=1.2 -x clc++ -w)", {},
      {.takes_vendor_options = false});
  EXPECT_EQ(passed.text, R"(-D X="a b" -cl-std=CL1.2 -x spir -spir-std=1.2 -w)");
  EXPECT_THAT(passed.of_vendor, ElementsAre("-cl-nv-verbose", "-O3", "-x clc++"));
  EXPECT_THAT(passed.unknown, IsEmpty());
}

TEST(PassedOptions, HarmlessOnesOfVendorsStay) {
  const std::string options =
      "-cl-nv-maxrregcount=64 -cl-nv-opt-level 3 -cl-nv-arch sm_70 -cl-intel-256-GRF-per-thread "
      "-ze-opt-large-register-file -ze-opt-large-grf-kernel gemm -O2 -w -Wno-unused -fno-bin-source "
      "-mno-wavefrontsize64 -ffp-contract=off -cl-ext=+cl_khr_fp16,-cl_khr_fp64 -D N=-1 -UM -DF(x)=#x";
  EXPECT_THAT(passed_options(options, {}, kAtHome), testing::FieldsAre(options, "", IsEmpty(), IsEmpty()));
}

TEST(PassedOptions, WhatMayWriteOrLoadIsDroppedAndNamed) {
  for (const std::string option : {"-dependency-file a",
                                   "-MF a",
                                   "-o a",
                                   "@a",
                                   "-Xclang -load",
                                   "-mllvm -O3",
                                   "-load a.so",
                                   "-fplugin=a.so",
                                   "-fpass-plugin=a",
                                   "-s a",
                                   "-dump-opt-asm=a",
                                   "-save-temps",
                                   "-save-temps=a",
                                   "-buildlog=a",
                                   "-Wl,-plugin",
                                   "-Wp,-MD,a",
                                   "-Wf,-o",
                                   "-W a",
                                   "-cl=a",
                                   "-cl-intel-dump-isa",
                                   "-cl-intel-log=a",
                                   "-cl-std=CL1.2/a",
                                   "-ftime-trace",
                                   "-fmodules",
                                   "-gsplit-dwarf",
                                   "-x c",
                                   "-igc_opts 'a=1'",
                                   "-D @a",
                                   "-D -o",
                                   "-w;a",
                                   R"("-w -o")",
                                   R"(-cl-std="CL1.2 -o a")",
                                   R"(-cl-std= -o)",
                                   R"("-cl-nv-arch sm_70")",
                                   R"(-"o"a)"}) {
    const PassedOptions passed = passed_options("-w " + option + " -g", {}, kAtHome);
    EXPECT_EQ(passed.text, "-w -g") << option;
    EXPECT_THAT(passed.unknown, ElementsAre(option));
  }
}

TEST(PassedOptions, AMacroThatAnyDriverCouldTakeForMoreGoesIntoTheSource) {
  for (const std::string macro : {R"(-DX="a -o b")", "-DX=\"a\tb\"", R"(-DX="a @b")", "-DX=$(a)", "-DX=a>b",
                                  "-DX=a-igc_opts", R"(-DX=a\)", R"(-"D"X)", R"(-DX="a)"}) {
    const PassedOptions passed = passed_options("-DY=1 -UX " + macro, {}, kAtHome);
    EXPECT_EQ(passed.text, "-DY=1") << macro;
    EXPECT_THAT(passed.macros, testing::StartsWith("#undef X\n#define X "));
  }
}

TEST(PassedOptions, OnlyTheSameDriverGetsQuotes) {
  const Quirks intel = quirks_of("Intel(R) OpenCL Graphics", "OpenCL 3.0");
  const std::string options = R"(-DA=\"a\" -UA -w -DC)";
  EXPECT_EQ(passed_options(options, intel, kAtHome).text, options);
  EXPECT_THAT(passed_options(options, intel),
              testing::FieldsAre("-w -DC", "#define A \"a\"\n#undef A\n", IsEmpty(), IsEmpty()));
}

TEST(AddedMacros, ReplaceTheCapturedOnes) {
  EXPECT_EQ(with_added_options("-D N=1 -DNN=2 -Ia -DM", "-DN=3 -D M=4"), "-DNN=2 -DN=3 -D M=4");
}

std::string yielded(const std::string& text, const std::string& added = "-DN=3") {
  SourceTree tree{{.text = text}};
  yield_to_options(tree, added);
  return tree[0].text;
}

TEST(AddedMacros, OnlyDirectivesYield) {
  EXPECT_EQ(
      yielded("#undef N\n%:define/**/\\\nN 1\n#define NN N\n/*\n#define N\n*/\n#undef N\n#if N\n#endif"),
      "#undef replaced_N\n%:define/**/replaced_\\\nN 1\n#define NN N\n/*\n#define N\n*/\n#undef replaced_N\n"
      "#if N\n#endif");
  EXPECT_EQ(yielded("#define N 1", "-DN=3 -UN"), "#define N 1");
  SourceTree tree{{.text = "#define N 1\n#include X", .includes = {{12, 10, 1}}}, {}};
  yield_to_options(tree, "-DN");
  EXPECT_EQ(tree[0].text.substr(tree[0].includes[0].offset), "#include X");
}

TEST(AddedMacros, ANameThatCodeTakesOverIsStillSetFree) {
  EXPECT_EQ(yielded("#define N 1\nint a[N];\n#undef N\nint N;"),
            "#define replaced_N 1\nint a[N];\n#undef N\nint N;");
}

TEST(AddedMacros, AreReadInAnyBranchThroughOptionsOrByPasting) {
  const SourceTree tree{{.text =
                             "#if 0\nSKIPPED\n#endif\n#define DEFINED 1 // COMMENT\n#define GET(x) SIZE_##x\n"
                             "constant int a = GET(A) + OUTER; constant char b[] = \"TEXT\";"}};
  EXPECT_THAT(unread_macros(tree, "-DOUTER=INNER -DSAME=1",
                            "-DSKIPPED -DDEFINED -DCOMMENT -DSIZE_A -DSIZE_B -DINNER -DTEXT -DSAME=1", {}),
              ElementsAre("COMMENT", "DEFINED", "SIZE_B", "TEXT"));
}

}  // namespace
}  // namespace clc
