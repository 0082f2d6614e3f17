# clcapture_embed(TARGET NAME FILE...) gives the target a header "embedded/NAME.hpp", which defines
# `std::string_view clc::embedded::NAME` as the files' bytes, with a line end between them.
if(CMAKE_SCRIPT_MODE_FILE)
  foreach(file IN LISTS files)
    file(READ ${file} part HEX)
    list(APPEND parts ${part})
  endforeach()
  list(JOIN parts 0a digits)
  string(LENGTH "${digits}" digit_count)
  string(REGEX REPLACE ".." "\\\\x\\0" escaped "${digits}")
  file(WRITE ${header}
       "#pragma once\n#include <string_view>\nnamespace clc::embedded {\n"
       "inline constexpr std::string_view ${name}{\"${escaped}\", ${digit_count} / 2};\n}\n")
  return()
endif()

# Makes every such header and compiles nothing, for the linters.
add_custom_target(clc_embedded)

function(clcapture_embed target name)
  foreach(file IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH file)
    list(APPEND files ${file})
  endforeach()
  set(header ${PROJECT_BINARY_DIR}/generated/embedded/${name}.hpp)
  add_custom_command(
    OUTPUT ${header}
    COMMAND ${CMAKE_COMMAND} -Dname=${name} "-Dfiles=${files}" -Dheader=${header}
            -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
    DEPENDS ${files} ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
    VERBATIM)
  add_custom_target(clc_embed_${name} DEPENDS ${header})
  add_dependencies(${target} clc_embed_${name})
  add_dependencies(clc_embedded clc_embed_${name})
endfunction()
