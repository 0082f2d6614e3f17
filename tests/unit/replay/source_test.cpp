#include <gmock/gmock.h>

#include "frontend/syntax.hpp"
#include "replay/plan/source_items.hpp"
#include "replay/reduce/statements.hpp"

namespace clc::replay {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using Texts = std::vector<std::string>;

ParsedSource parsed_kernel(const std::string& text) { return {text, frontend::syntax_of(text, "k", "", {})}; }

ParsedSource parsed_body(const std::string& body, const std::string& head = "") {
  return parsed_kernel(head + "kernel void k(global int* p, int n) {" + body + "}");
}

// Each behind its depth.
Texts statements_of(const ParsedSource& source) {
  Texts texts;
  for (const frontend::Statement& each : source.syntax.statements)
    texts.push_back(std::to_string(each.depth) + " " + std::string(each.range.in(source.text)));
  return texts;
}

std::string with_all(const ParsedSource& source, const std::vector<SourceChange>& changes) {
  std::vector<Splice> splices;
  for (const SourceChange& change : changes) splices.insert(splices.end(), change.begin(), change.end());
  return spliced(source.text, splices);
}

std::string body_with_all(const ParsedSource& source, const std::vector<SourceChange>& changes) {
  const std::string text = with_all(source, changes);
  const size_t begin = text.find('{', text.find("kernel")) + 1;
  return text.substr(begin, text.size() - 1 - begin);
}

Texts items_that(bool are_needed, const std::string& source, const std::string& options = "") {
  Texts texts;
  for (const SourceItem& item : items_for_kernel(source, "k", options, {})) {
    if (item.is_needed == are_needed) texts.push_back(item.text.substr(0, item.text.size() - 1));
  }
  return texts;
}

TEST(Statements, AnElseBelongsToTheNearestIf) {
  EXPECT_THAT(statements_of(parsed_body("if (n) if (*p) n = 1; else { n = 2; } n = 3;")),
              ElementsAre("0 if (n) if (*p) n = 1; else { n = 2; }", "1 if (*p) n = 1; else { n = 2; }",
                          "2 n = 1;", "2 else { n = 2; }", "3 n = 2;", "0 n = 3;"));
}

TEST(Statements, EveryKindEndsWhereTheGrammarSays) {
  EXPECT_THAT(
      statements_of(parsed_body("do n--; while (n); { int a[] = {1}; } switch (n) { case ';': n++; break; }"
                                "end: return; ;")),
      ElementsAre("0 do n--; while (n);", "1 n--;", "0 { int a[] = {1}; }", "1 int a[] = {1};",
                  "0 switch (n) { case ';': n++; break; }", "1 case ';': n++;", "2 n++;", "1 break;",
                  "0 end: return;", "1 return;", "0 ;"));
}

TEST(Statements, NoneEndsWithinAMacro) {
  const std::string macros =
      "#define ID(x) x\n#define ALIAS ID\n#define ONE ID(1)\n#define TWO(x) x++; x--;\n#define NONE(x)\n"
      "#define EACH(i) for (int i = 0; i < n; ++i)\n#define SAFE(x) do { x++; } while (0)\n";
  EXPECT_THAT(
      statements_of(parsed_body(
          "n = ID(n); ID(n) = ALIAS(2); n = ONE; TWO(n) NONE(n); EACH(i) p[i] = 0; SAFE(n);", macros)),
      ElementsAre("0 n = ID(n);", "0 ID(n) = ALIAS(2);", "0 n = ONE;", "0 TWO(n) NONE(n);",
                  "0 EACH(i) p[i] = 0;", "1 p[i] = 0;", "0 SAFE(n);"));
}

TEST(Statements, ThoseWithErrorsAreStillFound) {
  EXPECT_THAT(statements_of(parsed_body("vendor_t v = 1; while (vendor_any(n)) n = vendor_sum(n, 2); *p = v;"
                                        "if (n) n = 1; else n = unknown + 1; n++;")),
              ElementsAre("0 vendor_t v = 1;", "0 while (vendor_any(n)) n = vendor_sum(n, 2);",
                          "1 n = vendor_sum(n, 2);", "0 *p = v;", "0 if (n) n = 1; else n = unknown + 1;",
                          "1 n = 1;", "1 else n = unknown + 1;", "2 n = unknown + 1;", "0 n++;"));
}

TEST(Statements, OffsetsCountBytes) {
  const ParsedSource source = parsed_body(
      "\r\n/* größer; */ printf(\"π;}\");\r\n#if 0\r\n{ n;\r\n#endif\r\nn \\\r\n= 20;\r\n", "\xEF\xBB\xBF");
  EXPECT_THAT(statements_of(source), ElementsAre("0 printf(\"π;}\");", "0 n \\\r\n= 20;"));
  EXPECT_THAT(with_all(source, large_integers(source)), testing::EndsWith("= 1;\r\n}"));
}

TEST(Statements, ASourceThatIsCutShortGivesRangesWithinIt) {
  const std::string whole =
      "#define F(x) x\ntypedef struct { int a; } S;\nkernel void k(int n) { for (;;) if (n) n = F(1); else "
      "do {} "
      "while (n); }";
  for (size_t size = 0; size < whole.size(); size += 6) {
    const ParsedSource source = parsed_kernel(whole.substr(0, size));
    size_t end = 0;
    for (const frontend::FileItem& item : source.syntax.items) {
      EXPECT_LE(end, item.range.begin) << source.text;
      end = item.range.end;
    }
    EXPECT_LE(end, size);
    EXPECT_EQ(source.text.find_first_not_of(" \n", end), std::string::npos) << source.text;
    for (const frontend::Statement& each : source.syntax.statements) EXPECT_LE(each.range.end, size);
  }
}

TEST(SourceChanges, ARemovedBodyLeavesANullStatement) {
  const ParsedSource source = parsed_body("int a;if(n)n++;else n--;while(n){n--;}");
  EXPECT_EQ(body_with_all(source, removals(source, 0)), "int a;");
  EXPECT_EQ(body_with_all(source, removals(source, 1)), "int a;if(n);while(n){}");
}

TEST(SourceChanges, AnUnwrappedLoopKeepsItsFirstClauseAndLosesItsPragma) {
  const ParsedSource source =
      parsed_body("\n#pragma unroll 2\nfor (int i = ';'; i < n; ++i) p[i] = 0;if (n) n++;");
  EXPECT_EQ(body_with_all(source, unwrappings(source, 0)), "\n{int i = ';'; p[i] = 0;} n++;");
}

TEST(SourceChanges, VariablesAreToldApartByScope) {
  const ParsedSource source =
      parsed_body("int a = 10;int b = a;int c = 2;int x = 3;{int c = 4 + n;*p = c + X;}", "#define X x\n");
  EXPECT_EQ(body_with_all(source, unused_variables(source)), "int x = 3;{int c = 4 + n;*p = c + X;}");
  EXPECT_EQ(body_with_all(source, plain_initializers(source)),
            "int a = 1;int b = a;int c = 2;int x = 3;{int c = 1;*p = c + X;}");
}

TEST(SourceChanges, WhatOnlyAStatementWithAnErrorRefersToStays) {
  const ParsedSource source = parsed_body("int a = 1;int b = 2;*p = vendor(a) + unknown * n;");
  EXPECT_EQ(body_with_all(source, unused_variables(source)), "int a = 1;*p = vendor(a) + unknown * n;");
  EXPECT_THAT(unused_parameters(source), IsEmpty());
}

TEST(SourceChanges, OnlyTheKernelLosesParameters) {
  const std::string head =
      "#define PAIR(a, b) int a, int b\nvoid f(int u) {}\n__attribute__((vec_type_hint(int))) ";
  const std::string body = " { int2 v = c; *p = v.x; }";
  const ParsedSource source =
      parsed_kernel(head + "kernel void k(int x, global int* p, PAIR(a, b), PAIR(c, d))" + body);
  EXPECT_EQ(with_all(source, unused_parameters(source)),
            head + "kernel void k(global int* p, PAIR(c, d))" + body);
}

TEST(SourceChanges, OnlyIntegersBecomeOne) {
  const ParsedSource source = parsed_kernel(
      "#define N 64\nkernel void k() { float a16[32] = {10.25f, 1e+10f, N, 7}; printf(\" 99 \"); }");
  EXPECT_EQ(with_all(source, large_integers(source)),
            "#define N 1\nkernel void k() { float a16[1] = {10.25f, 1e+10f, N, 7}; printf(\" 99 \"); }");
}

TEST(SourceItems, AKernelNeedsWhatItNamesAndWhatThatNames) {
  const std::string source =
      "#pragma OPENCL FP_CONTRACT OFF\n#define N B\n#define M 2\n#define EMPTY\nenum { A, B };\nenum E { C "
      "};\n"
      "typedef struct { int a; } S __attribute__((aligned(8)));\nstruct T { enum { D } d; };\n"
      "constant int x = 1, y[] = {N};\nint f(S);\nEMPTY int g(void) { return M; }\n"
      "kernel void k(global S* p) { p->a = f(*p) + x + D; }\nint f(S s) { return 1; }\n";
  EXPECT_THAT(items_that(false, source), ElementsAre("#define M 2", "#define EMPTY", "enum E { C };",
                                                     "EMPTY int g(void) { return M; }"));
  EXPECT_THAT(items_that(true, source), testing::Contains("constant int x = 1, y[] = {N};"));
}

TEST(SourceItems, TheDeclarationsOfTheBuiltInHeaderCutNone) {
  Texts declarations;
  std::string source;
  while (source.size() < 40000)
    source += declarations.emplace_back("typedef uint t" + std::to_string(source.size()) + ";");
  EXPECT_TRUE(items_that(false, source) == declarations);
}

TEST(SourceItems, NamesThatMacrosMakeAreFollowed) {
  EXPECT_THAT(
      items_that(false,
                 "#define MAKE(n) int n##_f(void) { return 1; }\n#define CALL(n) n##_f()\nMAKE(a) MAKE(b)\n"
                 "kernel void k(global int* p) { *p = CALL(b); }"),
      ElementsAre("MAKE(a)"));
}

TEST(SourceItems, AnErrorHidesNoNeed) {
  EXPECT_THAT(items_that(false,
                         "int unused(vendor_t v) { return vendor(v); }\nint f(void) { return 1; }\n"
                         "__vendor float4 g(void) { return 2; }\nconstant int c = 1;\n"
                         "kernel void k(global int* p) { vendor_t v = f(); *p = vendor(g().x, c); }"),
              ElementsAre("int unused(vendor_t v) { return vendor(v); }"));
}

TEST(SourceItems, AnOperatorIsNeededWithoutBeingNamed) {
  EXPECT_THAT(
      items_that(
          false,
          "struct S {};\nint operator-(S) { return 1; }\nint unused() { return 2; }\n"
          "template <class T> int f(T t) { return -t; }\nkernel void k(global int* p) { *p = f(S()); }",
          "-cl-std=clc++"),
      ElementsAre("int unused() { return 2; }"));
}

}  // namespace
}  // namespace clc::replay
