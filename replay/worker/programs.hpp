#pragma once

#include <variant>

#include "launch/capture_types.hpp"
#include "launch/change/passed_options.hpp"
#include "replay/engine/activity.hpp"
#include "replay/worker/device.hpp"
#include "replay/worker/header_folder.hpp"

namespace clc::replay {

struct BuiltProgram {
  ProgramHandle handle;
  double build_ns = 0;
  frontend::ProgramTypes changed_types;  // of what a variant changed, where the front end can tell
};

// What to build, in order to run `kernel` as `variant` has it.
struct BuildOrder {
  const format::Program& program;
  const format::Device& captured_device;
  const std::string& kernel;
  const Variant& variant;
  const SourceEdit& source;

  // Equal for orders that build the same.
  std::string key() const;
};

// Builds a capture's programs for one device, each once.
class Programs {
 public:
  Programs(const Device& device, const format::Capture& capture, CaptureTypes& types)
      : device_(device), capture_(capture), types_(types) {}

  // Throws Refusal if it does not build. `anew` resets its program-scope variables.
  const BuiltProgram& get(const BuildOrder& order, bool anew);

  // A source as its compiler gets it.
  struct Source {
    frontend::SourceFiles files;
    std::string options;  // in the common spelling
    std::string driver_options;
    SourceLine name;
  };
  struct Sources {
    std::vector<Source> units;
    std::string link_options;
  };
  // Throws Refusal unless all of it is OpenCL C.
  Sources sources_of(const BuildOrder& order);

  // What the user should know about the builds since the last call.
  void note(std::string text) { notes_.push_back(std::move(text)); }
  std::vector<std::string> take_notes() { return std::exchange(notes_, {}); }

 private:
  // The program, or one that is linked into it.
  struct Unit {
    const format::Program& program;
    bool executable = true;
    const SourceEdit* edit = nullptr;  // that replaces it
  };

  ProgramHandle build(const BuildOrder& order, const Unit& unit, BuiltProgram& built);
  ProgramHandle link(const BuildOrder& order, const Unit& unit, BuiltProgram& built);
  // What a source's build needs beside its text.
  struct Surroundings {
    std::optional<HeaderFolder> headers;  // on disk during the build
    bool has_added_headers = false;       // those that the added -I and -include lead to are among them
  };
  struct LaidOut {
    SourceTree tree;
    frontend::SourceFiles files;
    std::string options;
    bool has_added_headers = false;
  };
  LaidOut lay_out(const BuildOrder& order, const Unit& unit) const;
  void add_sources(const BuildOrder& order, const Unit& unit, Sources& into);
  ProgramHandle from_source(const BuildOrder& order, const Unit& unit, BuiltProgram& built,
                            Surroundings& around);
  // Less the macros that `added` defines anew.
  PassedOptions captured_options(const Unit& unit, std::string_view added, bool only_specified) const;
  ProgramHandle from_spirv(const std::string& given, const BuildOrder& order, const Unit& unit) const;
  ProgramHandle from_binary(const BuildOrder& order, const Unit& unit) const;
  std::string options_for(const BuildOrder& order, const Unit& unit, bool only_specified = false);
  void check_build(cl_int status, cl_program program, const BuildOrder& order, const Unit& unit) const;

  const Device& device_;
  const format::Capture& capture_;
  CaptureTypes& types_;
  std::map<std::string, std::variant<BuiltProgram, Refusal>> cache_;
  uint64_t edition_ = 0;  // the latest, and the only one in the cache
  std::vector<std::string> notes_;
};

}  // namespace clc::replay
