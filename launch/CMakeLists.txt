add_subdirectory(change)
clcapture_library(clc_launch clc_change clc_format FOLDERS chain unwritten)
add_subdirectory(reproducer)

# Used as a header alone, like the other libraries that would bring a shared C++ runtime.
find_path(TOML_INCLUDE_DIR toml++/toml.h REQUIRED)
target_include_directories(clc_launch SYSTEM PRIVATE ${TOML_INCLUDE_DIR})
set_source_files_properties(rules_file.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# Objects of their own, so that the layer links these and no more.
set_source_files_properties(memory_ranges.cpp typed_argument.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
