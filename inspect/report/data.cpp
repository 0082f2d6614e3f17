#include "common/base/installation.hpp"
#include "common/base/text.hpp"
#include "inspect/diff/diff.hpp"
#include "inspect/model/names.hpp"
#include "inspect/report/report.hpp"

namespace clc::inspect {
namespace {

// Shared among the captures.
constexpr size_t kMostSpans = 250'000;
constexpr size_t kMostDetailBytes = 5'000'000;
constexpr size_t kMostRows = 1000;

constexpr size_t kMostDiffRows = 100;
constexpr size_t kMostDiffBytes = 1'000'000;

// The summary and the diff name a kernel as its program does, and the page is for people.
void shorten_kernel_names(Json& value, bool is_name = false) {
  if (is_name && value.is_string()) value = display_name(value.get<std::string>());
  if (!value.is_structured()) return;
  for (const auto& [key, member] : value.items())
    shorten_kernel_names(member, value.is_array() ? is_name : key == "kernel" || key == "kernels");
}

Json capture_json(const Capture& capture, size_t captures) {
  const Profile profile = make_profile(capture, {});
  Json summary = profile_json(capture, profile, std::max<size_t>(kMostRows / captures, 20));
  shorten_kernel_names(summary);
  return {{"name", capture.folder().string()},
          {"command", command_of(capture)},
          {"kernel_count", profile.kernels.size()},
          {"summary", std::move(summary)},
          {"details", kernel_details_json(capture, profile, kMostDetailBytes / captures)},
          {"timeline", timeline_json(capture, kMostSpans / captures)}};
}

Json heat_map_json(const HeatMap& map) {
  return {{"row_length", map.row_length}, {"cell_width", map.cell_width}, {"cell_height", map.cell_height},
          {"elements", map.elements},     {"columns", map.columns},       {"differing", map.differing}};
}

Json comparison_json(const Capture& a, const Capture& b, const Rules& rules) {
  for (const std::string& warning : check_rules(rules, std::array{&a, &b})) note(warning);
  Diff diff = diff_captures(a, b, {}, rules);
  size_t bytes_left = kMostDiffBytes;
  for (BuildChange& build : diff.builds) {
    for (FileChange& file : build.files) {
      if (file.hunks.size() > bytes_left)
        file = {file.name, "", "too long for the report; see clinspect diff"};
      bytes_left -= file.hunks.size();
    }
  }
  Json entry = diff_json(diff, kMostDiffRows);
  for (size_t i = 0; diff.divergence && i < std::min<size_t>(diff.divergence->differences.size(), 16); ++i) {
    const std::optional<HeatMap>& map = diff.divergence->differences[i].heat_map;
    if (map) entry["first_divergence"]["differences"][i]["heat_map"] = heat_map_json(*map);
  }
  shorten_kernel_names(entry);
  return entry;
}

}  // namespace

Json report_data(const std::deque<Capture>& captures, const Rules& rules) {
  Json data{{"version", version()}, {"captures", Json::array()}};
  for (const Capture& capture : captures) data["captures"].push_back(capture_json(capture, captures.size()));
  if (captures.size() == 2) data["diff"] = comparison_json(captures[0], captures[1], rules);
  return data;
}

}  // namespace clc::inspect
