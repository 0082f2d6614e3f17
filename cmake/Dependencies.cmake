find_package(Threads REQUIRED)
find_package(OpenCL REQUIRED)
find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(zstd REQUIRED)
find_package(SPIRV-Tools REQUIRED)
find_package(SPIRV-Tools-opt REQUIRED)
find_package(SPIRV-Tools-diff REQUIRED)
find_program(FLATC flatc REQUIRED)

# Used as headers alone, so that nothing brings a shared C++ runtime into the layer.
find_path(FMT_INCLUDE_DIR fmt/format-inl.h REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
find_path(FLATBUFFERS_INCLUDE_DIR flatbuffers/flatbuffers.h REQUIRED)
include_directories(SYSTEM ${OpenCL_INCLUDE_DIRS} ${FMT_INCLUDE_DIR} ${XXHASH_INCLUDE_DIR}
                    ${FLATBUFFERS_INCLUDE_DIR})
