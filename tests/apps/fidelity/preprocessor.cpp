// What only a driver's own preprocessor, and its own reading of options, gets right.
#include "tests/apps/fidelity/programs.hpp"

namespace {

void run_head(Session& cl, const std::string& head, const std::string& options, cl_uint amount) {
  cl_program program = cl.program(head + "\nkernel void add(global uint* data) { data[0] += AMOUNT; }\n");
  need(clBuildProgram(program, 0, nullptr, options.c_str(), nullptr, nullptr) == CL_SUCCESS, "this spelling");
  run_add(cl, program, amount);
}

// One header is looked for and included, one only looked for, and one is found only from beside it.
void has_include_behind_macro(Session& cl) {
  write_file("lib/one.h", "#include \"deep/two.h\"\n#define ONE 1\n");
  write_file("lib/deep/two.h", "#if HAS(\"beside.h\")\n#define TWO 20\n#else\n#define TWO 0\n#endif\n");
  write_file("lib/deep/beside.h", "");
  write_file("lib/sub/unread.h", "#error it is never included\n");
  run_head(cl, R"(#define HAS(x) __has_include(x)
      #define NAMED(x) HAS(#x)
      #if HAS("one.h")
      #include "one.h"
      #endif
      #if NAMED(sub/unread.h) && !HAS("beside.h") && !HAS(<missing.h>)
      #define AMOUNT (ONE + TWO + 300)
      #else
      #define AMOUNT 0
      #endif)",
           "-I lib", 321);
}

void pragma_operator(Session& cl) {
  write_file("lib/a.h", "_Pragma(\"once\")\nuint seven(void) { return 7; }\n");
  run_head(cl, "#include \"a.h\"\n#include \"a.h\"\n#define AMOUNT seven()", "-I lib", 7);
}

void line_marker(Session& cl) {
  write_file("lib/a.h", "\nenum { IN_HEADER = __LINE__ };\n");
  run_head(cl, "# 40 \"original.cl\"\n#include \"a.h\"\nenum { AMOUNT = 100 * IN_HEADER + __LINE__ };",
           "-I lib", 241);
}

void file_macro(Session& cl) {
  write_file("lib/a.h", "enum { AMOUNT = sizeof __FILE__ };\n");
  run_head(cl, "#include \"a.h\"", "-I ./lib/../lib", sizeof "./lib/../lib/a.h");
}

void escaped_space(Session& cl) {
  write_file("my folder/a.h", "#define AMOUNT (7 + MORE)\n");
  run_head(cl, "#include \"a.h\"", R"(-I my\ folder -DMORE=1\ +\ 2)", 10);
}

void escaped_quotes(Session& cl) {
  run_head(cl, "constant char text[] = TEXT;\nenum { LINE = __LINE__ };\n#define AMOUNT (text[1] + LINE)",
           R"(-DTEXT=\"ab\")", 'b' + 2);
}

void quoted_macro(Session& cl) { run_head(cl, "", R"(-D AMOUNT="5 + 6")", 11); }

// The driver shows how it read each macro, and a replay on any other must read it alike.
void macros_as_the_driver_reads_them(Session& cl) {
  constexpr const char* kSource = R"(#define QUOTED(x) #x
      #define TEXT(x) QUOTED(x)
      constant char text[32] = TEXT(X);
      kernel void spell(global char* out) { for (int i = 0; i < 32; ++i) out[i] = text[i]; })";
  for (const char* options : {R"(-DX='\n')", R"(-DX=a\\b)", R"(-DX=a"b"c)", R"(-DX=\"a\"b)", R"(-DX=a\ b)"}) {
    cl_program program = cl.program(kSource);
    if (clBuildProgram(program, 0, nullptr, options, nullptr, nullptr) != CL_SUCCESS) continue;
    cl_kernel kernel = kernel_of(program, "spell");
    const View out = cl.buffer(8);
    set_arguments(kernel, out);
    cl.launch(kernel);
    check(clEnqueueReadBuffer(cl.queue, out.memory, CL_TRUE, 0, out.size(), out.model.data(), 0, nullptr,
                              nullptr));
    expect({{0, out.bytes()}});
  }
}

const Topic kPreprocessorCases("preprocessor", {{"has_include_behind_macro", has_include_behind_macro},
                                                {"pragma_operator", pragma_operator},
                                                {"line_marker", line_marker},
                                                {"file_macro", file_macro},
                                                {"escaped_space", escaped_space},
                                                {"escaped_quotes", escaped_quotes},
                                                {"escaped_or_not", macros_as_the_driver_reads_them},
                                                {"quoted_macro", quoted_macro}});

}  // namespace
