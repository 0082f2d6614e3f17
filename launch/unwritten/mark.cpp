#include "launch/unwritten/search.hpp"

namespace clc::unwritten {

void mark(format::Capture& capture, size_t process_number, uint64_t until) {
  format::Process& process = *capture.processes().at(process_number);
  if (process.info.marked) return;
  CaptureTypes types(capture);
  const Findings findings = search(types, process, until);

  // Equal bytes may be left over at one time, and written at another.
  std::map<std::pair<format::Id, const format::Marks*>, format::Id> aliases;
  format::Id next_alias = UINT32_MAX;
  const auto marked = [&](const Sighting& sighting, format::Id content) {
    const auto found = findings.find(sighting);
    if (found == findings.end()) return content;
    format::Id& alias = aliases[{content, found->second.get()}];
    if (alias != 0) return alias;
    while (process.contents.contains(next_alias)) --next_alias;
    alias = next_alias;
    process.contents[alias] = process.contents.at(content);
    process.marks[alias] = found->second;
    return alias;
  };
  const auto mark_regions = [&](std::vector<format::Region>& regions, uint64_t place, bool is_output) {
    for (size_t i = 0; i < regions.size(); ++i)
      regions[i] = {regions[i].memory(), marked({place, i, is_output}, regions[i].content())};
  };

  std::map<const format::Snapshot*, uint64_t> places;
  for (const format::Launch& launch : process.launches) places[launch.snapshot] = launch.place;
  for (format::Snapshot& snapshot : process.snapshots) {
    const auto place = places.find(&snapshot);
    if (place == places.end()) continue;
    mark_regions(snapshot.inputs.regions, place->second, false);
    if (snapshot.outputs) mark_regions(snapshot.outputs->regions, place->second, true);
  }
  for (auto& [place, holding] : process.links.holdings) holding.content = marked({place}, holding.content);
  for (auto& [place, route] : process.links.routes) route.content = marked({place}, route.content);
}

}  // namespace clc::unwritten
