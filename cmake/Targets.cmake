include_directories(${PROJECT_SOURCE_DIR})
include_directories(SYSTEM ${PROJECT_BINARY_DIR}/generated)
add_compile_definitions(CL_TARGET_OPENCL_VERSION=300 CL_USE_DEPRECATED_OPENCL_1_0_APIS
                        CL_USE_DEPRECATED_OPENCL_1_1_APIS CL_USE_DEPRECATED_OPENCL_1_2_APIS
                        CL_USE_DEPRECATED_OPENCL_2_2_APIS CL_ENABLE_BETA_EXTENSIONS)
# FlexBuffers' parsers of text, which are not used, would otherwise need a library.
add_compile_definitions(FLATBUFFERS_LOCALE_INDEPENDENT=0)
# Designated initializers leave fields out on purpose; OpenCL's scalar typedefs carry alignment attributes;
# GCC 12 reports false overlaps inside std::string (GCC bug 105329).
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -Wno-ignored-attributes
                    $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict> -ffunction-sections)
add_link_options(-Wl,--gc-sections)

if(CLCAPTURE_SANITIZE)
  add_compile_options(-fsanitize=${CLCAPTURE_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${CLCAPTURE_SANITIZE})
else()
  # A driver that brings a newer libstdc++ cannot load into a process that already has the system's. Only
  # a helper whose libraries bring the shared one anyway asks for that.
  add_link_options(
    "$<$<NOT:$<BOOL:$<TARGET_PROPERTY:CLCAPTURE_SHARED_RUNTIME>>>:-static-libstdc++;-static-libgcc>")
endif()

# A batch of sources keeps most of what GCC allocates, so collecting early only costs time. No headers are
# precompiled: the time goes into instantiating templates, which GCC would still do for each batch.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:--param=ggc-min-heapsize=524288>)

# Their time goes into the drivers and the other libraries, so -O2 would only slow the build.
function(clcapture_optimise_less)
  foreach(target IN ITEMS clc_launcher clc_reproducer clc_replay clc_replay_engine clc_spirv clcapture clinspect
                          clreplay clcapture-frontend
                          clcapture-probe clc_probe clcapture-allowances)
    target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O1>)
  endforeach()
endfunction()
cmake_language(DEFER CALL clcapture_optimise_less)

# A static library of the sources in the calling folder and in its FOLDERS, but for main.cpp.
function(clcapture_library name)
  cmake_parse_arguments(PARSE_ARGV 1 given "" "" "FOLDERS")
  list(TRANSFORM given_FOLDERS APPEND /*.cpp)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp ${given_FOLDERS})
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(${name} STATIC ${sources})
  target_link_libraries(${name} PUBLIC ${given_UNPARSED_ARGUMENTS})
endfunction()

# A program that the tools start, and no user does.
function(clcapture_helper name)
  add_executable(${name} ${ARGN})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec/clcapture)
  install(TARGETS ${name} DESTINATION libexec/clcapture)
endfunction()
