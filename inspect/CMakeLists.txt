clcapture_library(clc_inspect clc_reproducer clc_host ${ZLIB_STATIC_LIBRARY}
                  FOLDERS model summary launches show source diff nonfinite export trim report check)

# Some packages of d3 have only its parts. Each of these follows those that it needs.
set(d3 ${D3_DIR}/dist/d3.min.js)
if(NOT EXISTS ${d3})
  set(d3 array axis collection color dispatch ease format interpolate path selection drag shape time time-format
         timer transition scale scale-chromatic zoom)
  list(TRANSFORM d3 REPLACE ".+" "${D3_DIR}/node_modules/d3-\\0/dist/d3-\\0.min.js")
endif()
clcapture_embed(clc_inspect report_d3 ${d3})
clcapture_embed(clc_inspect report_html report/page/report.html)
clcapture_embed(clc_inspect report_style report/page/style.css)
set(scripts address scrolling unpack widgets tables charts plots rasters timeline search colouring listing source costs followed
            launch kernel candidates findings overview capture compare main)
list(TRANSFORM scripts REPLACE ".+" "report/page/\\0.js")
clcapture_embed(clc_inspect report_scripts ${scripts})

add_executable(clinspect main.cpp)
target_link_libraries(clinspect PRIVATE clc_inspect CLI11::CLI11)
add_dependencies(clinspect clcapture-allowances)
