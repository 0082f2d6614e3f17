set(schema_header ${PROJECT_BINARY_DIR}/generated/journal_generated.h)
add_custom_command(
  OUTPUT ${schema_header}
  COMMAND ${FLATC} --cpp --cpp-std c++17 --scoped-enums --gen-object-api --reflect-types
          -o ${PROJECT_BINARY_DIR}/generated ${CMAKE_CURRENT_SOURCE_DIR}/schema/journal.fbs
  DEPENDS schema/journal.fbs)
add_custom_target(clc_schema DEPENDS ${schema_header})

clcapture_library(clc_format clc_common ${ZSTD_STATIC_LIBRARY} FOLDERS schema write read)
add_dependencies(clc_format clc_schema)
