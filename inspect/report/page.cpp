#include "embedded/report_d3.hpp"
#include "embedded/report_html.hpp"
#include "embedded/report_scripts.hpp"
#include "embedded/report_style.hpp"
#include "inspect/report/packing.hpp"
#include "inspect/report/report.hpp"

namespace clc::inspect {

std::string report_page(std::string_view data) {
  std::string scripts = R"(<script id="data" type="text/plain">)" + packed(data) + "</script>\n";
  using namespace embedded;
  for (const std::string_view code : {report_d3, report_scripts}) {
    scripts.append("<script>\n").append(code).append("\n</script>\n");
  }
  std::string page(report_html);
  page.insert(page.find("</body>"), scripts);
  page.insert(page.find("</style>"), report_style);
  return page;
}

}  // namespace clc::inspect
