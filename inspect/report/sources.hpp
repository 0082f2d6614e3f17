#pragma once

#include "inspect/report/packing.hpp"
#include "inspect/report/source_text.hpp"
#include "launch/capture_types.hpp"
#include "results/report.hpp"

namespace clc::inspect {

// The text of a capture's programs, as captured (version 0) and with each change that was replayed. A program
// is there whole or not at all, and those that are asked for first get the room.
class Sources {
 public:
  Sources(const Capture& capture, CaptureTypes& types, size_t most_bytes);

  // Replays of one change share a version.
  size_t version_of(const results::Report& replay, const std::string& file);

  // Returns the version that the program has there: 0 if the change is to others only.
  size_t add(const format::Program& program, size_t version = 0);
  // Its program, version, file and line. Null if the page does not have that line.
  Json place_json(format::LaunchRef launch, size_t version, const results::SourceLine& place);

  Json json() &&;

 private:
  struct File {
    std::string name;
    std::string compilers_name;
    size_t text = 0;
  };
  struct Listed {  // NOLINT(bugprone-exception-escape): Json allocates as it is destroyed
    std::vector<File> files;
    Json json;  // null where there is no room
  };
  struct Version {
    std::string change;
    std::string file;
    std::string options;
    std::map<std::string, SourceTree> edits;  // by the id of a unit
    std::map<std::string, Listed> programs;
  };

  Listed list(const format::Program& program, const Version& version);
  bool take_room(const std::vector<SourceTree>& trees);
  size_t index_of(const std::string& text);
  void add_unit(const format::Program& unit, const SourceTree& tree, const Version& version, bool is_alone,
                Listed& into);
  std::vector<frontend::Definition> definitions_in(const format::Program& unit, SourceTree tree,
                                                   const Version& version);
  Json find(const format::Program& program, size_t version, const results::SourceLine& place);

  const Capture& capture_;
  CaptureTypes& types_;
  Budget room_;
  std::deque<SourceText> texts_;
  std::map<std::string_view, size_t> indices_;
  std::deque<Version> versions_{1};
};

}  // namespace clc::inspect
