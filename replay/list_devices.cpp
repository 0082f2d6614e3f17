#include <fmt/core.h>

#include "replay/commands.hpp"
#include "replay/report.hpp"
#include "replay/report_text.hpp"

namespace clc::replay {

int list_devices(bool as_json) {
  const WorkerSettings settings;
  const Devices devices(settings);
  Json document;
  for (const Target& target : devices.all()) document["devices"].push_back(describe_target(target));
  if (as_json) {
    fmt::print("{}\n", json_text(document));
  } else {
    print_device_table(document["devices"]);
  }
  return 0;
}

}  // namespace clc::replay
