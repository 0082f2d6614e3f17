# libFuzzer needs clang, whatever builds the rest, so the reader is compiled again here: as one translation
# unit and unoptimised, which is quickest. Only `./dev fuzz` and tests/e2e/test_fuzz.py build it.
find_program(CLCAPTURE_FUZZ_COMPILER NAMES clang++-14 clang++-19 clang++ DOC "A clang++ that has libFuzzer")

file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/format/read/*.cpp)
list(TRANSFORM sources REPLACE "\\.cpp$" "")
list(APPEND sources
     common/base/file common/base/fmt_runtime common/base/hash common/base/hash_avx2 common/base/hash_avx512
     common/base/installation common/base/job common/base/sweeper common/base/text common/values/image_format common/values/types format/schema/packed
     format/schema/lane_block      format/schema/program_key frontend/text/directives frontend/text/source_files
     tests/fuzz/reader_fuzzer)
list(TRANSFORM sources REPLACE ".+" "#include \"\\0.cpp\"\n")
string(JOIN "" text ${sources})
file(CONFIGURE OUTPUT whole_fuzzer.cpp CONTENT "${text}")

set(fuzzer ${PROJECT_BINARY_DIR}/tests/reader_fuzzer)
add_custom_command(
  OUTPUT ${fuzzer}
  COMMAND ${CLCAPTURE_FUZZ_COMPILER} -std=c++20 -gline-tables-only -gdwarf-4 -D_GLIBCXX_ASSERTIONS
          -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all
          -fsanitize-coverage-ignorelist=${CMAKE_CURRENT_SOURCE_DIR}/no_coverage.txt
          "-DCLCAPTURE_VERSION=\"${PROJECT_VERSION}\"" -I${PROJECT_SOURCE_DIR}
          -isystem ${PROJECT_BINARY_DIR}/generated -MD -MF whole_fuzzer.d whole_fuzzer.cpp -lzstd -o ${fuzzer}
  DEPENDS clc_schema no_coverage.txt ${CMAKE_CURRENT_BINARY_DIR}/whole_fuzzer.cpp
  DEPFILE whole_fuzzer.d
  VERBATIM)
add_custom_target(fuzzer DEPENDS ${fuzzer})
