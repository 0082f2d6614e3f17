// Programs from source: pieces, encodings, headers, linking and rebuilding.
#include <atomic>
#include <filesystem>

#include "tests/apps/fidelity/programs.hpp"

void run_add(Session& cl, cl_program program, cl_uint amount) {
  cl_kernel kernel = kernel_of(program, "add");
  const View data = cl.buffer(4);
  set_arguments(kernel, data);
  cl.launch(kernel);
  data.model[0] += amount;
  expect({{0, data.bytes()}});
  cl.verify(data);
  check(clReleaseKernel(kernel));
}

namespace {

const std::string kAddAmount = "kernel void add(global uint* data) { data[0] += AMOUNT; }\n";

// The harness looks for these very bytes among the capture's programs.
void expect_source(const std::string& source) { write_file("expected/source.cl", source); }

void source_in_pieces(Session& cl) {
  const char* pieces[] = {"kernel void add(glo", "bal uint* data) {NOT THIS", "", " data[0] += 1",
                          "2; }NOR THIS"};
  const size_t lengths[] = {0, 17, 0, 0, 4};
  expect_source("kernel void add(global uint* data) { data[0] += 12; }");
  run_add(cl, cl.build(clCreateProgramWithSource(cl.context, 5, pieces, lengths, Checked())), 12);
  const char* terminated[] = {"kernel void add(global uint* data) ", "{ data[0] += 12; }"};
  run_add(cl, cl.build(clCreateProgramWithSource(cl.context, 2, terminated, nullptr, Checked())), 12);
}

void run_exact_source(Session& cl, const std::string& source, cl_uint amount) {
  const char* text = source.data();
  const size_t length = source.size();
  run_add(cl, cl.build(clCreateProgramWithSource(cl.context, 1, &text, &length, Checked())), amount);
}

// As `sizeof source` gives it.
void length_counts_terminator(Session& cl) {
  run_exact_source(cl, std::string("kernel void add(global uint* data) { data[0] += 12; }") + '\0', 12);
}

// A byte order mark, CRLF, UTF-8, Latin-1 and Shift JIS. The kernel counts bytes that transcoding would
// change.
void source_in_any_encoding(Session& cl) {
  const std::string source =
      "\xef\xbb\xbf// caf\xc3\xa9 caf\xe9 \x93\xfa\x96\x7b\r\n"
      "kernel void add(global uint* data) {\r\n  data[0] += sizeof(\"\xe9\xc3\xa9\");\r\n}";
  expect_source(source);
  run_exact_source(cl, source, 4);
}

void headers_by_search_path(Session& cl) {
  write_file(
      "first/amount.h",
      "#pragma once\n#include \"detail/base.h\"\n#include <other.h>\n#define AMOUNT (base() + OTHER)\n");
  write_file("first/detail/base.h",
             "#include \"../amount.h\"\n#include \"other.h\"\nuint base(void) { return BASE; }\n");
  write_file("first/detail/other.h", "#define BASE 20\n");
  write_file("second/other.h", "#define OTHER 3 // caf\xe9\r\n");
  write_file("second/amount.h", "#error the first folder hides this\n");
  const std::string options = "-I first -I" + std::filesystem::absolute("second").string();
  run_add(cl, cl.build(cl.program("#include \"amount.h\"\n#include \"amount.h\"\n" + kAddAmount), options),
          23);
}

void header_path_built_by_macros(Session& cl) {
  write_file("kernels/amount.h", "#define AMOUNT 31\n");
  const std::string source =
      "#define QUOTE(x) #x\n#define PATH(x) QUOTE(x)\n#include PATH(FOLDER/amount.h)\n";
  run_add(
      cl,
      cl.build(cl.program(source + kAddAmount), "-D FOLDER=" + std::filesystem::absolute("kernels").string()),
      31);
}

void header_by_absolute_path(Session& cl) {
  write_file("with space/amount.h", "#define AMOUNT 32\n");
  const std::string path = std::filesystem::absolute("with space/amount.h");
  run_add(cl, cl.build(cl.program("#include \"" + path + "\"\n" + kAddAmount)), 32);
}

// The same source and options mean something else after a change of folder, and again after an edit.
void header_in_working_folder(Session& cl) {
  const auto build_in = [&](const std::string& folder, int amount) {
    write_file(folder + "/amount.h", "#define AMOUNT " + std::to_string(amount) + "\n");
    std::filesystem::current_path(folder);
    cl_program program = cl.build(cl.program("#include \"amount.h\"\n" + kAddAmount), "-I .");
    std::filesystem::current_path("..");
    run_add(cl, program, amount);
  };
  build_in("one", 41);
  build_in("two", 42);
  build_in("two", 43);
}

// Which header is read depends on what the device's compiler predefines.
void header_chosen_by_device(Session& cl) {
  write_file("headers/images.h", "#define AMOUNT 51\n");
  const std::string source =
      "#if defined(__IMAGE_SUPPORT__) && defined(cl_khr_byte_addressable_store) && __OPENCL_VERSION__ >= "
      "120\n"
      "#include \"images.h\"\n#else\n#include \"missing.h\"\n#endif\n";
  run_add(cl, cl.build(cl.program(source + kAddAmount), "-I headers"), 51);
}

cl_program compiled(Session& cl, const std::string& source, const char* options,
                    const std::map<std::string, std::string>& headers = {}) {
  std::vector<cl_program> programs;
  std::vector<const char*> names;
  for (const auto& [name, text] : headers) {
    programs.push_back(cl.program(text));
    names.push_back(name.c_str());
  }
  cl_program program = cl.program(source);
  check(clCompileProgram(program, 0, nullptr, options, programs.size(),
                         programs.empty() ? nullptr : programs.data(), names.empty() ? nullptr : names.data(),
                         nullptr, nullptr));
  for (cl_program header : programs) check(clReleaseProgram(header));
  return program;
}

cl_program linked(Session& cl, const std::vector<cl_program>& inputs, const char* options = "") {
  cl_program program = clLinkProgram(cl.context, 0, nullptr, options, inputs.size(), inputs.data(), nullptr,
                                     nullptr, Checked());
  for (cl_program input : inputs) check(clReleaseProgram(input));
  return program;
}

void link_with_embedded_headers(Session& cl) {
  cl_program caller = compiled(cl, "#include \"amount.h\"\n" + kAddAmount, "-DEXTRA=1",
                               {{"amount.h", "#include \"base.h\"\n#define AMOUNT (base() + EXTRA)\n"},
                                {"base.h", "uint base(void);\n"}});
  run_add(cl, linked(cl, {caller, compiled(cl, "uint base(void) { return EXTRA; }", "-DEXTRA=60")}), 61);
}

void link_with_library(Session& cl) {
  cl_program library = linked(
      cl,
      {compiled(cl, "uint tens(void) { return 70; }", ""), compiled(cl, "uint ones(void) { return 2; }", "")},
      "-create-library");
  cl_program caller =
      compiled(cl, "uint tens(void);\nuint ones(void);\n" + kAddAmount, "-DAMOUNT=tens()+ones()");
  run_add(cl, linked(cl, {caller, library}), 72);
}

void rebuild_with_other_options(Session& cl) {
  require(clBuildProgram(cl.program(kAddAmount), 0, nullptr, "-DAMOUNT=nothing", nullptr, nullptr) ==
          CL_BUILD_PROGRAM_FAILURE);
  cl_program program = cl.program(kAddAmount);
  run_add(cl, cl.build(program, "-DAMOUNT=1"), 1);
  run_add(cl, cl.build(program, "-DAMOUNT=2"), 2);
}

// The driver may call back before clBuildProgram returns, and the callback makes the kernel.
void kernel_made_in_build_callback(Session& cl) {
  cl_program program = cl.program(kStirSource);
  static std::atomic<cl_kernel> made;
  const auto on_built = [](cl_program built, void*) {
    made = kernel_of(built, "stir");
    made.notify_all();
  };
  check(clBuildProgram(program, 0, nullptr, "", on_built, nullptr));
  made.wait(nullptr);
  const View out = cl.buffer();
  cl.stir(cl.buffer(), out, {.kernel = made});
  cl.verify(out);
}

void all_kernels_at_once(Session& cl) {
  cl_kernel kernels[2];
  check(clCreateKernelsInProgram(cl.stir_program(), 2, kernels, nullptr));
  const View out = cl.buffer();
  for (cl_kernel kernel : kernels) cl.stir(cl.buffer(), out, {.kernel = kernel});
  cl.verify(out);
}

void vendor_option(Session& cl) {
  cl_program program = cl.program(kAddAmount);
  const cl_int status =
      clBuildProgram(program, 0, nullptr, "-cl-intel-no-prera-scheduling -DAMOUNT=1", nullptr, nullptr);
  need(status == CL_SUCCESS, "this option of Intel's GPU compiler");
  run_add(cl, program, 1);
}

const Topic kProgramCases("program", {{"source_in_pieces", source_in_pieces},
                                      {"length_counts_terminator", length_counts_terminator},
                                      {"any_encoding", source_in_any_encoding},
                                      {"headers_by_search_path", headers_by_search_path},
                                      {"header_path_built_by_macros", header_path_built_by_macros},
                                      {"header_by_absolute_path", header_by_absolute_path},
                                      {"header_in_working_folder", header_in_working_folder},
                                      {"header_chosen_by_device", header_chosen_by_device},
                                      {"link_with_embedded_headers", link_with_embedded_headers},
                                      {"link_with_library", link_with_library},
                                      {"rebuild_with_other_options", rebuild_with_other_options},
                                      {"kernel_made_in_build_callback", kernel_made_in_build_callback},
                                      {"all_kernels_at_once", all_kernels_at_once},
                                      {"vendor_option", vendor_option}});

}  // namespace
