clcapture_library(clc_inspect clc_reproducer clc_launch SPIRV-Tools-diff
                  FOLDERS model summary launches show source diff nonfinite export trim report check)

find_path(DTL_INCLUDE_DIR dtl/dtl.hpp REQUIRED)
target_include_directories(clc_inspect SYSTEM PRIVATE ${DTL_INCLUDE_DIR})

find_file(D3_SCRIPT d3.min.js PATHS /usr/share/nodejs/d3/dist NO_DEFAULT_PATH REQUIRED)
find_file(HIGHLIGHT_SCRIPT highlight.min.js PATHS /usr/share/javascript/highlight.js NO_DEFAULT_PATH REQUIRED)
clcapture_embed(clc_inspect report_d3 ${D3_SCRIPT})
clcapture_embed(clc_inspect report_highlight ${HIGHLIGHT_SCRIPT})
clcapture_embed(clc_inspect report_html report/page/report.html)
clcapture_embed(clc_inspect report_style report/page/style.css)
foreach(script widgets charts timeline kernel compare main)
  clcapture_embed(clc_inspect report_${script} report/page/${script}.js)
endforeach()

add_executable(clinspect main.cpp)
target_link_libraries(clinspect PRIVATE clc_inspect CLI11::CLI11)
