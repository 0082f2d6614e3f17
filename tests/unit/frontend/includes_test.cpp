#include <gmock/gmock.h>

#include "common/base/error.hpp"
#include "common/base/file.hpp"
#include "frontend/outlines.hpp"
#include "frontend/text/options.hpp"
#include "frontend/text/source_files.hpp"

namespace clc::frontend {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

// Each test works in an empty folder. Programs declare `kernel void k(T x)`, so T shows what was included.
class Includes : public testing::Test {
 protected:
  void SetUp() override {
    std::string pattern = testing::TempDir() + "includes-XXXXXX";
    folder = mkdtemp(pattern.data());
    fs::current_path(folder);
  }

  void TearDown() override {
    fs::current_path(before);
    fs::remove_all(folder);
  }

  void put(const fs::path& name, std::string_view text) const {
    fs::create_directories((folder / name).parent_path());
    write_file(folder / name, text);
  }

  static std::string flattened(const std::string& head, const std::string& options = "",
                               const std::vector<SourceFile>& embedded = {}) {
    std::string problem;
    const SourceTree tree =
        resolve_includes(head + "\nkernel void k(T x) {}", options, {}, embedded, &problem);
    EXPECT_EQ(problem, "");
    EXPECT_EQ(types_of_tree(tree, options, {}).kernels.at("k").parameters.at(0).type->size,
              types_of_source(flatten(tree), options, {}).kernels.at("k").parameters.at(0).type->size);
    return flatten(tree);
  }

  static std::string type_in(const std::string& source, const std::string& options = "") {
    return types_of_source(source, options, {}).kernels.at("k").parameters.at(0).type->name;
  }

  const fs::path before = fs::current_path();
  fs::path folder;
};

TEST(Options, SplitAsDriversDo) {
  using testing::FieldsAre;
  EXPECT_THAT(parse_options(" -I \"a b\"\t-DX=\\\"y\\\"\n-I\"c d\"/e -DP=a\\\v-w"),
              ElementsAre(FieldsAre("-I", "a b", "-I \"a b\""), FieldsAre("-D", "X=\"y\"", "-DX=\\\"y\\\""),
                          FieldsAre("-I", "c d/e", "-I\"c d\"/e"), FieldsAre("-D", "P=a\\", "-DP=a\\"),
                          FieldsAre("-w", "", "-w")));
  EXPECT_EQ(language_in("-cl-std=CL1.2 -cl-std=CL2.0 -DX=\"-cl-std=CL3.0\""), "cl2.0");
  EXPECT_FALSE(has_option("-D X=-cl-kernel-arg-info", "-cl-kernel-arg-info"));
  EXPECT_EQ(without_include_options("-I \"a b\" -D X=\"1 2\" -include c.h -Id -w"), "-D X=\"1 2\" -w");
}

TEST(Options, WhatABackslashEscapesDependsOnTheDriver) {
  const Quirks intel = quirks_of("Intel(R) OpenCL Graphics", "OpenCL 3.0");
  const std::string options = R"(-I my\ folder -DA=\"a\\\ b\" -DB=c\ \\ -w)";
  for (const auto& parsed :
       {parse_options(options, intel), parse_options(in_common_spelling(options, intel))}) {
    ASSERT_EQ(parsed.size(), 4);
    EXPECT_EQ(parsed[0].value, "my folder");
    EXPECT_EQ(parsed[1].value, R"(A="a\ b")");
    EXPECT_EQ(parsed[2].value, R"(B=c \)");
  }
}

TEST(SourceFiles, NoNameLeadsOutOfTheFolder) {
  const SourceTree tree{
      {.findable = {"../a.h", "/b.h", "c/../../d.h", "", ".", "e/", "f/g.h", "f", "f/g.h/h.h"}}};
  EXPECT_THAT(lay_out_files(tree).headers, ElementsAre(testing::Key("f/g.h")));
}

TEST(MayInclude, MissesNoSpellingAndSparesProse) {
  EXPECT_TRUE(may_include("\xEF\xBB\xBF /* a */ # /* b\n */ inc\\\r\nlude X", ""));
  EXPECT_TRUE(may_include("char* a = \"/*\";\r#if __has_include(<a>)\r#endif", ""));
  EXPECT_TRUE(may_include("", "-include a.h"));
  for (const char* source :
       {"#import <a>", "%:include_next <a>", "?\?= inc?\?/\nlude <a>", "#\xC2\xA0include <a>"})
    EXPECT_TRUE(may_include(source, "")) << source;
  EXPECT_FALSE(may_include("// This notice shall be included.\n#\nint include, important;", "-I ."));
}

TEST(Outline, HasTheDirectivesThatThePreprocessorSees) {
  const Outline outline = outline_of(
      "\xEF\xBB\xBF#a\r\n/* x\n */ %: b /* y\n */ 1\\\n2 // z \\\n#no\nint i; /*\n*/ #no\n\"\\\n#no\"\r"
      "\xC2\xA0?\?=\\\n c\n#\n#error don't\n#d");
  std::vector<std::string> found;
  for (const Directive& each : outline.directives)
    found.push_back(fmt::format("{}|{}|{}", each.name, each.operand(), each.next_line));
  EXPECT_THAT(found, ElementsAre("a||2", "b|12|7", "c||13", "||14", "error|don't|15", "d||16"));
  EXPECT_TRUE(outline.balanced);
  EXPECT_FALSE(outline_of("#a\n/* b").balanced);
  EXPECT_TRUE(outline_of("").directives.empty());
  EXPECT_EQ(outline_of("// a\n#if !defined ( G )\n#define G\nint i;\n#endif // G\n").guard, "G");
}

TEST_F(Includes, AnImportedHeaderIsReadOnce) {
  put("a.h", "#import \"b.h\"\n#ifdef SEEN\n#error twice\n#endif\n#define SEEN\ntypedef B T;\n");
  put("b.h", "#import \"a.h\"\ntypedef short B;\n");
  const std::string source =
      flattened("#ifdef EARLY\n#include \"a.h\"\n#endif\n%: /**/ import \"a.h\"\n#include \"a.h\"");
  EXPECT_EQ(type_in(source), "short");
  EXPECT_EQ(type_in(source, "-DEARLY"), "short");
}

TEST_F(Includes, IncludeNextGoesOnBehindItsOwnFolderInEveryBranch) {
  put("one/a.h",
      "#if __has_include_next(<a.h>) && defined(DEEP)\n#include_next <a.h>\n#else\n#define T int\n#endif");
  put("two/a.h", "#if __has_include_next(<a.h>)\n#define T char\n#else\n#define T long\n#endif");
  const std::string source = flattened("#include <a.h>", "-I one -I two -I ./one");
  EXPECT_EQ(type_in(source), "int");
  EXPECT_EQ(type_in(source, "-DDEEP"), "long");
}

TEST_F(Includes, HasIncludeKeepsItsAnswerHoweverItIsWritten) {
  put("a.h", "#endif");
  EXPECT_EQ(type_in(flattened("#if __has_\\\ninclude /* ) */ (\\\n<a.h> /* ) */)\n#define T float\n#endif")),
            "float");
}

TEST_F(Includes, SaysWhatAReplayCannotFindAgain) {
  for (const char* source : {"#embed \"a.bin\"", "#define HAS(x) __has_include_next(x)"}) {
    std::string problem;
    resolve_includes(source, "", {}, {}, &problem);
    EXPECT_NE(problem, "") << source;
  }
}

TEST_F(Includes, FollowsQuotedFoldersAbsolutePathsMacrosAndTheCurrentFolder) {
  put("a b/one.h", "#include \"sub/two.h\"");
  put("a b/sub/two.h", "#include <three.h>\n");
  put("three.h", "#define S(x) #x\n#define XS(x) S(x)\n#include XS(ROOT/deep/four.h)\n");
  put("deep/four.h", "typedef short2 T;");
  const std::string options = "-I \"a b\" -cl-nv-verbose --odd -D ROOT=" + folder.string();
  EXPECT_EQ(type_in(flattened("#include <one.h>", options)), "short2");
}

TEST_F(Includes, KeepsBytesAndPastesAnyEncoding) {
  const std::string header("\xEF\xBB\xBF// caf\xE9\r\n\0typedef long T; // no line end \\", 43);
  put("a.h", header);
  const std::string source = "\xEF\xBB\xBF#include \"a.h\" /* two\r\nlines */\r\nkernel void k(T x) {}";
  const SourceTree tree = resolve_includes(source, "", {});
  ASSERT_EQ(tree.size(), 2);
  EXPECT_EQ(tree[0].text, source);
  EXPECT_EQ(tree[1].text, header);
  EXPECT_EQ(source.substr(tree[0].includes.at(0).offset, tree[0].includes[0].length), "#include \"a.h\"");
  EXPECT_EQ(type_in(flatten(tree)), "long");
}

TEST_F(Includes, TakesHeadersFromOptions) {
  put("a.h", "typedef uint T;");
  EXPECT_EQ(type_in(flattened("", "-include a.h")), "uint");
  EXPECT_EQ(type_in(flattened("#include H", "-DH=\"a.h\"")), "uint");
  EXPECT_EQ(type_in(flattened("#include H", "-DH=\\\"a.h\\\"")), "uint");
}

TEST_F(Includes, EmbeddedHeadersComeBeforeFiles) {
  put("lib/a.h", "typedef int T;");
  const std::vector<SourceFile> embedded{
      {"lib/a.h", "#include \"../b.h\""}, {"b.h", "#include <c.h>"}, {"./c.h", "typedef float T;"}};
  EXPECT_EQ(type_in(flattened("#include \"lib/a.h\"", "", embedded)), "float");
}

TEST_F(Includes, SavesBranchesThatAnotherDeviceWouldTake) {
  put("wide.h", "#include \"wider.h\"");
  put("wider.h", "typedef long T;");
  put("broken.h", "#endif");
  const std::string source = flattened(
      "#ifdef WIDE\n#include \"wide.h\"\n#else\ntypedef int T;\n#endif\n"
      "#if 0\n#include <stdio.h>\n#include \"broken.h\"\n#include \"/dev/zero\"\n#endif");
  EXPECT_EQ(type_in(source), "int");
  EXPECT_EQ(type_in(source, "-DWIDE"), "long");
}

TEST_F(Includes, OnceOnlyHeadersAreReadOnceInEveryBranch) {
  put("once.h", "#pragma once\n#ifdef SEEN\n#error twice\n#endif\n#define SEEN\n#include \"once.h\"\n");
  put("self.h", "#ifndef SELF\n#define SELF\n#include \"self.h\"\ntypedef char T;\n#endif\n");
  const std::string both = "#include \"once.h\"\n#include \"./self.h\"\n";
  const std::string source = flattened("#ifdef EARLY\n" + both + "#endif\n" + both + both);
  EXPECT_EQ(type_in(source), "char");
  EXPECT_EQ(type_in(source, "-DEARLY"), "char");
}

TEST_F(Includes, OneDirectiveCanLeadToSeveralFiles) {
  put("pick.h", "#include NEXT\n");
  put("a.h", "typedef ushort A;");
  put("b.h", "typedef A T;");
  EXPECT_EQ(type_in(flattened("#define NEXT \"a.h\"\n#include \"pick.h\"\n#undef NEXT\n"
                              "#define NEXT \"b.h\"\n#include \"pick.h\"")),
            "ushort");
}

TEST_F(Includes, UnguardedRecursionGoesAsDeepAsItDid) {
  put("r.h", "#ifndef AGAIN\n#define AGAIN\n#include \"r.h\"\ntypedef A T;\n#else\ntypedef uchar A;\n#endif");
  EXPECT_EQ(type_in(flattened("#include \"r.h\"")), "uchar");
}

TEST_F(Includes, HasIncludeKeepsItsAnswer) {
  put("a.h", "");
  EXPECT_EQ(
      type_in(flattened("#if __has_include ( \"a.h\" )\n#define T float\n#else\n#define T int\n#endif")),
      "float");
}

TEST_F(Includes, LinesKeepTheirNumbers) {
  put("a.h", "\n\n\ntypedef char InHeader[__LINE__];\n");
  const std::string tail = "\ntypedef struct { InHeader a; char b[__LINE__]; } T;";
  const auto lines = [&](const std::string& head) {
    const ProgramTypes types = types_of_source(flattened(head + tail), "", {});
    const auto& fields = types.kernels.at("k").parameters.at(0).type->fields;
    return std::pair(fields.at(0).type->count, fields.at(1).type->count);
  };
  EXPECT_THAT(lines("#include \\\n\"a.h\"\n#if 0\n#include \"a.h\"\n#endif"), testing::Pair(4, 6));
  EXPECT_THAT(lines("#line 100\r\n#include \"a.h\"\r"), testing::Pair(4, 101));
}

TEST_F(Includes, NamesAMissingHeaderAndKeepsTheOthers) {
  put("a.h", "");
  std::string problem;
  const SourceTree tree = resolve_includes("#include \"gone.h\"\n#include \"a.h\"\n", "", {}, {}, &problem);
  EXPECT_EQ(tree.size(), 2);
  EXPECT_THAT(problem, HasSubstr("gone.h"));
}

TEST_F(Includes, TypesReadNoFile) {
  put("a.h", "typedef float T;");
  const std::string path = (folder / "a.h").string();
  EXPECT_THROW(type_in("#include \"" + path + "\"\nkernel void k(T x) {}"), Error);
  EXPECT_EQ(type_in("kernel void k(T x) {}", "-include " + path + " -imacros " + path), "bytes");
}

// Each header includes those after it, or with `width`, the next one that many times.
SourceTree tangled_tree(uint32_t count, bool guarded, uint32_t width = 0) {
  SourceTree tree(count);
  for (uint32_t index = 0; index < count; ++index) {
    SourceFile& file = tree[index];
    file.name = std::to_string(index);
    if (guarded) file.text = fmt::format("#ifndef G{0}\n#define G{0}\n", index);
    for (uint32_t step = 1; index + 1 < count && step <= (width > 0 ? width : count - index - 1); ++step) {
      file.includes.push_back({uint32_t(file.text.size()), 10, width > 0 ? index + 1 : index + step});
      file.text += "#include X\n";
    }
    file.text += "//" + std::string(20000, '-') + (guarded ? "\n#endif\n" : "\n");
  }
  return tree;
}

TEST(Flatten, LeavesASourceWithoutIncludesAlone) {
  const std::string source("\xEF\xBB\xBF#pragma once\r\n\0\xE9", 19);
  EXPECT_EQ(flatten({{"a", source}}), source);
}

TEST(Flatten, GuardedHeadersDoNotMultiply) { EXPECT_LT(flatten(tangled_tree(40, true)).size(), 1 << 20); }

TEST(Flatten, RefusesHostileTrees) {
  EXPECT_THROW(flatten(tangled_tree(60, false, 2)), Error);
  EXPECT_THROW(flatten(tangled_tree(300, false, 1)), Error);
  EXPECT_THROW(flatten({{"a", "#include X\n", {{0, 10, 7}}}}), Error);
  EXPECT_THROW(flatten({{"a", "int x;\n#include X\n", {{2, 100, 0}}}}), Error);
  EXPECT_THROW(flatten({}), Error);
}

TEST(Flatten, LineMarkersCanGoUnlessTheProgramReadsThem) {
  EXPECT_EQ(without_line_markers("#line 7 \"a\"\nint a;\n"), "\nint a;\n");
  EXPECT_EQ(without_line_markers("#line 7\nint a = __LINE__;"), "#line 7\nint a = __LINE__;");
}

TEST(Flatten, AFileNameStaysAName) {
  const std::string text = flatten({{"a", "#include X\n", {{0, 10, 1}}}, {"b\"\n#error \\", ""}});
  for (const Directive& directive : outline_of(text).directives) EXPECT_EQ(directive.name, "line");
}

}  // namespace
}  // namespace clc::frontend
